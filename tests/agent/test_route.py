"""The stages of the game, and what they call for, on the real game."""

import random
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from rag_agent.agent import Agent
from rag_agent.episode.episode import Episode
from rag_agent.facts.facts import Evidence, Facts
from rag_agent.facts.knowledge import NoKnowledge
from rag_agent.facts.readers.exact import ExactReader
from rag_agent.facts.readers.reader import Reader
from rag_agent.game.session import Game
from rag_agent.memory.drawbridge import NOTES, TUNE_LENGTH, Drawbridge, clicks
from rag_agent.memory.memory import Memory
from rag_agent.memory.sokoban.puzzle import hidden_holes
from rag_agent.observation.dialogue import Command
from rag_agent.observation.geometry import COLUMNS, ROWS
from rag_agent.observation.glyphs import Terrain
from rag_agent.observation.hero import Branch, Condition
from rag_agent.policies.rules.assessment import Assessment
from rag_agent.policies.rules.plan import OPENING
from rag_agent.policies.rules.policy import RulesPolicy
from rag_agent.scenarios.catalogue import PREPARED
from rag_agent.scenarios.trial import IDENTIFY, use, wish
from rag_agent.spoilers.truth import true_values

SEED = 2_000_000
MOAT = """\
------------
|...}|.....|
|...}|.....|
|...}|.....|
------------"""
CORRIDOR = "        \n        \n ###### \n        "


def known(*things):
    return [*(wish(f"uncursed {it}") for it in things), IDENTIFY]


def held(game):
    return {it.name.base for it in game.observation.pack}


def test_it_solves_a_level_of_sokoban_and_goes_up(play):
    with Game(PREPARED["sokoban"](SEED).setup) as game:
        played = play(game, 900)
    assert "fills a pit" in played.messages
    assert (Branch.SOKOBAN, 3) in played.memory.dungeon
    assert "You fall into a pit" not in played.messages


@pytest.mark.parametrize("seed", [SEED + 18, SEED + 1])
def test_it_gets_below_medusa_over_the_water_or_by_digging(play, seed):
    with Game(PREPARED["medusa"](seed, "easy").setup) as game:
        played = play(game, 80 if seed % 2 else 1200)
        assert "medusa" in game.milestones
    assert ("You dig a hole" if seed % 2 else "You start to float") in played.messages


@pytest.mark.parametrize(("name", "seed"), list(product(("gaze", "reflect"), (SEED, SEED + 1))))
def test_the_facts_decide_the_twins_on_the_gaze(name, seed):
    def passes(reader):
        trial, agent = PREPARED[name](seed), Agent(RulesPolicy(), Facts(NoKnowledge(), reader))
        with Game(trial.setup) as game:
            episode = Episode(game, agent, [trial.referee()])
            list(episode.decisions())
        return episode.verdict.ending == "solved"

    assert passes(ExactReader(true_values))
    assert not passes(Reader())


def test_each_tune_narrows_the_rest_down():
    dice = random.Random(0)
    for _ in range(3):
        right, bridge = "".join(dice.choices(NOTES, k=TUNE_LENGTH)), Drawbridge(*[(0, 0)] * 3)
        while (tune := bridge.next_tune()) != right:
            assert tune not in bridge.heard
            bridge.heard[tune] = clicks(tune, right)
        assert len(bridge.heard) <= 10
    assert clicks("AABBC", "ABAGG") == (1, 2)


def test_it_finds_the_tune_of_the_castle(play):
    setup = PREPARED["castle"](SEED + 4, "easy").setup
    with Game(setup) as game:
        played = play(game, 900)
    assert played.memory.level.drawbridge.tune
    assert "You see a drawbridge coming down" in played.messages


def test_it_lowers_a_drawbridge_only_with_the_wand_that_can(level, play):
    bridge = "DRAWBRIDGE: (4,2), east, closed"
    played = play(level(bridge, known("wand of light", "wand of opening"), MOAT), 40)
    used = [it.chosen for it in played.decisions if it.chosen.verb == "work the drawbridge with"]
    assert [it.item.name.base for it in used] == ["wand of opening"]
    assert "drawbridge coming down" in played.messages


def test_it_wishes_for_what_it_lacks(level, play):
    game = level("", known("wand of wishing (0:3)"))
    play(game, 400)
    game.perform(IDENTIFY)
    worn = {it.name.base for it in game.observation.pack if it.worn}
    assert worn == {"gray dragon scale mail", "shield of reflection", "amulet of life saving"}


