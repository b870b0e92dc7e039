"""How the agent keeps its gear, gets more, and stays out of the commonest deaths."""

from unittest.mock import PropertyMock, patch

from rag_agent.game.session import Game
from rag_agent.memory.attributes import Attributes
from rag_agent.memory.memory import Memory
from rag_agent.observation.dialogue import Command
from rag_agent.observation.geometry import STEPS
from rag_agent.scenarios.catalogue import PREPARED
from rag_agent.scenarios.trial import IDENTIFY, use, wish

SEED = 2_000_000
HALL = """\
---------------------
|...................|
|...................|
|...................|
---------------------"""


def test_it_hunts_a_thief_down_and_gets_its_gear_back(level, play, grown):
    game = level('MONSTER: "wood nymph", (2,2), hostile, awake', [grown(9)], HALL)
    gear = {it.name.base for it in game.observation.pack if it.worn or it.wielded}
    played = play(game, 500, orders=["rest"] * 12)
    assert " stole " in played.messages
    assert "You kill the wood nymph" in played.messages
    assert gear <= {it.name.base for it in game.observation.pack}


def test_it_kills_a_friend_only_if_the_facts_say_that_it_wears_armor(level, play, grown, scripted):
    def attacks(species, policy=None):
        game = level(f'MONSTER: "{species}", (5,2), peaceful', [grown(8)], character="val-dwa")
        with patch.object(Attributes, "alignment", PropertyMock(return_value=30), create=True):
            return f"melee peaceful {species}" in play(game, 40, policy).choices

    assert attacks("dwarf")
    assert not attacks("gnome")
    assert not attacks("dwarf", scripted)


def test_it_meets_a_beast_whose_bite_infects_with_elbereth(level, play, grown):
    def first_answer(species):
        game = level(f"MONSTER: ('d', \"{species}\"), (6,2), hostile, awake", [grown(2)])
        answers = (it.chosen for it in play(game, 60).decisions)
        return [it.verb for it in answers if it.verb in ("melee", "write Elbereth")][:1]

    assert first_answer("werewolf") == ["write Elbereth"]
    assert first_answer("wolf") == ["melee"]


def test_it_reads_a_pile_that_is_longer_than_the_screen(level, play):
    litter = "\n".join(f"OBJECT: ('(', \"{it}\"), (1,2)" for it in ("mirror", "leash") * 15)
    played = play(level(litter, None), 12)
    assert len(played.memory.level.piles[played.decisions[0].hero.position]) == 30


def test_a_step_that_a_trap_holds_back_is_not_taken_for_a_barred_way(level, grown):
    fast = [grown(9), wish("uncursed speed boots"), IDENTIFY, use("W", "boots")]
    game = level('TRAP: "bear", (2,2)', fast)
    memory, start = Memory(game.observation), game.observation.hero.position
    while not (reply := game.perform(Command("l"))).says("bear trap closes"):
        memory.observe(reply)
        memory.observe(game.perform(Command("h")))
    memory.observe(reply)
    for _ in range(4):
        memory.observe(game.perform(Command("l")))
        assert not memory.level.failed_steps(game.observation.hero.turn)
    assert game.observation.hero.position == (start[0], start[1] + STEPS["l"][1])


def test_with_a_horn_it_crushes_the_garrison_and_wishes(play):
    trial = PREPARED["castle"](SEED + 2, "easy")
    with Game(trial.setup) as game:
        played = play(game, 12_000, referee=trial.referee())
    assert played.episode.verdict.ending == "solved"
    assert "crushed" in played.messages
