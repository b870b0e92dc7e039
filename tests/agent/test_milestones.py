import ctypes

import pytest

from rag_agent.game.session import _running_library
from rag_agent.observation.dialogue import Command
from rag_agent.scenarios.trial import grow, use, wish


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


def teleport(game, square):
    down, right = (to - at for to, at in zip(square, game.observation.hero.position, strict=True))
    cursor = "j" * down + "k" * -down + "l" * right + "h" * -right
    game.perform(Command(f"\x14\r{cursor}."))
    assert game.observation.hero.position == square


def test_sokoban_is_taking_the_prize(level):
    game = level(prelude=[grow(30), go("soko1")])
    teleport(game, (16, 42))  # this seed's closet
    assert game.milestones == {}
    game.perform(Command(",,\r"))
    assert list(game.milestones) == ["sokoban"]


def test_the_bell_and_the_invocation(level):
    tools = "blessed Candelabrum of Invocation", "blessed Book of the Dead", "7 wax candles"
    attach = use("a", "7 candles", ("Attach", "y"))
    game = level(prelude=[grow(30), go("sanctum"), *map(wish, tools), attach])
    game.perform(Command("#wizlevelport\r", (("level", str(game.observation.hero.depth - 1)),)))
    x, y = (ctypes.c_byte * 2).in_dll(_running_library(game._env.nethack.dlpath), "inv_pos")
    game.perform(wish("blessed Bell of Opening (0:3)"))
    teleport(game, (y, x - 1))
    game.perform(use("a", "candelabrum"))
    game.perform(use("a", "bell"))
    assert list(game.milestones) == ["wish", "quest"]
    game.perform(use("r", "papyrus"))
    assert list(game.milestones) == ["wish", "quest", "invocation"]


def test_an_ascension_is_noted_on_the_step_that_ends_the_game(level):
    game = level(prelude=[grow(30), go("astral")], character="val-hum-neu", seed=2_000_001)
    teleport(game, (6, 39))  # this seed's neutral altar
    game.perform(use("#offer\r", "Amulet"))
    assert (game.over.how, list(game.milestones)) == ("ascended", ["ascended"])
