from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rag_agent.agent import Agent
from rag_agent.episode.episode import Episode
from rag_agent.facts.facts import Facts
from rag_agent.facts.knowledge import NoKnowledge
from rag_agent.facts.readers.reader import Reader
from rag_agent.game.session import Game
from rag_agent.policies.tasks import Instruction
from rag_agent.scenarios.custom import CustomScenario, read_scenario
from rag_agent.scenarios.instructions.baselines import SolutionPolicy
from rag_base.errors import UserError

DES = """\
MAZE: "mine", ' '
GEOMETRY: center, center
MAP
--------
|......|
|......|
--------
ENDMAP
REGION: (0,0,7,3), lit, "ordinary"
BRANCH: (1,1,1,1), (0,0,0,0)
OBJECT: "elven dagger", (2,1)
ALTAR: (3,1), neutral, altar
STAIR: (4,1), down
OBJECT: "apple", (4,1)
GOLD: 50, (1,2)
MONSTER: "lichen", (2,2), hostile, paralyzed: 127
"""
HEAD = 'des = "level.des"\ncharacter = "val-hum"\nturn_limit = 12\n'


@pytest.fixture
def scenario(tmp_path):
    def read(text, des=DES, name="mine.toml"):
        (tmp_path / "level.des").write_text(des)
        (tmp_path / name).write_bytes(text.encode())
        return read_scenario(tmp_path / name)

    return read


def played(scenario, keys, seed=2_000_000):
    """The ending, and the number of keys that it took. The hero waits after the last."""
    trial = scenario.trial(seed)
    referee = trial.referee()
    with Game(trial.setup) as game:
        for number, key in enumerate(keys + "s" * 30, 1):
            before = game.observation
            if found := referee.watch(before, key, game.step(key)):
                return found.ending, number
    return None


@pytest.mark.parametrize(
    ("condition", "keys"),
    [
        ("square = [3, 1]", "ll"),
        ('on = "altar"', "ll"),
        ('on = "Stairs down"', "lll"),
        ("depth = 2", "lll\r>"),
        ("gold = 50", "j,"),
        ('holding = "elven dagger"', "l,"),
        ('holding = ["weapon", "runed dagger"]\non = "altar"', "l,l"),
        ('wielding = "dagger"', "wb"),
        ('message = "you see here  an ELVEN dagger"\nsquare = [1, 1]', "lh"),
        ('killed = "Lichen"', "n"),
        ("turns = 5", "sssss"),
    ],
)
def test_success_comes_with_the_key_that_meets_the_condition(scenario, condition, keys):
    mine = scenario(f"{HEAD}[success]\n{condition}")
    ending, number = played(mine, keys + "\r")
    assert ending == "solved"
    assert number in (len(keys), len(keys) + 1)  # after a --More--
    assert played(mine, "") == (("solved", 5) if "turns" in condition else ("step_limit", 12))


def test_a_species_named_twice_must_be_killed_twice(scenario):
    assert played(scenario(HEAD + 'success.killed = ["lichen", "lichen"]'), "n")[0] == "step_limit"


def test_an_item_counts_under_its_look_for_a_hero_who_does_not_know_it(scenario):
    mine = scenario(HEAD.replace("val-hum", "hea-hum") + 'success.holding = "elven dagger"')
    assert played(mine, "l,") == ("solved", 2)


def test_failure_comes_before_success(scenario):
    mine = scenario(HEAD + 'success = { square = [3, 1] }\nfailure = { on = "altar" }')
    assert played(mine, "ll") == ("quit", 2)


def test_the_pack_is_given_and_may_be_left_unidentified(scenario):
    text = (
        HEAD
        + 'pack = ["2 uncursed potions of healing", "ring mail"]\nsuccess.wearing = "ring mail"\n'
    )
    for more, known in (("", True), ("identified = false", False)):
        with Game(scenario(text + more).trial(2_000_000).setup) as game:
            potions = game.observation.pack[-2]
        assert (potions.name.count, potions.name.base == "potion of healing") == (2, known)
    assert played(scenario(text), "Wf")[0] == "solved"


@pytest.mark.parametrize(
    ("text", "move", "ending", "cause"),
    [
        ("success.on = 'altar'", "go to the altar", "solved", "succeeded: on altar"),
        ("success.on = 'altar'", "rest", "step_limit", "declared the task done, without: on altar"),
        ("success.depth = 2\ndecisions = 1", "descend", "step_limit", "used up the task's 1"),
        ("success.depth = 2\nmay_finish = false", "rest", "step_limit", "reached the limit"),
        ("failure.on = 'altar'", "go to the altar", "quit", "failed: on altar"),
        ("failure.on = 'altar'", "rest", "solved", "declared the task done, without: on altar"),
        ("failure.on = 'altar'\nmay_finish = false", "rest", "solved", "reached the limit"),
    ],
)
def test_a_task_is_marked_when_it_is_handed_in(scenario, text, move, ending, cause):
    trial = scenario(f"{HEAD}task = ' Do  so. '\nsolution = ['{move}']\n{text}").trial(2_000_000)
    assert trial.task == Instruction("Do so.", "false" not in text, 1 if "= 1" in text else None)
    agent = Agent(SolutionPolicy(trial.solution), Facts(NoKnowledge(), Reader()))
    agent.assign(trial.task)
    with Game(trial.setup) as game:
        episode = Episode(game, agent, [trial.referee()])
        list(episode.decisions())
    assert (episode.verdict.ending, episode.verdict.cause[: len(cause)]) == (ending, cause)


