from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rag_agent.episode.record import read_start
from rag_agent.runner.one_game import lost_game
from rag_agent.runner.plan import plan_games
from rag_agent.runner.resources.policies import SHIPPED, TRAINED
from rag_agent.runner.run import Run
from rag_agent.scenarios.catalogue import SCENARIOS
from rag_base.errors import UserError
from rag_eval.analysis.comparison import compare
from rag_eval.studies.study import Study, load_study, run_study

CLEAN = 'policy = "oracle"\nscenarios = ["eat"]\npairs = 2\nmax_steps = 50\n'


def jobs_in(tmp_path, text, **overrides):
    (tmp_path / "study.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_study(tmp_path / "study.toml", overrides).jobs()


def test_every_arm_plays_the_same_seeds_in_whole_twins():
    jobs = Study(seed=7, pairs=2, games=1, scenarios=("eat",)).jobs()
    for arm in ("on", "off", "scripted", "oracle"):
        seeds = [(job.scenario, job.seed) for job in jobs if job.arm == arm]
        assert seeds == [(None, 7), ("eat", 6), ("eat", 7), ("eat", 8), ("eat", 9)]
    assert len({job.name for job in jobs}) == len(jobs) == 20


def test_the_arms_differ_only_in_what_is_retrieved():
    on, off = Study(pairs=0, games=1, references=()).jobs()
    assert {key for key, value in on if value != getattr(off, key)} == {"knowledge", "arm"}


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.upper(),
        CLEAN.replace('"eat"', '" Eat", "eat"').replace("_", "-"),
    ],
)
def test_a_study_is_read_however_it_was_typed(tmp_path, saved):
    assert jobs_in(tmp_path, saved) == jobs_in(tmp_path, CLEAN)


def test_an_option_overrides_the_file(tmp_path):
    assert {
        (job.scenario, job.max_steps) for job in jobs_in(tmp_path, CLEAN, max_steps=9, pairs=None)
    } == {(None, 9), ("eat", 1_000_000)}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("pair = 3", "Did you mean pairs"),
        ('arms = ["on", "of"]', "Did you mean off"),
        ('scenarios = ["armour"]', "Did you mean armor"),
        ("arms = []", "line 1, `arms`.*at least 1"),
        ('pairs = 1\narms = [\n  "on",\n  "shufled",\n]', "line 4, `arms`.*Did you mean shuffled"),
        ("pairs = 1\r\n\r\nMax-Step = 3", "line 3, `max_step`.*Did you mean max_steps"),
        ('method = ["dence"]', "`method`.*Did you mean dense"),
        ('difficulty = "hrd"', "`difficulty`.*Did you mean hard"),
        ("passages = [3, 0]", "`passages`"),
        ('policy = "no_such_module:Policy"', "line 1, `policy`: Cannot import"),
        ('scenarios = ["gone.toml"]', "line 1, `scenarios`: No scenario file"),
        ("pairs = -1", "`pairs`"),
        ("games = true", "`games`"),
        ("pairs = 0\ngames = 0", "0 games"),
        ("pairs = 100_000_000_000", "must have 1 to"),
        ("seed = -2", "seed"),
        ("pairs = 1\nPairs = 2", "two spellings"),
        ("pairs = = 3", "line 1"),
        (CLEAN.encode("utf-16"), "UTF-8"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, cause):
    with pytest.raises(UserError, match=cause):
        jobs_in(tmp_path, text)


@pytest.mark.parametrize(
    "name", ["on-off", "Controls", "baselines", "dose-response", "kinds-of-page"]
)
def test_a_ready_study_is_named_and_has_its_baseline(name):
    arms = {job.arm for job in load_study(Path(name), {}).jobs()}
    assert {"on", "off", "scripted", "oracle"} <= arms
    assert (len(arms) > 4) is (name != "on-off")


