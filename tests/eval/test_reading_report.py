"""The report's check of what the games read."""

from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from rag_agent.episode.record import read_record, write_record
from rag_agent.facts.catalogue import USE
from rag_agent.facts.fact import Query
from rag_agent.facts.facts import Facts
from rag_agent.facts.knowledge import NoKnowledge
from rag_agent.facts.readers.reader import Reader
from rag_agent.runner.check import asked_about, has_page
from rag_agent.runner.plan import plan_games
from rag_agent.runner.resources import Resources
from rag_agent.runner.run import Run
from rag_eval.analysis.comparison import compare
from rag_eval.report import reading
from rag_eval.report.page import write_report
from wiki_index.index import WikiIndex

MARKUP = "<img src=x> Damage: 99"


@pytest.fixture(scope="module")
def run(small_guide, tmp_path_factory):
    """Two short games, in whose records a long sword's damage is altered to be wrong."""
    jobs = plan_games(seed=1_000_000, games=2, policy="parser", max_steps=30)
    resources = Resources(small_guide)
    run = Run.create(jobs, resources, tmp_path_factory.mktemp("run"))
    for game in list(run.play(jobs, resources)):
        decisions = list(read_record(Path(game.record)))
        for answers in (it.new_facts for it in decisions):
            for at, it in enumerate(answers):
                if (it.name, it.fact) == ("long sword", "damage"):
                    passage = it.passages[0].model_copy(update={"text": MARKUP, "cited": True})
                    answers[at] = it.model_copy(update={"value": 99.0, "passages": [passage]})
        write_record(Path(game.record), decisions)
    return run


def changed(run, **fields):
    return [game.model_copy(update=fields) for game in run.results()]


def test_the_report_shows_the_counts_the_wrong_answers_and_the_missing_pages(run):
    page = write_report(run, run.results(), compare(run.results())).read_text()
    section = BeautifulSoup(page, "lxml").select_one(".reading")
    cells = [[cell.text for cell in row.select("td")] for row in section.select("tbody tr")]
    assert next(row for row in cells if row[0] == "damage")[2] == "1"  # once, in two games
    [wrong] = section.select(".misread")
    assert "long sword, damage: read 99, but the game has 4.5" in wrong.text
    assert MARKUP in wrong.text
    assert ["food ration", "2", "food"] in cells


def test_an_unidentified_item_counts_under_its_class(small_guide):
    met = [Query(name, USE) for name in ("bubbly potion", "scroll labeled FOO", "ring mail")]
    assert asked_about(Facts(NoKnowledge(), Reader()), met) == ["potion", "scroll"]
    assert not has_page(WikiIndex.open(small_guide), "potion")


def test_arms_that_alter_pages_are_not_checked(run):
    assert not reading.arm_readings(changed(run, arm="shuffled", knowledge="shuffled"))


def test_a_record_is_read_only_if_it_adds_a_thing_and_fits_the_budget(run, monkeypatch):
    opened, games = [], run.results()
    monkeypatch.setattr(reading, "read_answers", lambda path: opened.append(path) or ())
    reading.arm_readings(games * 50)
    assert 1 <= len(opened) <= 2
    opened.clear()
    monkeypatch.setattr(reading, "RECORD_BYTES", 10)
    reading.arm_readings(games)
    assert len(opened) == 1  # the first always is


def test_older_results_and_records_and_lost_records_do_no_harm(run, tmp_path):
    [older] = reading.arm_readings(changed(run, asked_about=[], no_page=[]))
    assert (older.met["long sword"], len(older.wrong)) == (2, 1)
    [first] = (Path(__file__).parents[1] / "formats/1/run/games").glob("*.gz")
    (tmp_path / "cut.jsonl.gz").write_bytes(first.read_bytes()[:99])
    for record in (first, tmp_path / "cut.jsonl.gz", tmp_path / "lost.jsonl.gz"):
        assert not reading.arm_readings(changed(run, record=str(record)))
