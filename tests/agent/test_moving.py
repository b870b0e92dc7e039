"""Exploring, getting past obstacles and changing level, on small levels of the real game."""

from dataclasses import replace

import pytest

from rag_agent.facts.facts import Facts
from rag_agent.facts.knowledge import NoKnowledge
from rag_agent.facts.readers.exact import ExactReader
from rag_agent.memory.memory import Memory
from rag_agent.observation.dialogue import Command
from rag_agent.observation.glyphs import Terrain
from rag_agent.observation.hero import Branch, Condition
from rag_agent.policies.goals import Goal
from rag_agent.policies.rules.plan import OPENING
from rag_agent.policies.rules.policy import RulesPolicy
from rag_agent.policies.rules.route import STAGES
from rag_agent.scenarios.trial import IDENTIFY, wish
from rag_agent.skills.walking import step
from rag_agent.spoilers.truth import true_values

TWO_ROOMS = """\
-----     -----
|...|     |...|
|...{door}##{way}##....|
|...|     |...|
-----     -----"""
DIVIDED = """\
-----------
|...{0}{0}....|
|...{0}{0}....|
|...{0}{0}....|
-----------"""
STAIRS = "STAIR: (13,1), down"


def known(thing):
    return [wish(f"uncursed {thing}"), IDENTIFY]


@pytest.mark.parametrize(
    ("door", "way", "contents", "message"),
    [
        ("+", "#", "DOOR: closed, (4,2)", "The door opens"),
        ("+", "#", "DOOR: locked, (4,2)", "As you kick the door"),
        ("S", "#", "DOOR: closed, (4,2)", "You find a hidden door"),
        (".", "H", "", "You find a hidden passage"),
        (".", "#", 'OBJECT: "boulder", (6,2)', "you move the boulder"),
    ],
)
def test_finds_the_way_down(level, play, grown, door, way, contents, message):
    game = level(f"{contents}\n{STAIRS}", [grown(3)], TWO_ROOMS.format(door=door, way=way))
    played = play(game, 300)
    assert message in played.messages
    assert played.episode.tally.depth > 1


def test_finds_stairs_under_an_item(level, play, grown):
    played = play(level('STAIR: (6,2), down\nOBJECT: "mirror", (6,2)', [grown(3)]), 30)
    assert played.episode.tally.depth > 1


def test_a_novice_waits_to_grow_but_not_for_ever(level, play):
    played = play(level("STAIR: (6,2), down"), 700)
    assert set(played.goals[:20]) == {Goal.GROW}
    assert played.decisions[played.verbs.index("descend")].hero.turn > 600


def test_leaves_a_closed_shop_alone(level, play):
    notice = 'DOOR: locked, (4,2)\nENGRAVING: (3,2), engrave, "Closed for inventory"'
    played = play(level(notice, layout=TWO_ROOMS.format(door="+", way="#")), 200)
    assert "This door is locked" in played.messages
    assert "WHAMM" not in played.messages
    assert "kick" not in played.messages


def test_unlocks_a_door_if_it_knows_what_with(level, play):
    layout = TWO_ROOMS.format(door="+", way="#")
    played = play(level("DOOR: locked, (4,2)", known("skeleton key"), layout), 60)
    assert "You succeed in unlocking the door" in played.messages


def test_walks_round_a_trap_that_it_can_see(level, play):
    played = play(level('TRAP: "hole", (4,2)\nGOLD: 5, (7,2)', soft=True), 16)
    assert played.memory.seen.hero.gold == 5
    assert played.episode.tally.depth == 1


@pytest.mark.parametrize(("ground", "swaps"), [(Terrain.FLOOR, True), (Terrain.MILD_TRAP, False)])
def test_swaps_places_with_its_pet_but_not_onto_a_trap(level, ground, swaps):
    memory = Memory(level(prelude=None).observation)
    [pet] = memory.seen.monsters
    memory.level.terrain[memory.seen.hero.position] = ground
    assert (next(step(memory, pet.position)).keys != "s") is swaps


def test_goes_back_upstairs_to_the_level_that_it_remembers(level, play):
    played = play(level("STAIR: (3,2), down"), 12, orders=["descend", "ascend"])
    assert played.choices[1:3] == ["descend", "ascend to Dungeons 1"]
    assert played.decisions[3].hero.place == (Branch.MAIN, 1)
    assert "descend to Dungeons 2" in map(str, played.decisions[3].options)