@pytest.mark.parametrize("name", [None, "on-off"])
@pytest.mark.parametrize(
    ("settings", "games"),
    [
        ({"pairs": 1, "max_steps": None}, 0),
        ({"games": 20}, 20),
        *(({"pairs": 0}, 2), ({"scenarios": []}, 2), ({"character": "wiz"}, 2)),
        *(({"max_steps": 9}, 2), ({"max_steps": 9, "games": 0}, 0), ({"protocol": "balrog"}, 5)),
    ],
)
def test_the_default_study_plays_full_games_only_when_asked_about_them(name, settings, games):
    assert load_study(name, settings).games == games


def test_the_default_study_is_large_enough_for_every_interval_that_it_prints():
    trials = [lost_game(job) for job in load_study(None).jobs() if job.arm == "on"]
    rows = {row.metric: row for row in compare(trials)}
    for metric in ("success", "success/act", "success/refrain"):
        assert rows[metric].shown_value.low is not None


def test_two_spellings_of_an_arm_are_played_once():
    jobs = load_study(None, {"arms": ["partial:50%", "partial:.5"], "references": []}).jobs()
    assert {job.arm for job in jobs} == {"partial:0.5"}
    assert len({job.name for job in jobs}) == len(jobs)


def arms_of(**settings):
    jobs = Study(**{"pairs": 0, "games": 1, "references": [], **settings}).jobs()
    return {job.arm: job for job in jobs}


def test_each_policy_is_compared_with_its_own_off():
    arms = arms_of(policy=["lm", "random"], references=["oracle", "random"])
    assert {arm: job.baseline for arm, job in arms.items()} == {
        **dict.fromkeys(["lm/on", "lm/off", "oracle"], "lm/off"),
        **dict.fromkeys(["random/on", "random/off"], "random/off"),
    }


def test_a_sweep_plays_each_distinct_way_once():
    arms = arms_of(passages=[1, 5], method=["dense", "keywords"], embedder=["a/small", "b/large"])
    ways = ["dense small", "dense large", "keywords"]
    assert list(arms) == [*(f"on k={k} {way}" for k in (1, 5) for way in ways), "off"]
    assert dict(arms["on k=5 dense large"].retrieval) == {
        "passages": 5,
        "method": "dense",
        "embedder": "b/large",
        "index": "",
    }


def test_models_are_crossed_only_with_the_policy_that_has_one():
    arms = arms_of(policy=["lm", "random"], model=["a/t5", "b/t5"], arms="on")
    assert list(arms) == ["a/on", "b/on", "random/on"]
    assert not any("/" in job.name for job in arms.values())


def test_characters_cross_full_games_and_difficulties_cross_scenarios():
    study = Study(
        character=["Wizard", "@"], difficulty=["easy", "hard"], scenarios="eat", pairs=1, games=1
    )
    on = [job for job in study.jobs() if job.arm == "on"]
    assert [(job.stratum, job.character) for job in on[:2]] == [("wiz", "wiz"), ("random", "@")]
    assert [(job.stratum, job.difficulty) for job in on[2::2]] == [("easy",) * 2, ("hard",) * 2]


def test_a_family_stands_for_its_scenarios():
    assert set(Study(scenarios=["All", "eat"]).scenarios) == set(SCENARIOS)
    assert {SCENARIOS[name].family for name in Study(scenarios="page").scenarios} == {"page"}


@given(st.text("aAms_-=[]\"'{}.#\n 01", max_size=40) | st.text(max_size=40))
def test_any_text_is_a_study_or_a_clear_refusal(tmp_path_factory, text):
    try:
        assert jobs_in(tmp_path_factory.getbasetemp(), f"pairs = 1\narms{text}")
    except UserError as refusal:
        assert "study.toml" in str(refusal)


@pytest.mark.parametrize(
    "policies", [TRAINED, ("reader", "memorizer"), ("rules", "memorizer"), ("memorizer", "rules")]
)
def test_each_trained_policy_gets_the_checkpoint_that_was_trained_for_it(policies):
    reader, memorizer = (str(SHIPPED / f"{it}.safetensors") for it in ("reader", "memorizer"))
    expected = {it: memorizer if it == "memorizer" else reader for it in policies}
    for players in ({"policy": policies}, {"policy": policies[0], "references": policies}):
        arms = arms_of(checkpoint=[reader, memorizer], **players)
        assert {job.policy: job.checkpoint for job in arms.values()} == expected


