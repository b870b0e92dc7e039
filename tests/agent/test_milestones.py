import pytest

from rag_agent.observation.dialogue import Command
from rag_agent.scenarios.trial import wish


def go(name):
    """Teleport to a special level, by wizard mode's menu."""
    return Command("m#wizlevelport\r", pick=f"{name}:")


@pytest.mark.parametrize(
    ("name", "reached"),
    [
        ("oracle", []),
        ("minetn", ["minetown"]),
        ("minend", ["mines_end"]),
        ("soko1", []),
        ("medusa", []),
        ("castle", ["medusa", "castle"]),
        ("Val-goal", []),
        ("valley", ["gehennom"]),
        ("earth", ["amulet", "planes"]),  # wizard mode hands over the Amulet for the trip
    ],
)
def test_arriving_on_a_level(level, name, reached):
    game = level()
    game.perform(go(name))
    assert game.observation.hero.depth != 1
    assert list(game.milestones) == reached


def test_a_wish_at_the_castle_is_told_from_an_earlier_one(level):
    game = level()
    game.perform(wish("apple"))
    game.perform(Command("9s"))
    game.perform(go("castle"))
    assert game.milestones == {"wish": 1, "medusa": 10, "castle": 10}
    game.perform(wish("nothing"))
    assert "castle_wish" not in game.milestones
    game.perform(wish("apple"))
    assert game.milestones == {"wish": 1, "medusa": 10, "castle": 10, "castle_wish": 10}


def test_what_the_prelude_did_does_not_count(level):
    game = level(prelude=[go("castle"), wish("apple"), wish("Bell of Opening")])
    game.perform(go("oracle"))
    game.perform(go("castle"))
    assert game.milestones == {}
    game.perform(wish("apple"))
    assert list(game.milestones) == ["wish", "castle_wish"]