def test_a_grown_hero_makes_for_the_mines_once_it_knows_where_they_branch_off(level, play, grown):
    game = level(
        "STAIR: (6,2), down", [grown(8), *known("amulet of life saving")], character="val-dwa"
    )
    played = play(game, 2200, orders=["descend"])
    assert played.memory.dungeon.entrance(Branch.MINES) in [
        (Branch.MAIN, number) for number in (2, 3, 4)
    ]
    assert any(
        it.hero.place == (Branch.MINES, 2) and it.choice.goal is Goal.MINES
        for it in played.decisions
    )


def test_with_no_way_down_it_goes_back_up_to_grow(level, play, grown):
    game = level("STAIR: (2,2), down", [grown(14), wish("uncursed 5 food rations")])
    played = play(game, 1200, ShutIn(), orders=["descend"])
    back = played.decisions[played.verbs.index("ascend")]
    assert back.choice.goal is Goal.GROW
    assert back.hero.turn > 1200


class ShutIn(RulesPolicy):
    """Sees no way on, as on an island."""

    def choose(self, situation, options, evidence):
        choice = super().choose(situation, options, evidence)
        barred = ("descend", "explore", "search")
        scores = [
            -1 if it.verb in barred else score
            for it, score in zip(options, choice.scores, strict=True)
        ]
        return replace(choice, index=scores.index(max(scores)))


class Diver(RulesPolicy):
    """Has the branches behind it."""

    _plan = OPENING._replace(leg=OPENING.leg._replace(finished={it.name for it in STAGES}))


def test_digs_down_only_with_what_it_believes_digs(level, play, grown):
    game = level("", [grown(12), *known("wand of light"), *known("pick-axe")], soft=True)
    played = play(game, 40, Diver(), Facts(NoKnowledge(), ExactReader(true_values)))
    tools = {
        it.chosen.item.name.base for it in played.decisions if it.chosen.verb == "dig down with"
    }
    assert tools == {"pick-axe"}
    assert played.goals[1] is Goal.DESCEND
    assert played.episode.tally.depth > 1


def test_with_no_facts_it_learns_what_digs_by_applying_it(level, play, grown):
    played = play(level("", [grown(12), *known("pick-axe")], soft=True), 60, Diver())
    assert played.verbs.index("apply") < played.verbs.index("dig down with")
    assert played.episode.tally.depth > 1


def test_tunnels_to_stairs_that_are_walled_off(level, play, grown):
    prelude = [grown(3), *known("pick-axe"), Command("#wizmap\r")]
    played = play(level("STAIR: (8,2), down", prelude, DIVIDED.format(" ")), 300)
    assert "tunnel with" in played.verbs
    assert played.episode.tally.depth > 1


@pytest.mark.parametrize(
    ("liquid", "means"),
    [
        ("}", "ring of levitation"),
        ("}", "water walking boots"),
        ("}", "wand of cold"),
        ("L", "potion of levitation"),
        ("L", "levitation boots"),
    ],
)
def test_crosses_by_whatever_the_pack_allows(level, play, grown, liquid, means):
    prelude = [grown(3), *known("ring of warning"), *known(means)]
    game = level("STAIR: (8,2), down", prelude, DIVIDED.format(liquid))
    played = play(game, 300)
    crossings = [choice for choice in played.choices if choice.startswith(("cross with", "put on"))]
    assert crossings
    assert all(means.split()[0] in choice and "warning" not in choice for choice in crossings)
    assert played.episode.tally.depth > 1
    assert not game.observation.hero.has(Condition.LEVITATING)


def test_with_no_facts_it_stays_on_the_shore(level, play, grown, scripted):
    game = level("STAIR: (8,2), down", [grown(3), *known("wand of cold")], DIVIDED.format("}"))
    played = play(game, 60, scripted)
    assert any(option.verb == "cross with" for option in played.decisions[-1].options)
    assert "cross with" not in played.verbs


def test_gives_up_on_what_it_cannot_lift(level, play, grown):
    plates = 'OBJECT: "plate mail", (2,2)\nOBJECT: "pancake", (2,2)\nSTAIR: (7,2), down'
    played = play(level(plates, [grown(3), wish("heavy iron ball")], character="hea-gno"), 100)
    assert 0 < played.choices.count("wear a plate mail") <= 6
    assert played.episode.tally.depth > 1