def test_a_checkpoint_with_no_policy_is_played_by_its_network():
    path = SHIPPED / "reader.safetensors"
    assert arms_of(checkpoint=str(path))["on"].policy == "reader"
    assert [job.policy for job in plan_games(checkpoint=path)] == ["reader"]


@pytest.mark.parametrize(
    ("settings", "policy"),
    [
        ({}, "rules"),
        ({"references": "memorizer"}, "reader"),
        ({"references": "rules", "model": "a/b"}, "lm"),
    ],
)
def test_the_default_policy_suits_the_references_and_the_model(settings, policy):
    assert arms_of(**settings)["on"].policy == policy


def test_rules_and_parser_read_as_references_and_the_others_do_not():
    arms = arms_of(passages=5, references=["rules", "parser", "memorizer", "scripted"])
    reading = {arm for arm, job in arms.items() if job.knowledge == "on"}
    assert reading == {"on", "rules", "parser"}
    assert {arms[arm].retrieval.passages for arm in reading} == {5}


@pytest.mark.parametrize("key", ["checkpoint", "scenarios"])
def test_a_path_that_only_looks_like_a_home_folder_is_reported_missing(key):
    with pytest.raises(UserError, match="~nobody-at-all"):
        load_study(None, {key: "~nobody-at-all.toml"})


def test_each_index_has_its_arms_and_the_rest_is_played_once(tmp_path):
    text = 'index = ["a/index", "b/index", "./a/index"]\narms = ["on", "off", "perfect"]'
    jobs = jobs_in(tmp_path, text, references=["rules"])
    assert {job.arm: job.retrieval.index for job in jobs} == {
        **{"on a": "a", "on b": "b", "rules": "a"},
        **{"off": "", "perfect": ""},
    }
    assert load_study(tmp_path / "study.toml").indexes == {
        it: tmp_path / it / "index" for it in "ab"
    }
    assert load_study(tmp_path / "study.toml", {"index": "c"}).indexes == {"": Path("c")}


SMALL = {"policy": "random", "arms": "off", "references": [], "scenarios": [], "seed": 2_000_000}
SMALL |= {"games": 1, "max_steps": 5}


def test_a_run_gains_seeds_and_arms_and_keeps_its_games_under_their_new_names(tmp_path):
    [first] = run_study(out=tmp_path, **SMALL).results()
    larger = SMALL | {
        "policy": ["scripted", "random"],
        "games": 2,
        "character": ["val-dwa-law-fem", "@"],
    }
    run = run_study(out=tmp_path, **larger)
    kept = run.result("game-val-dwa-law-fem-random_off-2000000")
    assert (kept.footprint, kept.arm, kept.baseline) == (first.footprint, *["random/off"] * 2)
    assert read_start(Path(kept.record)).settings["policy"] == "random"
    assert len(run.results()) == 8 == len(list((tmp_path / "games").iterdir())) / 2
    stored = Run.open(tmp_path).manifest.study
    assert Study(**stored).jobs() == Study(**larger).jobs()


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"games": 2, "max_steps": 6}, r"max_steps \(was 5\)"),
        ({"character": ["wiz", "sam"]}, r"character \(was val-dwa-law-fem\)"),
        ({"policy": "scripted"}, r"policy \(was random\)"),
        ({"seed": 2_000_001}, r"seeds \(it also has game-off-2000000\)"),
        ({"references": []}, r"arms or scenarios \(it also has game-oracle\)"),
    ],
)
def test_a_refusal_names_what_differs_and_changes_nothing(tmp_path, change, named):
    study = SMALL | {"references": "oracle"}
    run = run_study(out=tmp_path, **study)
    before = run.manifest, run.results()
    with pytest.raises(UserError, match=rf"differs in: {named}\."):
        run_study(out=tmp_path, **study | change)
    assert (Run.open(tmp_path).manifest, run.results()) == before
