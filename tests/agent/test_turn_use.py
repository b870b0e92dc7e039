"""Which turns count as wasted. The keys are typed here, so that no skill or policy matters."""

from types import SimpleNamespace

import pytest

from rag_agent.episode.turn_use import TurnUse
from rag_agent.observation.dialogue import Command

TWO_ROOMS = """\
-------
|.|...|
|.+...|
|.|...|
-------"""


def counted(game, *decisions):
    """Each decision is a verb and its keys."""
    turn_use = TurnUse(game.observation)
    for verb, keys in decisions:
        decision = SimpleNamespace(chosen=SimpleNamespace(verb=verb))
        for key in keys:
            turn_use.add_step(decision, game.step(key))
            while game.observation.prompt and b"--More--" in game.observation.characters.tobytes():
                turn_use.add_step(decision, game.step("\r"))
    turn_use.end_decision()
    return turn_use


def test_a_new_square_is_a_gain_and_the_way_back_is_not(level):
    turn_use = counted(level(), ("go", "lll"), ("return", "hhh"), ("go", "ll"), ("go on", "ll"))
    assert turn_use.turns == {"go": 5, "return": 3, "go on": 2}
    assert turn_use.wasted == {"return": 3, "go": 2}


def test_seeing_more_is_a_gain_without_a_step(level):
    game = level("DOOR: closed, (2,2)", layout=TWO_ROOMS)
    turn_use = counted(game, ("wait", "ss"), ("open", "ol" * 8), ("wait", "s"))
    assert turn_use.turns["open"] > 0
    assert turn_use.wasted == {"wait": 3}


@pytest.mark.parametrize(
    ("contents", "keys"),
    [
        ("GOLD: 30, (1,2)", ","),
        ("OBJECT: ('%', \"apple\"), (1,2)", ","),
        ('OBJECT: (\'%\', "corpse"), (1,2), montype: "lichen"', "ey"),
        ("MONSTER: ('P', \"gray ooze\"), (2,2), asleep, hostile", "Fl"),
    ],
)
def test_a_find_a_meal_and_a_blow_are_gains(level, contents, keys):
    turn_use = counted(level(contents), ("act", keys), ("swing at nothing", "Fk"))
    assert turn_use.turns["act"] > 0
    assert turn_use.wasted.keys() == {"swing at nothing"}


def test_rest_is_a_gain_only_for_the_hurt(level):
    assert counted(level(), ("rest", "s" * 30)).wasted == {"rest": 30}
    game = level()
    while game.observation.hero.health == 1:
        game.perform(Command("\x04h"))  # kick the wall
    turn_use = counted(game, ("rest", "s" * 30))
    assert (turn_use.turns, turn_use.wasted) == ({"rest": 30}, {})
