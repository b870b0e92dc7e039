"""`play`, `ablate` and `report`, run as a user runs them."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from rag_agent import defaults
from rag_agent.arms.registry import ARMS
from rag_agent.episode.record import read_record
from rag_agent.runner.plan import plan_games
from rag_agent.runner.resources.policies import POLICIES
from rag_eval.studies.study import READY, load_study
from wiki_crawler.page_file import write_pages
from wiki_crawler.pages import Page, Section, Source, Table
from wiki_index.build import build_index

QUICK = ("--policy", "oracle", "--no-retrieval", "--max-steps", 60)
VALIDATION = ("--seed", 1_000_000)


def lines_of(done):
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_play_prints_the_promised_json_for_successive_seeds(cli):
    options = "--games", 2, "--character", "WIZ", "--json"
    games = lines_of(cli("play", *QUICK, *VALIDATION, *options, cold=True))
    assert [game["seed"] for game in games] == [1_000_000, 1_000_001]
    for game in games:
        assert {
            "score",
            "depth",
            "xp_level",
            "progression",
            "turns",
            "seconds",
            "cause",
        } < game.keys()
        assert (game["role"], game["ending"], game["steps"]) == ("Wizard", "step_limit", 60)
        assert (game["milestones"], game["milestone_turns"]) == ([], {})
        assert all(not line.passages for line in read_record(Path(game["record"])))


@pytest.fixture(scope="module")
def ablation(cli, small_guide, tmp_path_factory):
    out = tmp_path_factory.mktemp("ablation")
    scenarios = [f"--scenario={name}" for name in ("eat", "touch", "armor", "weapon")]
    options = (
        *scenarios,
        "--pairs",
        4,
        "--games",
        1,
        "--max-steps",
        150,
        "--index",
        small_guide,
        "--out",
        out,
    )
    done = cli("ablate", *VALIDATION, *options, "--workers", 2, "--json", forking=True)
    return out, options, lines_of(done)


def test_the_reader_does_better_with_retrieval_than_without(ablation):
    rows = {(row["metric"], row["arm"]): row for row in ablation[2]}
    on, off = rows["success", "on"], rows["success", "off"]
    assert on["n"] == off["n"] == 32
    assert on["difference"] == pytest.approx(on["mean"] - off["mean"])
    assert 0 < on["difference_low"] < on["difference"] < on["difference_high"]
    assert off["low"] < off["mean"] < off["high"]
    assert rows["progression", "on"]["n"] == rows["progression", "off"]["n"] == 1
    parts = (rows[metric, "on"]["mean"] for metric in ("depth_progression", "xp_progression"))
    assert max(parts) == rows["progression", "on"]["mean"]


def test_a_model_alone_means_lm_which_gains_by_reading_too(cli, small_guide):
    options = "--scenario=eat", "--pairs=3", "--games=0", "--workers=1", "--index", small_guide
    done = cli("ablate", *VALIDATION, "--model", defaults.MODEL, *options, "--json", forking=True)
    means = {row["arm"]: row["mean"] for row in lines_of(done) if row["metric"] == "success"}
    assert means["on"] > means["off"]
    [job] = plan_games(model="some/model")
    assert job.policy == load_study(None, {"model": "some/model"}).jobs()[0].policy == "lm"


def test_the_report_has_the_answer_its_plots_and_the_guides_label(cli, ablation):
    out, _, rows = ablation
    shutil.rmtree(out / "report")
    assert lines_of(cli("report", out, "--json")) == rows
    page = BeautifulSoup((out / "report" / "index.html").read_text(), "lxml")
    assert "reading helped" in page.select_one(".answer").text
    assert "says nothing about the wiki" in page.select_one(".caveat").text
    plots = [(out / "report" / image["src"]).read_text() for image in page.select("img")]
    assert all("<svg" in plot for plot in plots)
    assert [image["src"] for image in page.select("img")][:4] == [
        "success.svg",
        "twins.svg",
        "scenarios.svg",
        "progression.svg",
    ]
    assert "<svg" in (out / "report" / "pages-1.svg").read_text()
    replays = [link["href"].partition("#")[0] for link in page.select("summary a")]
    assert replays and all((out / "report" / link).is_file() for link in replays)
    assert len(page.select(".losses")) == 4


def test_a_damaged_record_costs_the_report_only_its_example(cli, ablation, tmp_path):
    shutil.copytree(ablation[0], tmp_path / "run")
    for record in (tmp_path / "run" / "games").glob("*.gz"):
        record.write_bytes(record.read_bytes()[:60] + b"\xff" * 99)
    assert lines_of(cli("report", tmp_path / "run", "--json")) == ablation[2]
    assert "missing or damaged" in (tmp_path / "run" / "report" / "index.html").read_text()


def test_ablate_plays_only_what_is_missing(cli, ablation):
    out, options, _ = ablation
    kept = out / "games" / "eat-on-1000000.json"
    written = kept.stat().st_mtime_ns
    (out / "games" / "eat-oracle-1000001.json").unlink()
    assert "Unfinished: 131 of 132" in cli("report", out).stdout
    done = cli("ablate", *VALIDATION, *options, forking=True)
    assert "131 of 132 games were already played" in done.stderr
    assert "Unfinished" not in done.stdout
    *lines, _ = done.stdout.splitlines()
    assert lines[0].startswith("On the scenarios, reading helped")
    assert len(lines) < 45 and max(map(len, lines)) <= 80
    assert "[needs 20 seeds]" in done.stdout
    assert f"Report: {out}/report/index.html" in done.stdout
    assert kept.stat().st_mtime_ns == written


@pytest.fixture(scope="module")
def hostile_index(tmp_path_factory):
    from rag_agent.spoilers.library import all_kinds

    folder = tmp_path_factory.mktemp("hostile")
    note = "<script>x</script> [bold] \x1b]0;title\x07"
    rows = tuple(
        (k.name, str(k.cost), str(k.protection), note) for k in all_kinds() if k.group == "armor"
    )
    table = Table(columns=("Name", "Cost", "AC", "Note"), rows=rows)
    page = Page(title="Armor", url="javascript:alert(1)", sections=(Section(tables=(table,)),))
    write_pages(folder / "pages.jsonl", Source(name="<b>Notes</b>", licence="none"), [page])
    build_index([folder / "pages.jsonl"], folder / "index")
    return folder / "index"


def test_the_live_view_shows_map_choice_and_passage_as_text(cli, hostile_index):
    options = "--scenario", "armor", "--index", hostile_index, "--watch", "--speed", 1000
    done = cli("play", *VALIDATION, *options, COLUMNS="240")
    assert "passed" in done.stdout
    for shown in (
        "Dlvl:1",
        ": wear an uncursed",
        "Behind this choice",
        "<script>x</script> [bold]",
    ):
        assert shown in done.stderr
    assert "\x1b]" not in done.stderr


def test_wiki_text_stays_text_in_the_report(cli, hostile_index, tmp_path):
    options = "--scenario", "armor", "--pairs", 2, "--games", 0, "--workers", 1, "--out", tmp_path
    done = cli("ablate", *VALIDATION, "--index", hostile_index, *options, forking=True)
    assert done.returncode == 0
    page = BeautifulSoup((tmp_path / "report" / "index.html").read_text(), "lxml")
    assert "<script>x</script>" in page.select_one("blockquote").text
    assert not page.select("script, cite a, cite b")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("play",), "No index at"),
        (("ablate", "--index", "nowhere"), "No index at nowhere"),
        (("play", *QUICK, "--index", "nowhere"), "No index at nowhere"),
        (("play", "--index", "one", "--index=two"), "play takes one --index"),
        (("play", "--character", "bard"), "Unknown character 'bard'"),
        (("play", "--policy", "orakel"), "Did you mean oracle"),
        (("play", "--scenario", "swim"), "Unknown scenario 'swim'"),
        (("play", "--knowledge", "most"), "Unknown knowledge arm"),
        (
            ("play", "--no-retrieval", "--model", "./no/such/model"),
            "Cannot load the language model",
        ),
        (("play", "--des", "nowhere.des"), "No des file"),
        (("play", "--retrieval", "--knowledge", "off"), "only one of"),
        (("play", "--seed", "-1"), "The seed is -1"),
        (("play", *QUICK, "--out", __file__), "in use for something else"),
        (("ablate", "nowhere.toml"), "No study file"),
        (("report", "nowhere"), "No run at nowhere"),
    ],
)
def test_a_mistake_exits_with_2_and_names_its_cause(cli, arguments, cause):
    done = cli(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
    assert "Traceback" not in done.stderr


def test_an_index_from_another_embedder_is_refused(cli, small_guide):
    done = cli("play", "--index", small_guide, "--embedder", "intfloat/e5-small-v2")
    assert done.returncode == 2
    assert "was built with the embedder" in done.stderr


def test_the_help_names_every_policy_arm_and_ready_study(cli):
    def words(command):
        return set(re.findall(r"[\w-]+", re.sub(r"-\n +", "-", cli(command, "--help").stdout)))

    assert {*POLICIES, *ARMS} <= words("play")
    assert {*POLICIES, *READY} <= words("ablate")


def test_help_loads_nothing_heavy():
    probe = "import sys, rag_cli.main; print({'torch', 'numpy', 'nle', 'faiss'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", probe], text=True).strip() == "set()"


def test_decisions_are_replayed_with_and_without_reading(cli, ablation, small_guide):
    out = ablation[0]
    rows = lines_of(cli("decisions", out, "--index", small_guide, "--of-arm", "Oracle", "--json"))
    share = {row["metric"]: row["mean"] for row in rows}
    assert share["agreement"] > share["agreement_off"]
    gain = share["flipped_better"] - share["flipped_worse"]
    assert share["agreement"] - share["agreement_off"] == pytest.approx(gain)
    flips = (out / "decisions" / "oracle-to-rules-on.jsonl").read_text().splitlines()
    assert len(flips) == round(share["flipped"] * rows[0]["n"])


def test_decisions_of_an_arm_that_was_not_played_are_refused(cli, ablation):
    done = cli("decisions", ablation[0], "--of-arm", "scriptd")
    assert done.returncode == 2
    assert "Did you mean scripted?" in done.stderr


def test_decisions_can_be_replayed_on_an_edited_page(cli, ablation, small_guide):
    options = "--index", small_guide, "--knowledge", "edited", "--games", 4, "--json"
    share = {
        row["metric"]: row["mean"] for row in lines_of(cli("decisions", ablation[0], *options))
    }
    assert share["flipped_worse"] > 0


def test_a_scenario_file_on_the_command_line_is_not_sought_beside_the_study(cli):
    done = cli("ablate", "controls", "--scenario", "moat.toml", "--dry-run")
    assert str(Path.cwd() / "moat.toml") in done.stderr
