"""Which turns count as wasted. The keys are typed here, so that no skill or policy matters."""

from types import SimpleNamespace

import pytest

from rag_agent.episode.ledger import Ledger
from rag_agent.observation.dialogue import Command

TWO_ROOMS = """\
-------
|.|...|
|.+...|
|.|...|
-------"""


def booked(game, *decisions):
    """Each decision is a verb and its keys."""
    ledger = Ledger(game.observation)
    for verb, keys in decisions:
        decision = SimpleNamespace(chosen=SimpleNamespace(verb=verb))
        for key in keys:
            ledger.note(decision, game.step(key))
            while game.observation.prompt and b"--More--" in game.observation.characters.tobytes():
                ledger.note(decision, game.step("\r"))
    ledger.settle()
    return ledger


def test_a_new_square_is_a_gain_and_the_way_back_is_not(level):
    ledger = booked(level(), ("go", "lll"), ("return", "hhh"), ("go", "ll"), ("go on", "ll"))
    assert ledger.turns == {"go": 5, "return": 3, "go on": 2}
    assert ledger.wasted == {"return": 3, "go": 2}


def test_seeing_more_is_a_gain_without_a_step(level):
    game = level("DOOR: closed, (2,2)", layout=TWO_ROOMS)
    ledger = booked(game, ("wait", "ss"), ("open", "ol" * 8), ("wait", "s"))
    assert ledger.turns["open"] > 0
    assert ledger.wasted == {"wait": 3}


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
    ledger = booked(level(contents), ("act", keys), ("swing at nothing", "Fk"))
    assert ledger.turns["act"] > 0
    assert ledger.wasted.keys() == {"swing at nothing"}


def test_rest_is_a_gain_only_for_the_hurt(level):
    assert booked(level(), ("rest", "s" * 30)).wasted == {"rest": 30}
    game = level()
    while game.observation.hero.health == 1:
        game.perform(Command("\x04h"))  # kick the wall
    ledger = booked(game, ("rest", "s" * 30))
    assert (ledger.turns, ledger.wasted) == ({"rest": 30}, {})
