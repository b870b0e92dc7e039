"""What goes wrong on the way through the dungeon, and how the agent gets past it."""

from dataclasses import replace

import numpy as np
import pytest

from rag_agent.facts.facts import Facts
from rag_agent.facts.knowledge import NoKnowledge
from rag_agent.facts.readers.exact import ExactReader
from rag_agent.game.session import Game
from rag_agent.memory.blockers import Blockers
from rag_agent.memory.level import Level
from rag_agent.memory.memory import Memory
from rag_agent.memory.sokoban import puzzle as puzzles
from rag_agent.observation.dialogue import Command
from rag_agent.observation.geometry import COLUMNS, ROWS, moved
from rag_agent.observation.glyphs import Terrain
from rag_agent.observation.hero import Branch
from rag_agent.observation.things import item
from rag_agent.policies.beliefs.ways import bars_the_way, medusa_above
from rag_agent.policies.rules.assessment import Assessment
from rag_agent.policies.rules.carrying import pick_up
from rag_agent.policies.rules.eating import saves_food
from rag_agent.policies.rules.plan import OPENING
from rag_agent.policies.rules.priorities import NEVER
from rag_agent.scenarios.catalogue import PREPARED
from rag_agent.scenarios.trial import IDENTIFY, use, wish
from rag_agent.skills.option import Option
from rag_agent.spoilers.truth import true_values

SEED = 2_000_000
TELEPATHY = wish("uncursed amulet of ESP"), IDENTIFY, use("P", "ESP"), Command("s")


def assess(situation, plan=OPENING):
    facts = Facts(NoKnowledge(), ExactReader(true_values))
    return Assessment(situation, facts.about(situation), plan)


@pytest.mark.parametrize(
    ("meat", "eaten"), [("newt", True), ("cockatrice", False), ("dwarf", False)]
)
def test_it_smells_a_tin_before_it_eats(level, play, meat, eaten):
    game = level(prelude=[wish(f"blessed tin of {meat} meat")], character="val-dwa")
    played = play(game, 20, orders=["eat .*tin"])
    assert "It smells like" in played.messages
    assert ("You consume" in played.messages) == eaten


def test_it_passes_medusas_islands_by_a_shaft_from_above(play):
    trial = PREPARED["medusa"](SEED + 9, "easy")
    with Game(trial.setup) as game:
        played = play(game, 400, referee=trial.referee())
        assert "medusa" in game.milestones
    assert "You fall down a" in played.messages
    assert "fills with water" not in played.messages


def test_it_fears_the_level_above_until_it_has_seen_the_water_elsewhere(level):
    situation = Memory(level().observation).situation()
    deep = replace(situation, hero=situation.hero._replace(place=(Branch.MAIN, 26)))
    items = assess(situation).items
    assert medusa_above(deep, items)
    deep.dungeon[Branch.MAIN, 22].terrain[5, 5] = Terrain.LIQUID
    assert not medusa_above(deep, items)


def test_a_level_gained_after_a_long_wait_leads_down_and_not_back_up(level, grown):
    situation = Memory(level(prelude=[grown(5)]).observation).situation()
    waiting = replace(situation, hero=situation.hero._replace(place=(Branch.MAIN, 4)))
    plan = assess(waiting).plan
    assert plan.destination == (Branch.MAIN, 4)
    hero = waiting.hero._replace(xp_level=6, turn=3000)
    later = replace(waiting, hero=hero, since_progress=2000)
    assert assess(later, plan).plan.destination == (Branch.MAIN, 5)


def test_it_climbs_through_the_pits_that_it_cannot_fill(play, monkeypatch):
    def for_four_pits(floor, boulders, holes, hero):
        plan = whole(floor, boulders, holes, hero) if len(holes) > 7 else ()
        fills = [number for number, push in enumerate(plan) if moved(*push) in holes]
        return plan and plan[: fills[3] + 1]

    whole = puzzles.plan_pushes
    monkeypatch.setattr(puzzles, "plan_pushes", for_four_pits)
    with Game(PREPARED["sokoban"](SEED).setup) as game:
        played = play(game, 400)
    assert "Air currents pull you down into a pit" in played.messages
    assert (Branch.SOKOBAN, 3) in played.memory.dungeon


def corridor(holes, *boulders):
    terrain, shown = Level().terrain, np.zeros((ROWS, COLUMNS), bool)
    terrain[4:7, 1:6] = terrain[5, 1:10] = Terrain.FLOOR
    terrain[5, holes] = Terrain.HOLE
    shown[tuple(zip(*boulders, strict=True))] = True
    return terrain, shown, frozenset()


def test_a_boulder_that_rests_on_a_supposed_hole_is_planned_with_again():
    puzzle, anywhere = puzzles.Puzzle(), lambda _: True
    puzzle.see(*(before := corridor([6, 7], (5, 5), (5, 3))))
    assert puzzle.next_push(before[0], (5, 4), anywhere) == ((5, 5), "l")
    puzzle.see(*(after := corridor([7], (5, 6), (5, 3))))
    assert puzzle.next_push(after[0], (5, 5), anywhere) == ((5, 6), "l")


def test_a_supposed_hole_for_which_there_is_no_boulder_is_taken_for_floor():
    puzzle = puzzles.Puzzle()
    puzzle.supposed_holes = frozenset({(5, 6)})
    puzzle.see(*(before := corridor([6, 7], (5, 5))))
    puzzle.next_push(before[0], (5, 4), lambda _: True)
    assert [moved(*it) for it in reversed(puzzle._pushes)] == [(5, 6), (5, 7)]


