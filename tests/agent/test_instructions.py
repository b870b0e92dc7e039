import pytest

from rag_agent.agent import Agent
from rag_agent.episode.endings import StallWatch
from rag_agent.episode.episode import Episode
from rag_agent.facts.facts import Facts
from rag_agent.facts.knowledge import NoKnowledge
from rag_agent.facts.readers.reader import Reader
from rag_agent.game.session import Game
from rag_agent.memory.memory import Memory
from rag_agent.observation.glyphs import Terrain
from rag_agent.policies.rules.policy import RulesPolicy
from rag_agent.policies.tasks import Instruction
from rag_agent.scenarios.catalogue import INSTRUCTIONS
from rag_agent.scenarios.instructions.baselines import RandomTaskPolicy, SolutionPolicy
from rag_agent.scenarios.trial import Difficulty, wish
from rag_agent.skills.catalogue import ALL_SKILLS, SkillSet
from rag_agent.skills.tasks import TASK_SKILLS
from rag_agent.spoilers import splits
from rag_agent.spoilers.library import all_kinds, all_species

SEED = splits.FIRST_VALIDATION_SEED
DOORWAY = "---------\n|.......|\n|.......+\n|.......|\n---------"
each_scenario = pytest.mark.parametrize("name", INSTRUCTIONS)


def played(game, task, policy, *referees):
    agent = Agent(policy, Facts(NoKnowledge(), Reader()))
    agent.assign(task)
    episode = Episode(game, agent, [*referees, StallWatch()])
    decisions = list(episode.decisions())
    assert episode.verdict.ending not in ("crashed", "stalled"), episode.traceback
    return episode.verdict, decisions, agent.memory


def verdict(trial, policy):
    with Game(trial.setup) as game:
        return played(game, trial.task, policy, trial.referee())[0]


def carry_out(game, *moves):
    """The hero's memory after these moves, and all that the game said."""
    _, decisions, memory = played(game, Instruction("Do so."), SolutionPolicy(("look", *moves)))
    assert len(decisions) == len(moves) + 2, "a move was not on offer"
    return memory, "  ".join(text for it in decisions for text in it.messages)