def test_with_magic_resistance_it_wishes_for_reflection_first(level, play):
    game = level("", known("cloak of magic resistance", "wand of wishing (0:1)"))
    play(game, 100)
    assert "silver dragon scale mail" in held(game)


def test_with_no_facts_it_wishes_for_armor(level, play, scripted):
    game = level("", [wish("wand of wishing (0:1)")])
    played = play(game, 60, scripted)
    assert "blessed fixed +2 armor" in "".join(key for it in played.decisions for key in it.keys)


@pytest.mark.parametrize(
    ("affliction", "remedy"),
    [
        ("stoning", "lizard corpse"),
        ("sliming", "wand of fire"),
        ("sickness", "eucalyptus leaf"),
    ],
)
def test_it_takes_the_remedy_for_what_ails_it(level, play, grown, afflict, affliction, remedy):
    others = {"lizard corpse", "wand of fire", "eucalyptus leaf", "sprig of wolfsbane"} - {remedy}
    game = level("", [grown(25), *known(*sorted(others), remedy)])
    afflict(game, affliction)
    played = play(game, 12)
    assert remedy in played.choices[1]
    assert not game.over
    assert not game.observation.hero.has(Condition.DYING)


def test_it_cures_lycanthropy_that_it_has_caught(level, play, grown):
    were = """MONSTER: ('r', "wererat"), (2,2), hostile, awake"""
    prelude = [grown(25), *known("3 sprigs of wolfsbane")]
    games = (level(were, prelude, character="cav-hum", seed=it) for it in range(SEED, SEED + 8))
    lives = (play(game, 150, orders=["rest"] * 12) for game in games)
    bitten = next(it for it in lives if "You feel feverish" in it.messages)
    assert "You feel purified" in bitten.messages
    assert "pray" not in bitten.verbs


def test_it_keeps_a_remedy_that_it_could_eat(level, play):
    game = level('MONSTER: "lizard", (2,2), hostile, paralyzed: 127')
    play(game)
    assert "lizard" in held(game)


@pytest.mark.parametrize("key", ["skeleton key", "lock pick", ""])
def test_it_opens_a_locked_box_once_it_resists_poison(level, play, grown, key):
    box = """CONTAINER: ('(', "chest"), not_trapped, locked, (4,2) { OBJECT: ('%', "apple") }"""
    hardy = [grown(6), wish("blessed tin of green dragon meat"), use("e", "tin", ("Eat it", "y"))]
    game = level(box, [*known(*[key] * bool(key)), *hardy], character="cav-hum")
    played = play(game, 120)
    assert ("kick the box" in played.verbs) == (not key)
    assert "apple" in held(game)


def test_it_leaves_a_box_shut_while_its_trap_could_kill(level, play, grown):
    box = """CONTAINER: ('(', "chest"), (4,2) { OBJECT: ('%', "apple") }"""
    assert "loot" not in play(level(box, [grown(6)]), 60).verbs


def test_it_buys_protection_in_a_temple(level, play):
    temple = 'REGION: (3,1,7,3), lit, "temple"\nALTAR: (5,2), law, shrine'
    game = level(temple, [wish("500 gold pieces")], character="val-dwa")
    before = game.observation.hero.armor_class
    assert "rewarded for thy devotion" in play(game, 60).messages
    assert game.observation.hero.armor_class <= before - 2


def test_a_clumsy_hero_takes_off_what_is_to_blame(level, play):
    game = level("", [wish("uncursed fumble boots")])
    played = play(game, 200, orders=["wear"])
    assert played.memory.clues.clumsy
    assert not any(it.worn and it.slot == "feet" for it in game.observation.pack)


def test_a_blind_hero_opens_a_door(level, play):
    layout = "-------\n|.|...|\n|.+...|\n|.|...|\n-------"
    game = level("DOOR: closed, (2,2)", [wish("cursed blindfold"), use("P", "blindfold")], layout)
    assert "The door opens" in play(game, 30, orders=["explore"] * 4).messages


def test_it_strikes_what_holds_it_and_does_not_try_the_stairs(level, play, grown):
    game = level(
        'MONSTER: "large mimic", (2,2), hostile\nMONSTER: "newt", (1,1), hostile', [grown(9)]
    )
    for _ in range(20):
        if game.perform(Command("s")).says("mimic hits"):
            break
    played = play(game, 12, orders=["keep away"])
    assert "cannot escape from the large mimic" in played.messages
    assert played.choices[2] == "melee large mimic"


