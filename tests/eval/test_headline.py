"""The headline study, in small."""

import csv
import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import pytest

from rag_agent.arms.registry import ARMS
from rag_agent.runner.job import Job
from rag_agent.runner.one_game import lost_game
from rag_agent.runner.resources import Resources
from rag_agent.runner.resources.policies import POLICIES
from rag_agent.runner.run import Run
from rag_agent.scenarios.catalogue import SCENARIOS
from rag_base.errors import Unfinished, UserError
from rag_base.settings import read_settings
from rag_eval.analysis.comparison import compare
from rag_eval.report.exports import figure_fields
from rag_eval.studies.headline import playing, tables
from rag_eval.studies.headline.ratios import ratio_table
from rag_eval.studies.headline.summary import write_summary
from wiki_index.build import build_index

SMALL = playing.Design(pairs=1, games=2, replayed=2, decisions=5, seed=1_000_000, max_steps=40)


def play(resources, folder):
    def silent(label):
        return nullcontext(lambda done, total: None)

    def narrowed(path, kind, changes):
        few = {"baselines": ["eat", "armor"], "edited-page": ["eat"]}.get(path.stem)
        return read_settings(path, kind, {"scenarios": few} | changes)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(playing, "ARMS", ("on", "off", "partial:0.5"))
        patch.setattr(playing, "SCENARIOS", ("eat", "armor", "jewel"))
        patch.setattr(playing, "read_settings", narrowed)
        playing.play_headline(SMALL, resources, folder, 1, silent, apart=False)
    return folder


@pytest.fixture(scope="module")
def study(resources, tmp_path_factory):
    return play(resources, tmp_path_factory.mktemp("headline"))


def test_it_plays_every_arm_and_scenario_and_full_games_for_the_main_ones():
    runs = {name: it.jobs() for name, it in playing.Design(1, 3, 1, 1, 0, 100).studies().items()}
    trials = [job for name in tables.PARTS[:3] for job in runs[name]]
    played = {job.knowledge.partition(":")[0] for job in trials if job.policy == "reader"}
    assert played == {*ARMS} - {"without"}
    assert {job.policy for job in trials} == POLICIES.keys() - {"lm", "random"}
    assert {job.scenario for job in trials} == {*SCENARIOS}
    assert Counter((job.arm, job.character) for job in runs["games"]) == {
        (arm, character): 3
        for arm in ("on", "off", "shuffled", "rules", "parser", "memorizer", "scripted")
        for character in ("val-dwa-law-fem", "@")
    }


@pytest.mark.parametrize("name", tables.PARTS + tables.SIMPLER)
def test_a_table_gives_the_figures_of_its_run(study, name):
    stored, played = tables.read_games(study / "tables", name), Run.open(study / name).results()
    assert list(figure_fields(compare(stored))) == list(figure_fields(compare(played))) != []


def test_the_summary_needs_only_the_tables_which_hold_no_page_text(study, resources, tmp_path):
    copy = shutil.copytree(study / "tables", tmp_path / "tables")
    answer = write_summary(copy, tmp_path)
    assert "says nothing about the wiki" in answer[-1]
    assert "| partial:0.5 | 10 (2) |" in (tmp_path / "summary.md").read_text()
    assert len(list(tmp_path.glob("*.svg"))) == 3
    cells = " ".join(path.read_text() for path in copy.iterdir())
    index = resources.open_index()
    assert not any(it.text in cells for name in index.entities() for it in index.all_lines(name))


def test_on_is_given_as_a_multiple_of_each_other_arm():
    def games(arm, factor):
        played = (lost_game(Job(seed=seed, arm=arm, stratum="val")) for seed in range(21))
        return [
            it.model_copy(update={"score": factor * (1 + it.seed), "progression": factor / 10})
            for it in played
        ]

    on, off, dead = ratio_table([*games("on", 6), *games("off", 2), *games("dead", 0)]).rows[:3]
    assert on[3].startswith("66 [") and off[3].startswith("22 [")
    assert [it.split()[0] for it in off[4:]] == ["3.00", "3.00"] and on[4:] == dead[4:] == ("", "")


def test_keywords_embeddings_and_two_words_are_baselines(study, tmp_path):
    methods = {(it.arm, it.retrieval.method) for it in Run.open(study / "methods").results()}
    assert methods == {("on keywords", "keywords"), ("on dense", "dense")}
    # The field guide calls the second corpse poisonous or acidic.
    assert [it.success for it in Run.open(study / "two-words").results()] == [True, True]
    write_summary(study / "tables", tmp_path)
    summary = (tmp_path / "summary.md").read_text()
    assert "| on keywords | both | 4 (3) |" in summary
    assert "| two-words | refrain | 1 (1) | 100% [needs 10 kinds] | 100% | +0 [" in summary


def test_a_study_taken_up_again_repeats_nothing(study, resources, monkeypatch):
    before = {path: path.read_bytes() for path in (study / "tables").iterdir()}
    monkeypatch.setattr("rag_agent.runner.run.play_job", None)
    monkeypatch.setattr(playing, "replay_decisions", None)
    play(resources, study)
    assert before == {path: path.read_bytes() for path in before}


def test_a_decision_replay_refuses_an_index_that_was_rebuilt_meanwhile(
    study, small_guide, tmp_path, monkeypatch
):
    resources = Resources(shutil.copytree(small_guide, tmp_path / "index"))
    resources.open_index()
    (note := tmp_path / "newt.md").write_text("A newt is more dangerous than it looks.")
    build_index([note], tmp_path / "index", resources.open_index().embedder)
    run = shutil.copytree(study / "games", tmp_path / "run", ignore=shutil.ignore_patterns("dec*"))
    # A thread is given new resources just as a process is, and starts sooner.
    monkeypatch.setattr(playing, "ProcessPoolExecutor", lambda *_: ThreadPoolExecutor())
    with pytest.raises(Unfinished, match="Changed since the replay started: index"):
        list(playing._replays(SMALL, Run.open(run), playing.replay_jobs()[:1], resources, 2))
    assert not list(run.glob("decisions/*"))


def test_a_table_that_a_spreadsheet_has_changed_is_refused(study, tmp_path):
    copy = shutil.copytree(study / "tables", tmp_path / "tables")
    rows = list(csv.reader((copy / "games.csv").read_text().splitlines()))
    (copy / "games.csv").write_text("\n".join(map(";".join, rows)))
    with pytest.raises(UserError, match=r"games\.csv"):
        write_summary(copy, tmp_path)


@pytest.mark.parametrize("name", ["summary.md", "survival.svg", "tables/games.csv"])
def test_a_users_own_file_is_refused_before_any_game(resources, tmp_path, name):
    (own := tmp_path / name).parent.mkdir(exist_ok=True)
    own.write_text("mine")
    with pytest.raises(UserError, match=name.partition("/")[0]):
        play(resources, tmp_path)
    assert [it for it in tmp_path.rglob("*") if it.is_file()] == [own]
    assert own.read_text() == "mine"


def test_a_summary_replaces_an_earlier_one_and_not_a_users_own(study, tmp_path):
    (tmp_path / "summary.md").write_text("# The headline study\n\nearlier")
    write_summary(study / "tables", tmp_path)
    assert "## Deaths" in (tmp_path / "summary.md").read_text()
    (tmp_path / "summary.md").write_text("mine")
    with pytest.raises(UserError, match="your own file"):
        write_summary(study / "tables", tmp_path)
    assert (tmp_path / "summary.md").read_text() == "mine"