@each_scenario
def test_is_passed_by_its_solution_and_by_no_habit(name):
    trials = [INSTRUCTIONS[name](SEED + n, list(Difficulty)[n // 2]) for n in range(6)]

    def passed(player):
        return sum(verdict(it, player(it)).ending == "solved" for it in trials) / len(trials)

    assert passed(lambda trial: SolutionPolicy(trial.solution)) == 1
    assert passed(lambda trial: RulesPolicy()) <= 0.6
    assert passed(lambda trial: RandomTaskPolicy(trial.setup.seed + trial.wanted)) <= 0.6


@each_scenario
def test_a_twin_is_failed_by_the_others_solution_and_one_by_handing_in_at_once(name):
    even, odd = INSTRUCTIONS[name](SEED), INSTRUCTIONS[name](SEED + 1)
    assert verdict(even, SolutionPolicy()).cause.startswith("declared the task done, and never")
    assert (verdict(odd, SolutionPolicy()).ending == "solved") == (name == "unless")
    if name in ("meal", "foe", "protect", "damage"):  # what differs is where the right one is shown
        assert shown_at(even) != shown_at(odd)
    else:
        assert verdict(odd, SolutionPolicy(even.solution)).ending != "solved"
        assert verdict(even, SolutionPolicy(odd.solution)).ending != "solved"


def shown_at(trial):
    with Game(trial.setup) as game:
        decision = played(game, trial.task, SolutionPolicy(trial.solution), trial.referee())[1][-1]
    return [it for it in decision.options if it.verb == decision.chosen.verb].index(decision.chosen)


@pytest.mark.parametrize(
    ("name", "verb", "cause"),
    [
        ("meal", "eat {} corpse", "ate the {} corpse"),
        ("foe", "kill {}", "struck the {}"),
        ("protect", "wear {}", "put on the {}"),
        ("damage", "wield {}", "wielded the {}"),
    ],
)
def test_a_choice_that_needs_a_page_keeps_to_the_split_and_fails_the_wrong_act(name, verb, cause):
    trial = INSTRUCTIONS[name](SEED)
    [wrong] = (it for it in (trial.subject, trial.rival) if verb.format(it) != trial.solution[1])
    found = verdict(trial, SolutionPolicy(("look", verb.format(wrong))))
    assert (found.ending, found.cause) == ("quit", cause.format(wrong))
    split = {it.name: splits.of_species(it) for it in all_species()}
    split |= {it.name: splits.of_kind(it) for it in all_kinds()}
    for first in (0, SEED):
        trials = [INSTRUCTIONS[name](seed) for seed in range(first, first + 8)]
        assert {split[it.subject] for it in trials} == {splits.of_seed(first)}
        assert {split[it.rival] for it in trials} <= {splits.of_seed(first), "training"}


def test_the_cause_tells_of_a_wrong_order_a_guess_and_a_spent_allowance():
    fetch, curse = INSTRUCTIONS["fetch"](SEED), INSTRUCTIONS["curse"](SEED)
    never = f"picked up the {fetch.subject}"
    assert (
        verdict(fetch, SolutionPolicy(["descend"])).cause == f"went down a level before it {never}"
    )
    idle = verdict(fetch, SolutionPolicy(["wait a turn"] * 20))
    assert idle.cause == f"used up the task's 8 decisions, and never {never}"
    guess = verdict(curse, SolutionPolicy(curse.solution[-1:]))
    assert guess.cause.endswith("before it tested a piece on the altar")


@each_scenario
def test_each_difficulty_is_another_trial(name):
    def setups(level):
        return tuple(INSTRUCTIONS[name](seed, level).setup for seed in range(SEED, SEED + 16))

    assert len(set(map(setups, Difficulty))) == len(Difficulty)


def test_task_skills_are_offered_only_for_a_task_and_only_where_they_apply(level):
    situation = Memory(level("FOUNTAIN: (5,2)").observation).situation()
    verbs = {skill.verb for skill in TASK_SKILLS}
    assert verbs.isdisjoint(it.verb for it in SkillSet().offer(situation))
    offered = verbs & {it.verb for it in SkillSet().offer(situation, ALL_SKILLS)}
    assert offered == {"go to the fountain", "drink from the fountain", "wait a turn"}


def test_goes_to_things_and_does_nothing_with_them(level):
    contents = 'OBJECT: "apple", (4,1)\nMONSTER: "lichen", (7,2), hostile, paralyzed: 127'
    game = level(contents)
    start = game.observation
    memory, said = carry_out(game, "go to apple", "go to lichen")
    assert "You see here" in said
    assert (memory.seen.pack, memory.seen.monsters) == (start.pack, start.monsters)
    assert memory.seen.hero.position[1] == start.hero.position[1] + 5
    assert carry_out(game, "go to the stairs up")[0].seen.hero.position == start.hero.position


def test_waits_one_turn_and_drinks(level):
    game = level("FOUNTAIN: (5,2)")
    turn = game.observation.hero.turn
    assert carry_out(game, "wait a turn")[0].seen.hero.turn == turn + 1
    assert "Drink from the fountain?" in carry_out(game, "drink from the fountain")[1]
    assert game.observation.hero.turn > turn + 5  # the walk, and then the drink


def test_kills_one_monster_of_two_in_one_decision(level, grown):
    lichens = "\n".join(f'MONSTER: "lichen", ({x},2), hostile, paralyzed: 127' for x in (6, 7))
    memory, said = carry_out(level(lichens, [grown(10)]), "kill lichen")
    assert (said.count("You kill"), len(memory.seen.monsters)) == (1, 1)


@pytest.mark.parametrize(
    ("state", "move", "after"),
    [
        ("closed", "open the door", Terrain.OPEN_DOOR),
        ("locked", "open the door", Terrain.CLOSED_DOOR),
        ("locked", "kick the door", Terrain.DOORWAY),
        ("open", "close the door", Terrain.CLOSED_DOOR),
    ],
)
def test_works_a_door(level, state, move, after):
    game = level(f"DOOR: {state}, (8,2)", layout=DOORWAY)
    row, column = game.observation.hero.position
    assert carry_out(game, move)[0].level.terrain[row, column + 7] == after


def test_sacrifices_a_corpse(level):
    game = level("ALTAR: (4,2), law, altar", [wish("newt corpse")], character="val-hum-law")
    assert "Your sacrifice is consumed" in carry_out(game, "sacrifice newt corpse")[1]


def test_empties_a_bag_from_the_pack(level):
    game = level('CONTAINER: "sack", (3,2) {\nOBJECT: "apple"\n}')
    memory, _ = carry_out(game, "pick up bag", "empty bag", "pick up apple")
    assert [it.name.base for it in memory.seen.pack[-2:]] == ["bag", "apple"]