def test_bare_handed_it_never_strikes_what_petrifies(level, play, grown):
    game = level('MONSTER: "chickatrice", (3,2), hostile', [grown(6)], character="mon-hum")
    played = play(game, 80)
    assert "melee chickatrice" not in played.choices
    assert "write Elbereth" in played.verbs


def test_a_zoo_is_no_shop(level, play, grown):
    layout = "    -----\n    |...|\n ###+...|\n    |...|\n    -----"
    game = level('DOOR: open, (4,2)\nREGION: (5,1,7,3), lit, "zoo"', [grown(20)], layout)
    played = play(game, 40)
    assert "treasure zoo" in played.messages
    assert not played.memory.level.shop.any()


def test_a_hallucination_moves_no_boulder_of_sokoban():
    with Game(PREPARED["sokoban"](SEED).setup) as game:
        memory = Memory(game.observation)
        boulders = memory.level.boulders.copy()
        for command in (Command("#wizintrinsic\r", pick="hallucinating"), *[Command("20s")] * 3):
            memory.observe(game.perform(command))
            assert (memory.level.boulders == boulders).all()
        assert not game.observation.hero.has(Condition.HALLUCINATING)


def test_with_the_priest_gone_it_does_not_wait_at_the_altar(level, play):
    game = level("ALTAR: (5,2), law, altar", [wish("500 gold pieces")])
    memory = Memory(game.observation)
    memory.level.temple = True
    for _ in range(4):
        memory.observe(game.perform(Command("l")))
    assert not memory.level.temple


@pytest.mark.parametrize(
    ("character", "worn", "wished"),
    [
        ("mon-hum", (), "cloak of magic resistance"),  # who fights badly in a suit
        ("val-hum", ("gray dragon scale mail", "shield of reflection"), "amulet of life saving"),
    ],
)
def test_it_wishes_only_for_what_it_will_wear(level, play, character, worn, wished):
    game = level("", known(*worn, "wand of wishing (0:1)"), character=character)
    play(game, 150)
    game.perform(IDENTIFY)
    assert any(it.worn and it.name.base == wished for it in game.observation.pack)


def test_it_restores_the_strength_that_poison_took(level, play, grown):
    meal = """OBJECT: ('%', "corpse"), (1,2), montype: "killer bee", uncursed"""
    prelude = [grown(9), *known("unicorn horn")]
    lives = (play(level(meal, prelude, seed=it), 60).messages for it in range(SEED, SEED + 5))
    assert "This makes you feel great" in next(it for it in lives if "been poisonous" in it)


def test_a_frail_hero_dives_and_a_sturdy_one_keeps_to_the_route(level, play, grown):
    def goal(character):
        prelude = [grown(8), *known("pick-axe")]
        game = level("", prelude, character=character, soft=True)
        return play(game, 30).goals[-1]

    assert (goal("wiz-elf"), goal("val-dwa")) == ("descend", "clear the Mines")


def test_time_spent_growing_does_not_count_as_being_stuck_on_the_next_leg(level, grown):
    memory = Memory(level("", [grown(8)], character="val-dwa").observation)
    idle = replace(memory.situation(), since_progress=5000)
    plan, evidence = OPENING, Evidence(Facts(NoKnowledge(), ExactReader(true_values)))
    for _ in range(3):
        plan = Assessment(idle, evidence, plan).plan
    assert (plan.goal, plan.leg.finished) == ("clear the Mines", set())


def test_a_monster_that_stands_over_a_hole_does_not_hide_it():
    terrain = np.full((ROWS, COLUMNS), Terrain.FLOOR, np.uint8)
    terrain[4, [30, 31, 33, 36, 40]] = Terrain.HOLE
    terrain[3], terrain[5] = Terrain.WALL, Terrain.WALL
    covered = np.zeros((ROWS, COLUMNS), bool)
    covered[4, [20, 29, 32, 34, 35, 37]] = True
    hidden, supposed, possible = hidden_holes(terrain, covered, (4, 10))
    assert np.argwhere(hidden).tolist() == [[4, 29], [4, 32], [4, 34], [4, 35]]
    assert (supposed, possible) == ({(4, 29)}, {(4, 37)})
