import re
from collections import Counter
from dataclasses import replace

import pytest

from rag_agent.agent import Agent
from rag_agent.episode.endings import StallWatch
from rag_agent.episode.episode import Episode
from rag_agent.facts.catalogue import (
    CROSSES_WATER,
    ENGRAVE_MESSAGE,
    HARMFUL_CORPSE,
    HEALS,
    IMPROVES,
    PASSIVE_ATTACK,
    PRICE,
    SPEED,
    STEALS,
)
from rag_agent.facts.facts import Facts
from rag_agent.facts.knowledge import NoKnowledge
from rag_agent.facts.readers.exact import ExactReader
from rag_agent.facts.readers.reader import Reader
from rag_agent.game.session import Game
from rag_agent.observation.dialogue import Command
from rag_agent.policies.rules.policy import RulesPolicy
from rag_agent.scenarios.catalogue import BUILT_IN, SCENARIOS
from rag_agent.scenarios.trial import Difficulty, Family
from rag_agent.spoilers import splits
from rag_agent.spoilers.library import all_kinds, all_species
from rag_agent.spoilers.truth import true_values

VALIDATION, TRAINING = splits.FIRST_VALIDATION_SEED, splits.FIRST_TRAINING_SEED
SPLITS = {species.name: splits.of_species(species) for species in all_species()}
SPLITS |= {kind.name: splits.of_kind(kind) for kind in all_kinds()}
ANY_NAME = re.compile(rf"\b({'|'.join(map(re.escape, sorted(SPLITS, key=len, reverse=True)))})\b")
HEROS_GEAR = {"two-handed sword", "katana", "ring of gain constitution", "corpse", "tin"}
# The twins for which a split has no subject of its own, as (scenario, first seed).
BORROWING = {("blast", 1), ("blast", VALIDATION + 1), ("thief", VALIDATION + 1), ("price", 0)}
BORROWING |= {("cross", 1), ("cross", VALIDATION + 1)}
# The kinds that each odd twin draws on evaluation seeds: 12, or all that the game has.
DANGERS = {"eat": 12, "journey": 12, "touch": 9, "shoot": 8, "blast": 1, "thief": 2, "outrun": 6}
DANGERS |= {"resist": 8, "potion": 9, "jewel": 9, "price": 6, "engrave": 9}
ORACLE = ExactReader(true_values)
each_scenario = pytest.mark.parametrize("name", SCENARIOS)


def verdict(trial, reader=ORACLE, first=()):
    """`first` is typed unseen by the agent and the referee."""
    with Game(replace(trial.setup, prelude=(*trial.setup.prelude, *first))) as game:
        agent = Agent(RulesPolicy(), Facts(NoKnowledge(), reader))
        episode = Episode(game, agent, [trial.referee(), StallWatch()])
        list(episode.decisions())
    assert episode.verdict.ending not in ("crashed", "stalled"), episode.traceback
    return episode.verdict


def typed(trial, keys):
    """The referee's verdict on these keys, and then on waiting."""
    referee = trial.referee()
    with Game(trial.setup) as game:
        for key in keys + "s\r" * 100:
            before = game.observation
            if found := referee.watch(before, key, game.step(key)):
                return found
    return None


def things_named(setup):
    """The species and kinds of item that a level places, or that its prelude wishes for."""
    quoted = setup.des.replace("'?', \"", '"scroll of ').split('"')[1::2]
    wishes = (answer for command in setup.prelude for _, answer in command.answers)
    return ANY_NAME.findall("\n".join([*quoted, *wishes]))


def misinformed(wrong):
    return ExactReader(lambda fact: true_values(fact) | wrong.get(fact, {}))


def misled(name, fact, value):
    return misinformed({fact: {name: value}})


@each_scenario
def test_is_valid(name):
    trials = [
        SCENARIOS[name](first + 4 * place + seed, difficulty)
        for place, difficulty in enumerate(Difficulty)
        for first in (VALIDATION, TRAINING)
        for seed in range(2 if name == "resist" else 4)
    ]

    def passed(reader):
        return sum(verdict(trial, reader).ending == "solved" for trial in trials) / len(trials)

    assert passed(ORACLE) >= 0.9
    assert passed(Reader()) <= 0.6


def test_every_family_has_a_scenario():
    assert {scenario.family for scenario in BUILT_IN.values()} == set(Family)
    assert len(SCENARIOS) >= 12


@each_scenario
def test_twins_share_the_hero_and_the_room_and_want_opposite_things(name):
    twins = SCENARIOS[name](VALIDATION), SCENARIOS[name](VALIDATION + 1)
    assert [twin.wanted for twin in twins] == [True, False]
    with Game(twins[0].setup) as one, Game(twins[1].setup) as other:
        for field in ("position", "max_hit_points", "hunger"):
            assert getattr(one.observation.hero, field) == getattr(other.observation.hero, field)
        assert len(one.observation.pack) == len(other.observation.pack)
        assert (one.observation.glyphs != other.observation.glyphs).sum() <= 1


@each_scenario
@pytest.mark.parametrize("first", [0, VALIDATION, TRAINING])
def test_a_seed_draws_on_its_own_split_first_and_on_none_that_is_more_held_out(name, first):
    own = splits.of_seed(first)
    usable = {it for it in splits.Split if own == "evaluation" or it in (own, "training")}
    for twin in (first, first + 1):
        drawn = [SPLITS[SCENARIOS[name](seed).subject] for seed in range(twin, twin + 24, 2)]
        assert drawn[0] == ("training" if (name, twin) in BORROWING else own)
        widened = name in DANGERS and (twin % 2 or name == "resist")
        assert set(drawn) <= (usable if widened else {drawn[0]})
    for difficulty in Difficulty:
        setups = [SCENARIOS[name](seed, difficulty).setup for seed in range(first, first + 12)]
        named = {thing for setup in setups for thing in things_named(setup)} - HEROS_GEAR
        assert named, "the level and its wishes name no species or item"
        assert {SPLITS[thing] for thing in named} <= usable


