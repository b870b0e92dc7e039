"""The headline study, in small."""

import csv
import shutil
from collections import Counter
from contextlib import nullcontext

import pytest

from rag_agent.arms.registry import ARMS
from rag_agent.runner.resources import Resources
from rag_agent.runner.run import Run
from rag_agent.scenarios.catalogue import SCENARIOS
from rag_base.errors import UserError
from rag_eval.analysis.comparison import compare
from rag_eval.studies.headline import design, playing, replays, tables
from rag_eval.studies.headline.summary import write_summary

SMALL = design.Design(pairs=1, games=2, replayed=2, decisions=5, seed=1_000_000, max_steps=40)


def play(resources, folder):
    def silent(label):
        return nullcontext(lambda done, total: None)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(design, "ARMS", ("on", "off", "partial:0.5"))
        patch.setattr(design, "SCENARIOS", {it: SCENARIOS[it] for it in ("eat", "armor", "jewel")})
        patch.setattr(design, "EDITS", ["eat"])
        return playing.play_headline(SMALL, resources, folder, 1, silent, apart=False)


@pytest.fixture(scope="module")
def resources(small_guide):
    return Resources(small_guide)


@pytest.fixture(scope="module")
def study(resources, tmp_path_factory):
    return play(resources, tmp_path_factory.mktemp("headline")).parent


def test_it_plays_every_arm_and_scenario_and_full_games_for_three():
    runs = design.Design(1, 3, 1, 1, 0, 100).runs()
    trials = [job for name in design.PARTS[:3] for job in runs[name]]
    assert {job.knowledge.partition(":")[0] for job in trials if job.policy == "reader"} == {*ARMS}
    assert {job.policy for job in trials} == {"reader", "memorizer", "scripted", "oracle"}
    assert {job.scenario for job in trials} == {*SCENARIOS}
    assert Counter((job.arm, job.character) for job in runs["games"]) == {
        (arm, character): 3
        for arm in ("on", "off", "scripted")
        for character in ("val-dwa-law-fem", "@")
    }


@pytest.mark.parametrize("name", design.PARTS)
def test_a_table_gives_the_figures_of_its_run(study, name):
    assert compare(tables.read_games(study / "tables", name)) == compare(
        Run.open(study / name).results()
    )


def test_the_summary_needs_only_the_tables_which_hold_no_page_text(study, resources, tmp_path):
    copy = shutil.copytree(study / "tables", tmp_path / "tables")
    answer = write_summary(copy, tmp_path)
    assert "says nothing about the wiki" in answer[-1]
    assert "| partial:0.5 | 10 (2) |" in (tmp_path / "summary.md").read_text()
    assert len(list(tmp_path.glob("*.svg"))) == 3
    cells = " ".join(path.read_text() for path in copy.iterdir())
    index = resources.open_index()
    assert not any(it.text in cells for name in index.entities() for it in index.all_lines(name))


def test_a_study_taken_up_again_repeats_nothing(study, resources, monkeypatch):
    before = {path: path.read_bytes() for path in (study / "tables").iterdir()}
    monkeypatch.setattr("rag_agent.runner.run.play_job", None)
    monkeypatch.setattr(replays, "replay_decisions", None)
    play(resources, study)
    assert before == {path: path.read_bytes() for path in before}


def test_a_table_that_a_spreadsheet_has_changed_is_refused(study, tmp_path):
    copy = shutil.copytree(study / "tables", tmp_path / "tables")
    rows = list(csv.reader((copy / "games.csv").read_text().splitlines()))
    (copy / "games.csv").write_text("\n".join(map(";".join, rows)))
    with pytest.raises(UserError, match=r"games\.csv"):
        write_summary(copy, tmp_path)
