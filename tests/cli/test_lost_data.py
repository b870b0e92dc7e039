"""A crash is never passed over, and a user's files are never replaced nor their paths shared."""

import json

import pytest
from bs4 import BeautifulSoup

from rag_agent.runner.plan import plan_games
from rag_agent.runner.resources import Resources
from rag_agent.runner.run import Run
from rag_base.errors import UserError
from rag_cli.runs import start_run
from rag_eval.analysis.decision_summary import replay_decisions
from rag_eval.analysis.usage import Price, save_usage
from rag_eval.report.page import write_report

BROKEN = """
class Policy:
    def choose(self, *asked):
        raise ValueError("no idea")
"""
BREAKS_LATER = """
from rag_agent.policies.policy import Choice

class Policy:
    began = False

    def choose(self, situation, options, evidence):
        if self.began:
            raise ValueError(__file__)
        self.began = True
        return Choice(0, [0.0] * len(options))
"""
STUDY = """
policy = "broken:Policy"
arms = "off"
references = []
scenarios = "eat"
pairs = 1
games = 0
seed = 1_000_000
"""


@pytest.fixture
def home(tmp_path, monkeypatch):
    (tmp_path / "broken.py").write_text(BROKEN)
    (tmp_path / "study.toml").write_text(STUDY)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_play_prints_a_crashed_trial_as_crashed_and_fails(cli, home):
    command = "play --policy broken:Policy --no-retrieval --scenario eat --seed 1000000 --out run"
    done = cli(*command.split(), forking=True)
    assert done.stdout == "Seed 1000000, eat: crashed (ValueError: no idea).\n"
    assert done.returncode == 3
    assert done.stderr.endswith(f"run:\nnethack-rag {command}\n")


def test_a_ttyrec_that_cannot_be_made_does_not_hide_the_crash(cli, home):
    command = "play --policy broken:Policy --no-retrieval --seed 1000000 --ttyrec --out run"
    done = cli(*command.split(), forking=True)
    assert (done.returncode, "1 of 1 games crashed" in done.stderr) == (3, True)
    assert "crashed before its first move" in done.stderr


def test_ablate_reports_its_crashes_and_then_fails(cli, home):
    done = cli("ablate", "study.toml", "--workers", 1, "--out", "run", forking=True)
    assert "Games that crashed, counted with what they had reached: 2." in done.stdout
    assert (done.returncode, "2 of 2 games crashed" in done.stderr) == (3, True)
    page = BeautifulSoup((home / "run/report/games.html").read_text(), "lxml")
    assert [row.select("td")[4].text.strip() for row in page.select("tbody tr")] == ["crashed"] * 2


def test_a_report_holds_no_path_of_the_machine(cli, home):
    (home / "broken.py").write_text(BREAKS_LATER)
    done = cli("ablate", "study.toml", "--games", 2, "--workers", 1, "--out", "run", forking=True)
    assert f"ValueError: {home}" in done.stderr

    def change(name, **fields):
        path = home / "run" / name
        path.write_text(json.dumps(json.loads(path.read_text()) | fields))

    folder = str(home / "my-model")
    change("run.json", model=f"hub/model, {folder}", embedder=folder, index="f" * 16)
    change("games/game-off-1000000.json", retrieval={"embedder": folder})
    change("games/game-off-1000001.json", traceback=None, fault="server_down")
    assert str(home) in cli("report", "run", COLUMNS="500").stdout
    for command in (["report", "run"], ["replay", "run"]):
        assert cli(*command).returncode == 0
        files = [it for it in (home / "run/report").rglob("*") if it.is_file()]
        assert [it.name for it in files if str(home.parent) in it.read_text()] == []
    for name in ("index.html", "games.html", "games.csv", "replays/game-off-1000000.html"):
        assert "ValueError" in (home / "run/report" / name).read_text()
    assert "my-model#" in (home / "run/report/index.html").read_text()


@pytest.fixture
def run(tmp_path):
    jobs = plan_games(policy="random", knowledge="off")
    return Run.create(jobs, Resources(tmp_path), tmp_path)


@pytest.mark.parametrize("name", ["index.html", "games.html", "results.csv"])
def test_a_report_does_not_replace_a_users_own_file(run, name):
    (own := run.folder / "report" / name).parent.mkdir()
    own.write_text("mine")
    with pytest.raises(UserError, match=f"{name} may be your own"):
        write_report(run, [], [])
    assert own.read_text() == "mine"
    own.unlink()
    assert write_report(run, [], []) == write_report(run, [], [])  # its own it does replace


def test_a_decision_replay_does_not_replace_a_users_own_file(tmp_path):
    (own := tmp_path / "flips.jsonl").write_text('{"mine": 1}')
    [job] = plan_games(policy="random", knowledge="off")
    with pytest.raises(UserError, match="Move it away"):
        replay_decisions([], job, Resources(tmp_path), own)
    assert own.read_text() == '{"mine": 1}'


def test_usage_does_not_replace_a_users_own_file(run):
    (run.folder / "usage.json").write_text("{}")
    with pytest.raises(UserError, match="Move it away"):
        save_usage(run.folder, Price(1, 1))
    assert (run.folder / "usage.json").read_text() == "{}"


def test_a_stored_command_leaves_out_a_servers_address(tmp_path, monkeypatch):
    typed = ["play", "--server", "https://host/secret", "--server=host/secret", "--task", "a b"]
    monkeypatch.setattr("sys.argv", ["/somewhere/nethack-rag", *typed])
    start_run(plan_games(policy="random", knowledge="off"), Resources(tmp_path), tmp_path)
    stored = "nethack-rag play --server URL --server=URL --task 'a b'"
    assert Run.open(tmp_path).manifest.commands == [stored]
