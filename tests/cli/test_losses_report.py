"""`report` on a run of `play`, whose results are altered to hold what a short game cannot."""

import json
from xml.etree import ElementTree

import pytest
from bs4 import BeautifulSoup

from rag_agent.runner.plan import plan_games
from rag_agent.runner.resources import Resources
from rag_agent.runner.run import Run

HOSTILE = "<i>$\\x$</i> [b] --> \x1b]0;x\x07"


@pytest.fixture
def report(cli, tmp_path):
    def run(*changes, without=()):
        jobs = plan_games(
            seed=1_000_000, games=len(changes), policy="random", knowledge="off", max_steps=60
        )
        resources = Resources(tmp_path)
        list(Run.create(jobs, resources, tmp_path).play(jobs, resources))
        for path, change in zip(sorted(tmp_path.glob("games/*.json")), changes, strict=True):
            stored = json.loads(path.read_text()) | change
            path.write_text(json.dumps({key: stored[key] for key in stored.keys() - without}))
        done = cli("report", tmp_path, COLUMNS="200")
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout, BeautifulSoup((tmp_path / "report" / "index.html").read_text(), "lxml")

    return run


def test_deaths_faults_and_waste_are_ranked_and_stay_text(report, tmp_path):
    printed, page = report(
        {"ending": "died", "cause": f"killed by a {HOSTILE}", "milestone_turns": {"minetown": 9}},
        {"ending": "died", "cause": "killed by a gnome lord, while praying", "depth": 9},
        {"ending": "died", "cause": "killed by a gnome lord"},
        {"ending": "stalled", "turns_by_verb": {"dither": 900}, "wasted_by_verb": {"dither": 800}},
    )
    kinds, deaths, helpless, others, waste = (
        [[cell.text for cell in row.select("td")] for row in table.select("tbody tr")]
        for table in page.select(".losses table")[:5]
    )
    assert deaths[0] == ["gnome lord", "2", "50.0% [needs 20 seeds]", "1", "1", "1000001 1000002"]
    assert [row[0] for row in kinds] == ["helpless", "monsters", "other deaths"]
    start, town, _ = (" ".join(it.text.split()) for it in page.select(".funnel .stage"))
    assert "helpless 1 monsters 1 stalled 1 helpless: gnome lord 1 (seeds 1000001)" in start
    assert town.startswith("Minetown 25.0% [needs 20 seeds] 1 of 4, at a median turn of 9.")
    assert HOSTILE[:19] in town
    assert (helpless[0][0], others[0][-1], waste[1][0]) == ("praying", "1000003", "dither")
    for shown in ("gnome lord", "praying", "stalled: ", "dither", HOSTILE[:19]):
        assert shown in printed
    assert "\x1b" not in printed
    assert deaths[1][0].startswith(HOSTILE[:19])
    plot = (tmp_path / "report" / page.select_one(".losses img")["src"]).read_text()
    assert ElementTree.fromstring(plot).tag.endswith("svg")
    assert "gnome lord" in plot


def test_a_run_that_counted_neither_turns_nor_milestones_is_still_reported(report):
    newer = {"turns_by_verb", "wasted_by_verb", "depth_progression", "milestone_turns"}
    printed, page = report({}, without=newer | {"final_depth", "final_xp_level"})
    assert "median\ngreatest\ndepth" in page.select_one(".losses").text
    assert "not recorded" in page.select_one(".funnel").text
    assert "%" not in page.select_one(".funnel").text
    assert "depth_progression" in page.text
    assert "Wasted" not in printed
    assert "no count of their turns" in page.select_one(".losses").text
