"""The estimate of the time left, and the version."""

import re
import tomllib
from pathlib import Path
from types import SimpleNamespace

import pytest

from rag_cli import runs, terminal
from rag_eval.studies.study import Study

ROOT = Path(__file__).parents[2]


@pytest.fixture
def minutes_left(monkeypatch, capsys):
    """Take steps of these durations, and give the estimate that is shown after each."""
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(terminal, "time", clock)
    monkeypatch.setattr(terminal, "LOG_SECONDS", 0)

    def play(bar, durations, total, earlier=0):
        with bar as advance:
            for done, seconds in enumerate([0, *durations], earlier):
                clock.now += seconds
                advance(done, total)
        lines = capsys.readouterr().err.splitlines()[1 : len(durations) + 1]
        return [(found := re.search(r"(\d+) min", it)) and int(found[1]) for it in lines]

    return play


def test_earlier_games_and_loading_are_no_ground_for_an_estimate(minutes_left):
    shown = minutes_left(terminal.progress("Playing"), [500] + [30] * 5, 1000, earlier=900)
    assert shown == [None] * 5 + [47]


def test_a_burst_of_quick_steps_is_no_ground_for_an_estimate(minutes_left):
    assert not any(minutes_left(terminal.progress("Playing"), [0.1] * 50, 1000))


def test_trials_are_not_expected_to_last_as_long_as_the_full_games_before_them(minutes_left):
    jobs = Study().jobs()
    durations = [0.1 if job.scenario else 15 for job in jobs]
    bar = runs.playing(SimpleNamespace(unplayed=list), jobs)
    shown = minutes_left(bar, durations, len(jobs))
    errors = [it - sum(durations[at + 1 :]) / 60 for at, it in enumerate(shown) if it]
    assert errors and max(map(abs, errors)) < 1.5


def test_the_command_and_the_citation_give_the_packages_version(cli):
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    done = cli("--version")
    assert (done.returncode, done.stdout) == (0, f"nethack-rag {version}\n")
    assert f"\nversion: {version}\n" in (ROOT / "CITATION.cff").read_text()
