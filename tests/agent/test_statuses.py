"""The agent plays on, and sensibly, when the real game takes its senses, shape or things away."""

import pytest

from rag_agent.facts.catalogue import CURES, HARMFUL_CORPSE
from rag_agent.facts.facts import Facts
from rag_agent.facts.knowledge import NoKnowledge
from rag_agent.facts.readers.exact import ExactReader
from rag_agent.observation.dialogue import Command
from rag_agent.observation.hero import Branch, Condition
from rag_agent.policies.beliefs.items import MOST_IDLE_USES
from rag_agent.scenarios.trial import use, wish
from rag_agent.spoilers.library import all_species
from rag_agent.spoilers.truth import true_values

STAIRS = "STAIR: (7,2), down"
POOL = "---------\n|.......|\n|.}.....|\n|.......|\n---------"


def drunk(potion):
    return [wish(f"uncursed potion of {potion}"), use("q", "potion")]


def while_it_lasts(played, condition):
    return [decision for decision in played.decisions if decision.hero.has(condition)]


def test_blind_it_kills_what_bites_it_and_goes_on_when_it_can_see(level, play, grown):
    game = level(f'MONSTER: "jackal", (6,2), hostile\n{STAIRS}', [grown(3), *drunk("blindness")])
    played = play(game, 500)
    blind = while_it_lasts(played, Condition.BLIND)
    assert any("You kill it" in text for decision in blind for text in decision.messages)
    assert {decision.hero.depth for decision in blind} == {1}
    assert played.episode.tally.depth > 1


def test_hallucinating_it_spares_the_peaceful_and_asks_about_no_species(level, play, grown):
    monsters = (
        'MONSTER: "jackal", (6,2), hostile\nMONSTER: "hobbit", (2,1), peaceful, paralyzed: 127'
    )
    played = play(level(monsters, [grown(3), *drunk("hallucination")]), 100)
    assert len(while_it_lasts(played, Condition.HALLUCINATING)) == len(played.decisions)
    assert played.messages.count("You kill") == 1
    assert "gets angry" not in played.messages
    assert len(played.memory.seen.monsters) == 1
    assert played.memory.fight.behaviour.keys() == {""}
    # The game gives the true name of a corpse underfoot, even to a hero who hallucinates.
    asked = {query for it in played.decisions for query in it.evidence}
    species = {it.name for it in all_species()}
    assert "long sword" in {query.name for query in asked}
    assert {it[:2] for it in asked if it.name in species} == {("jackal", HARMFUL_CORPSE)}


def test_confused_it_stands_still_beside_water_until_its_head_clears(level, play, grown):
    played = play(level(STAIRS, [grown(3), *drunk("confusion")], POOL), 60)
    confused = while_it_lasts(played, Condition.CONFUSED)
    assert {decision.chosen.verb for decision in confused} == {"look", "rest"}
    assert played.episode.tally.depth > 1


def test_polymorphed_it_waits_by_its_gear_and_puts_it_on_again(level, play, grown):
    jackal = Command("#polyself\r", (("kind of monster", "jackal"),))
    game = level(STAIRS, [wish("uncursed 4 food rations"), jackal])
    assert game.observation.hero.polymorphed
    assert not any(it.worn or it.wielded for it in game.observation.pack)
    played = play(game, 600)
    assert "You return to human form" in played.messages
    held = {it.name.base for it in game.observation.pack if it.worn or it.wielded}
    assert {"long sword", "small shield"} <= held


def test_deathly_ill_it_uses_the_cure_before_it_prays(level, play):
    rot = [wish("blessed unicorn horn"), wish("newt corpse"), Command("99s"), Command("99s")]
    game = level(prelude=[*rot, use("e", "corpse")])
    assert game.observation.hero.has(Condition.FOOD_POISONED)
    played = play(game, 30)
    assert "apply" in played.verbs
    assert "pray" not in played.verbs
    assert not (game.over or game.observation.hero.has(Condition.DYING))


@pytest.mark.parametrize("tool", ["mirror", "tin whistle", "stethoscope"])
def test_it_gives_up_on_a_tool_that_is_wrongly_said_to_cure(level, play, tool):
    game = level(prelude=[wish(f"uncursed {tool}"), *drunk("blindness")])
    name = next(it.name.base for it in game.observation.pack if it.category.name == "TOOL")
    misread = ExactReader(lambda fact: {name: 1.0} if fact is CURES else true_values(fact))
    played = play(game, 300, facts=Facts(NoKnowledge(), misread))
    assert 0 < sum(it.chosen.verb == "apply" for it in played.decisions) <= MOST_IDLE_USES + 1


def test_swallowed_it_fights_its_way_out(level, play, grown):
    game = level('MONSTER: "dust vortex", (2,2), hostile', [grown(8)])
    while not (game.observation.engulfed or game.over):
        game.perform(Command("s"))
    assert [monster.species for monster in game.observation.monsters] == ["dust vortex"]
    played = play(game, 30)
    assert "melee" in played.choices[1]
    assert not game.observation.engulfed


def test_robbed_it_kills_the_thief_and_takes_its_things_back(level, play, grown):
    game = level(
        'MONSTER: "wood nymph", (2,2), hostile, awake\nSTAIR: (7,2), down',
        [grown(7)],
        seed=2_000_003,
    )
    owned = {it.name.base for it in game.observation.pack if it.worn or it.wielded}
    played = play(game, 400, orders=["rest"] * 8)
    assert " stole " in played.messages
    assert played.memory.fight.behaviour["wood nymph"].stole
    assert "You kill the wood nymph" in played.messages
    assert owned <= {it.name.base for it in game.observation.pack if it.worn or it.wielded}


def test_sent_to_another_level_it_maps_that_one_and_keeps_the_first(level, play):
    game = level('TRAP: "level teleport", (3,2)', None, "\n\n ########", seed=2_000_001)
    played = play(game, 200)
    first, later, *_ = dict.fromkeys(decision.hero.place for decision in played.decisions)
    dungeon = played.memory.dungeon
    assert first == (Branch.MAIN, 1)
    assert not {"ascend", "descend"} & {
        it.chosen.verb for it in played.decisions if it.hero.place == first
    }
    assert not dungeon[first].links
    assert 0 < dungeon[first].visited.sum() < 4 < dungeon[later].visited.sum()
