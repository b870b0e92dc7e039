"""`compare`, on runs whose scores are set so that the right difference is known."""

import json
import re
import shutil
from pathlib import Path

import pytest
from scipy import stats

from rag_agent.runner.plan import plan_games
from rag_agent.runner.resources import Resources
from rag_agent.runner.run import Run
from rag_base.errors import UserError
from rag_eval.analysis.pairing import compare_arms

ROOT = Path(__file__).parents[2]
RELEASED = ROOT / "tests" / "formats" / "1" / "run"
FIRST = 2_000_000


def play(folder, scores, seed=FIRST, **settings):
    """Play a game of one step for each score of each arm."""
    plan = {"policy": "random", "knowledge": "off", "max_steps": 1, "seed": seed} | settings
    jobs = [it for arm in scores for it in plan_games(arm=arm, games=len(scores[arm]), **plan)]
    resources = Resources(folder)
    list(Run.create(jobs, resources, folder).play(jobs, resources))
    for job in jobs:
        path = folder / "games" / f"{job.name}.json"
        score = scores[job.arm][job.seed - seed]
        path.write_text(json.dumps(json.loads(path.read_text()) | {"score": score}))
    return folder


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("at 10:30")
    play(folder / "wiki", {"on": [7, 100, 200, 300], "off": [0, 0, 0, 0], "partial:0.5": [1, 2]})
    play(folder / "notes", {"on": [110, 220, 360, 9, 9]}, seed=FIRST + 1, max_steps=2)
    play(folder / "trials", {"on": [0, 0]}, scenario="touch")
    return folder


def test_two_runs_are_paired_by_seed_and_their_differences_named(cli, runs):
    done = cli("compare", runs / "notes", runs / "wiki", "--json")
    lines = map(json.loads, done.stdout.splitlines())
    ours, theirs = (it for it in lines if it["metric"] == "score")
    assert (ours["arm"], ours["baseline"], ours["n"]) == ("notes:on", "wiki:on", 3)
    assert (ours["mean"], theirs["mean"], ours["difference"], ours["p"]) == (230, 200, 30, 0.25)
    expected = stats.ttest_1samp([10, 20, 60], 0).confidence_interval()
    assert (ours["difference_low"], ours["difference_high"]) == pytest.approx(expected)
    assert (ours["unpaired"], ours["differs"]) == ([2, 1], {"max_steps": [2, 1]})


def test_the_answer_comes_first_and_all_fits_a_terminal(cli, runs):
    printed = cli("compare", runs / "notes", runs / "wiki").stdout
    assert printed.startswith("In full games, there is too little to tell")
    assert "2 of notes:on and 1 of wiki:on" in " ".join(printed.split())
    assert re.search(r"score +3 +230 +200 +\+30 \[needs 20 seeds\] +0.250", printed)
    assert max(map(len, printed.splitlines())) <= 80


@pytest.mark.parametrize(
    ("first", "second", "names", "gap"),
    [
        ("wiki:partial:0.5", "wiki:OFF", ("partial:0.5", "off"), 1.5),
        ("wiki:off", "notes", ("wiki:off", "notes:on"), -230),
        ("wiki", "wiki:off", ("on", "off"), 151.75),
        ("wiki:off", "wiki", ("off", "on"), -151.75),
        ("wiki", "notes:on", ("wiki:on", "notes:on"), -30),
    ],
)
def test_an_arm_is_named_or_implied(runs, first, second, names, gap):
    found = compare_arms(f"{runs}/{first}", f"{runs}/{second}")
    assert (found.names, found.metrics["score"][0].difference.mean) == (names, gap)


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        ("wiki", "trials", "No game can be paired.*full games.*touch on seeds 2000000 to 2000001"),
        ("wiki", "notes/../wiki", "Both are the arm on.*on, off, partial:0.5"),
        ("wiki:of", "notes", "Did you mean off"),
        ("wiki", "nowhere:on", "No run at .*nowhere"),
    ],
)
def test_what_cannot_be_compared_is_refused(runs, first, second, cause):
    with pytest.raises(UserError, match=cause):
        compare_arms(f"{runs}/{first}", f"{runs}/{second}")


def test_a_run_of_the_first_release_is_compared_even_without_its_record(runs, tmp_path):
    found = compare_arms(RELEASED, runs / "wiki")
    assert found.metrics["score"][0].difference.mean == 2 - 7
    assert (found.differs["max_steps"], found.differs["index"][1]) == ((30, 1), None)
    assert found.differs.keys() >= {"policy", "knowledge", "code"}
    bare = shutil.copytree(RELEASED, tmp_path / "wiki", ignore=shutil.ignore_patterns("*.gz"))
    found = compare_arms(bare, runs / "wiki")
    assert len(set(found.names)) == 2
    assert "policy" in found.differs and "other settings may differ" in found.caveats[0]


def test_the_manuals_example_runs_as_written(runs, tmp_path, monkeypatch, capsys):
    for name in ("notes", "wiki"):
        shutil.copytree(runs / "trials", tmp_path / "runs" / name)
    monkeypatch.chdir(tmp_path)
    exec((ROOT / "docs/statistics.md").read_text().split("```python")[1].split("```")[0], {})
    assert capsys.readouterr().out.startswith("Estimate(mean=0.0")
