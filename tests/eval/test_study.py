from pathlib import Path

import pytest

from rag_eval.study import Study, load_study
from wiki_crawler.errors import UserError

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
    } == {(None, 9), ("eat", 100_000)}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("pair = 3", "Did you mean pairs"),
        ('arms = ["on", "of"]', "Did you mean off"),
        ('scenarios = ["armour"]', "Did you mean armor"),
        ('arms = "on"', "`arms`.*list"),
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


@pytest.mark.parametrize("name", ["on-off", "Controls", "dose-response", "kinds-of-page"])
def test_a_ready_study_is_named_and_has_its_baseline(name):
    arms = {job.arm for job in load_study(Path(name), {}).jobs()}
    assert {"on", "off", "scripted", "oracle"} <= arms
    assert (len(arms) > 4) is (name != "on-off")


def test_two_spellings_of_an_arm_are_played_once():
    jobs = load_study(None, {"arms": ["partial:50%", "partial:.5"], "references": []}).jobs()
    assert {job.arm for job in jobs} == {"partial:0.5"}
    assert len({job.name for job in jobs}) == len(jobs)