def test_what_looks_like_a_boulder_over_a_hole_is_doubted():
    puzzle = puzzles.Puzzle()
    puzzle.see(*corridor([6, 7], (5, 5), (5, 3)))
    puzzle.see(*corridor([6, 7], (5, 5), (5, 3), (5, 7)))
    assert puzzle.doubted == {(5, 7)}


@pytest.mark.parametrize(("side", "throws"), [("law", False), ("neu", True)])
def test_a_lawful_hero_throws_no_poison(level, play, side, throws):
    kit = wish("9 uncursed +5 poisoned darts"), IDENTIFY
    game = level('MONSTER: "jackal", (7,2), hostile', kit, character=f"val-hum-{side}")
    assert any("poisoned" in it for it in play(game, 25).choices if "throw" in it) == throws


def test_it_names_the_amulet_and_then_takes_no_other(level, play):
    played = play(level(prelude=[wish("Yendor Amulet")]), 16)
    situation = played.memory.situation()
    [real] = (it for it in situation.pack if it.relic)
    assert real.name.nickname == "real"
    now = assess(replace(situation, pack=tuple(it for it in situation.pack if not it.relic)))
    ranks = [
        pick_up(Option("pick up", None, it), now) for it in (real, item("the Amulet of Yendor"))
    ]
    assert ranks[0] < ranks[1] == NEVER


def test_afloat_it_still_learns_what_lies_in_a_pile(level, play):
    pile = 'OBJECT: "apple", (5,2)\nOBJECT: "carrot", (5,2)'
    game = level(
        pile,
        [
            wish("cursed ring of levitation"),
            IDENTIFY,
            use("P", "levitation", ("Right or Left", "r")),
        ],
    )
    piles = play(game, 40).memory.level.piles.values()
    assert [{it.name.base for it in pile} for pile in piles] == [{"apple", "carrot"}]


def test_a_sleeper_in_the_door_of_a_full_room_bars_the_way(level):
    layout = "-------\n|..|..|\n|.....|\n|..|..|\n-------"
    crowd = [f'MONSTER: "ape", (4,{row}), hostile, asleep' for row in (1, 2, 3)]
    door = 'MONSTER: "leprechaun", (3,2), hostile, asleep'
    game = level("\n".join((door, *crowd)), TELEPATHY, layout)
    situation = Memory(game.observation).situation()
    [thief] = (it for it in situation.monsters if it.species == "leprechaun")
    assert len(situation.monsters) == 4
    assert bars_the_way(thief, situation)


def test_a_letter_that_a_wand_burned_marks_no_prize(level, play):
    played = play(level(prelude=[wish("wand of fire"), use("E", "wand", ("burn", "x\r"))]), 8)
    assert "has been burned into" in played.messages
    assert not played.memory.level.warded


def test_it_counts_on_no_prayer_on_friday_the_13th(level, play):
    days = (play(level(prelude=None, seed=it), 8).memory for it in (1_006_030, 1_006_031))
    assert [it.attributes.god_angry for it in days] == [False, True]


def test_it_prays_to_keep_its_last_meal_but_not_the_one_before(level):
    def saves(rations):
        situation = Memory(level().observation).situation()
        pack = (item("a food ration"),) * rations
        situation.attributes.last_prayer = 0
        return saves_food(
            assess(replace(situation, pack=pack, hero=situation.hero._replace(turn=1300)))
        )

    assert (saves(1), saves(2)) == (True, False)


@pytest.mark.parametrize(("trap", "bars"), [("", False), ('TRAP: "polymorph", (3,3)', True)])
def test_a_way_round_that_crosses_a_trap_does_not_count(level, trap, bars):
    layout = "-------\n|.....|\n|..|..|\n|.....|\n-------"
    mold = 'MONSTER: "green mold", (3,1), hostile'
    mapped = [Command("#wizmap\r")]
    situation = Memory(level(f"{mold}\n{trap}", mapped, layout).observation).situation()
    assert bars_the_way(situation.monsters[0], situation) == bars


def test_a_hole_that_cuts_off_only_a_closet_leaves_the_puzzle_solved():
    terrain = np.full((ROWS, COLUMNS), Terrain.WALL, np.uint8)
    terrain[5, 2:14] = Terrain.FLOOR
    for column, solved in (11, True), (8, False):
        puzzle, dug = puzzles.Puzzle(), terrain.copy()
        dug[5, column] = Terrain.HOLE
        for ground in (terrain, dug):
            puzzle.see(ground, np.zeros((ROWS, COLUMNS), bool), frozenset())
        assert puzzle.solved == solved


def test_a_friend_that_never_moves_comes_to_block_its_square(level):
    game = level('MONSTER: "hobbit", (6,2), peaceful, asleep', character="val-dwa")
    blockers, seen = Blockers(), game.observation
    [at] = (it.position for it in seen.monsters if it.species == "hobbit")
    blockers.see(seen)
    blockers.see(seen := game.perform(Command("20s")).observation)
    assert not blockers.blocks(at, seen.hero.turn)
    for _ in range(12):
        blockers.see(seen := game.perform(Command("20s")).observation)
    assert blockers.blocks(at, seen.hero.turn)


def test_with_greasy_fingers_it_waits_and_then_wields_its_own_sword(level, play):
    game = level(prelude=[wish("cursed scimitar"), wish("cursed towel")])
    played = play(game, 200, orders=["apply .*towel"] * 6)
    assert "slips from your hand" in played.messages
    assert [it.name.base for it in game.observation.pack if it.wielded] == ["long sword"]