def test_twins_share_their_luck_and_each_has_its_own_level_subject_and_goal(scenario, tmp_path):
    (tmp_path / "other.des").write_text(DES.replace("lichen", "acid blob"))
    first = HEAD + 'subject = "Lichen"\nsuccess.killed = "lichen"\nfailure.turns = 9\n'
    mine = scenario(first + '[twin]\ndes = "other.des"\nsubject = "acid blob"\nsuccess.turns = 10')
    even, odd = mine.trial(2_000_000), mine.trial(2_000_001)
    assert (even.subject, even.wanted, odd.subject, odd.wanted) == (
        "lichen",
        True,
        "acid blob",
        False,
    )
    assert odd.setup == replace(even.setup, des=DES.replace("lichen", "acid blob"))
    assert (played(mine, ""), played(mine, "", 2_000_001)) == (("quit", 9), ("solved", 10))
    assert CustomScenario.model_validate_json(mine.model_dump_json()) == mine


def test_it_travels_whole_and_is_the_same_however_it_was_saved(scenario):
    clean = scenario(HEAD + '[success]\nkilled = ["lichen"]', name="my-level.toml")
    untidy = HEAD.replace("turn_limit", "Turn-Limit") + '[Success]\nKilled = " LICHEN"'
    assert scenario("\ufeff" + untidy.replace("\n", "\r\n"), name="My Level.TOML") == clean
    assert {CustomScenario.model_validate_json(clean.model_dump_json())} == {clean}
    assert (clean.name, clean.des, clean.trial(5).subject) == ("my-level", DES, None)


@pytest.mark.parametrize(
    ("text", "refusal"),
    [
        ("", "success.*required"),
        ("[success]", "line 4.*at least one of: square"),
        ("[success]\ndeph = 2", "line 5.*Did you mean depth"),
        ("success.depth = 2\n[failure]\nmesage = 'x'", "line 6.*Did you mean message"),
        ("[success]\nkilled = 'lichn'", "line 5.*Did you mean lichen"),
        ("[success]\nholding = ['apple', 'long swrd']", "line 5.*Did you mean long sword"),
        ("[success]\non = 'alter'", "line 5.*Did you mean altar"),
        ("[success]\nmessage = ' '", "line 5"),
        ("[success]\nsquare = [8, 1]", r"off the map.*\[7, 3\]"),
        ("[success]\nturns = 13", "more turns than `turn_limit`"),
        ("pack = ['wand of dgging']\nsuccess.depth = 2", "line 4.*Did you mean wand of digging"),
        ("pack = ['apple\\n#quit']\nsuccess.depth = 2", "no name of an item"),
        ("name = 'eat'\nsuccess.depth = 2", "cannot be called 'eat'"),
        ("task = ' '\nsuccess.depth = 2", "line 4.*task is empty"),
        ("task = 'Wait.'", "success.*required"),
        ("task = 'Wait.'\ndecisions = 0\nsuccess.depth = 2", "line 5"),
        ("decisions = 5\nsuccess.depth = 2", "need a `task`"),
        ("subject = 'lichn'\nsuccess.depth = 2", "line 4.*Did you mean lichen"),
        ("success.depth = 2\n[twin]\nturn_limit = 5", "line 5.*success.*required"),
        ("success.depth = 2\n[twin]\nsuccess.deph = 2", "line 6.*Did you mean depth"),
        ("success.depth = 2\n[twin.twin]", "has no twin"),
        ("success.depth = 2\n[twin]\ntask = 'Wait.'", "only if the first has one"),
        ("name = '../up'\nsuccess.depth = 2", "cannot be called"),
    ],
)
def test_a_mistake_is_refused_with_its_place(scenario, text, refusal):
    with pytest.raises(UserError, match=rf"mine\.toml.*{refusal}"):
        scenario(HEAD + text)


def test_a_fault_of_the_level_is_refused_with_both_files(scenario):
    with pytest.raises(UserError, match=r'mine.toml, line 1.*level.des.*line 16.*"lichen"'):
        scenario(HEAD + "success.depth = 2", DES.replace("lichen", "lichn"))
    with pytest.raises(UserError, match="needs one MAP"):
        scenario(HEAD + "success.square = [1, 1]", DES.replace("center, center", "left, top"))


@settings(max_examples=25)
@given(
    st.sampled_from(["square", "on", "depth", "holding", "message", "killed", "turns"]),
    st.sampled_from(["0", "-1", "1.5", "true", "''", "[]", "[[]]", "[1]", "{a = 1}", "'é'"]),
)
def test_any_value_is_read_or_refused(tmp_path_factory, key, value):
    folder = tmp_path_factory.mktemp("any")
    (folder / "level.des").write_text(DES)
    (folder / "any.toml").write_text(f"{HEAD}success.{key} = {value}", encoding="utf-8")
    try:
        assert str(read_scenario(folder / "any.toml").success).startswith(key)
    except UserError as error:
        assert "any.toml, line 4" in str(error)


@pytest.mark.parametrize(("thing", "group"), [("ruby", "gem"), ("iron chain", "chain")])
def test_a_class_is_held_under_the_games_word_for_it(scenario, thing, group):
    condition = f'success.holding = "{group}"'
    assert played(scenario(f'{HEAD}pack = ["{thing}"]\n{condition}'), "s") == ("solved", 1)
    assert played(scenario(HEAD + condition), "s")[0] == "step_limit"