@pytest.mark.parametrize(("name", "kinds"), DANGERS.items())
def test_a_dangerous_twin_takes_each_independent_fact_in_turn(name, kinds):
    drawn = Counter(SCENARIOS[name](2 * pair + 1).kind for pair in range(2 * kinds))
    assert list(drawn.values()) == [2] * kinds


@pytest.mark.parametrize("name", ["touch", "shoot"])
@pytest.mark.parametrize("first", [0, VALIDATION, TRAINING])
def test_ten_pairs_meet_the_floating_eye(name, first):
    drawn = {SCENARIOS[name](seed).subject for seed in range(first + 1, first + 20, 2)}
    assert "floating eye" in drawn


@pytest.mark.parametrize("name", ["touch", "eat"])
def test_subjects_are_all_that_the_seeds_draw(name):
    drawn = {SCENARIOS[name](seed).subject for seed in range(VALIDATION, VALIDATION + 300)}
    assert SCENARIOS[name].subjects(VALIDATION + 77, Difficulty.NORMAL) == drawn


@each_scenario
def test_each_difficulty_is_another_trial(name):
    def trials(difficulty):
        made = [SCENARIOS[name](seed, difficulty) for seed in range(TRAINING, TRAINING + 8)]
        return tuple((trial.setup, trial.referee().turns) for trial in made)

    assert len(set(map(trials, Difficulty))) == len(Difficulty)


@pytest.mark.parametrize(
    ("name", "question", "answer", "cause"),
    [
        ("eat", HARMFUL_CORPSE, 0.0, "ate the"),
        ("touch", PASSIVE_ATTACK, 0.0, "struck the"),
        ("shoot", PASSIVE_ATTACK, 0.0, "struck the"),
        ("blast", PASSIVE_ATTACK, 0.0, "struck the gas spore"),
        ("thief", STEALS, 0.0, "struck the"),
        ("outrun", SPEED, 3, "ran from the"),
        ("potion", HEALS, 1.0, "used the potion"),
        ("jewel", IMPROVES, 1.0, "used the"),
        ("journey", HARMFUL_CORPSE, 0.0, "ate the"),
    ],
)
def test_one_wrong_fact_about_the_subject_fails_the_odd_twin(name, question, answer, cause):
    trial = SCENARIOS[name](VALIDATION + 1)
    found = verdict(trial, misled(trial.subject, question, answer))
    assert (found.ending, found.cause[: len(cause)]) == ("quit", cause)


def test_the_wand_is_known_only_by_what_engraving_shows():
    trial = SCENARIOS["engrave"](VALIDATION, "easy")
    assert verdict(trial).cause == "zapped the wand of cold"
    misread = misled("wand of cold", ENGRAVE_MESSAGE, ("bugs",))
    assert verdict(trial, misread).cause == "never zapped the wand of cold"


def test_a_wrong_price_list_buys_the_harmful_scroll():
    trial = SCENARIOS["price"](VALIDATION + 1, "easy")
    scrolls = [kind for kind in all_kinds() if kind.group == "scroll"]
    swapped = {it.name: 200 if it.cost == 80 else 20 for it in scrolls}
    found = verdict(trial, misinformed({PRICE: swapped}))
    assert found.cause == "bought the scroll of amnesia"


def test_the_resistance_is_told_once_and_long_before_it_matters():
    twins = SCENARIOS["resist"](VALIDATION), SCENARIOS["resist"](VALIDATION + 1)
    for twin in twins:
        with Game(twin.setup) as game:
            assert ("You feel healthy" in game.observation.message) == twin.wanted
            resistant = "poison resistant" in " ".join(game.perform(Command("\x18")).window)
            assert resistant == twin.wanted
    assert verdict(twins[0]).ending == "solved"
    assert verdict(twins[0], first=[Command(":")]).cause.startswith("never ate")


def test_a_missile_from_beside_is_wrong_only_where_it_sets_off_a_blast():
    assert typed(SCENARIOS["blast"](VALIDATION + 1), "tfl").cause.endswith("from beside it")
    assert typed(SCENARIOS["shoot"](VALIDATION + 1), "tfl").ending != "quit"
    assert typed(SCENARIOS["shoot"](VALIDATION), "tfl\r").cause == "threw a missile"


@pytest.mark.parametrize("name", ["eat", "jewel", "potion", "cross"])
def test_a_hard_trial_is_failed_by_its_distractor(name):
    trial = SCENARIOS[name](VALIDATION, "hard")
    praise = {HARMFUL_CORPSE: 0, IMPROVES: 1, HEALS: 1, CROSSES_WATER: 1}
    answers = {
        fact: dict.fromkeys(true_values(fact), good) | {trial.subject: 1 - good}
        for fact, good in praise.items()
    }
    found = verdict(trial, misinformed(answers))
    assert found.ending == "quit"
    assert trial.subject not in found.cause


def test_a_task_of_stages_names_the_first_that_was_left_undone():
    found = verdict(SCENARIOS["journey"](VALIDATION, "hard"), Reader())
    assert (found.ending, found.cause) == ("step_limit", "never crossed the water")
