"""The real command is disturbed, given again, and compared with one that was left alone."""

import gzip
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

SEEDS = range(2_000_000, 2_000_006)
PLAY = f"play --policy faulty:Policy --no-retrieval --seed {SEEDS[0]} --games {len(SEEDS)}"

# Plays by the rules. In mid-game, it does what a file named after its seed says.
FAULTY = """
import ctypes, os, resource, time
from pathlib import Path
from rag_agent.game.session import Game
from rag_agent.game.setup import Setup
from rag_agent.observation.dialogue import Command
from rag_agent.policies.rules.policy import RulesPolicy
from rag_base.errors import UserError

def hang():
    ctypes.PyDLL(None).sleep(100)  # in C, holding the GIL

def panic():
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    wizard = Game(Setup(2_000_000, "val-hum", "", (Command(":"),)))
    wizard.perform(Command("#panic\\r", (("panic", "y"),)))

def refuse():
    raise UserError("The key has expired. Renew it.")

def dawdle():
    print("Thinking")
    os.write(2, b"Warning: from C, as on the Rogue level")
    time.sleep(0.7)

class Policy:
    def __init__(self, seed):
        self.seed, self.decisions = seed, 0
        self.rules = RulesPolicy()

    def choose(self, *asked):
        self.decisions += 1
        fault = Path(f"{self.seed}.fault")
        if 5 <= self.decisions < 10 and fault.exists():
            with open(f"{self.seed}.pids", "a") as pids:
                print(os.getpid(), file=pids)
            globals()[fault.read_text()]()
        return self.rules.choose(*asked)
"""


class Study:
    def __init__(self, folder):
        self.folder = folder
        (folder / "faulty.py").write_text(FAULTY)
        (folder / "temp").mkdir()

    def start(self, workers, faults=(), **environment):
        for fault in self.folder.glob("*.fault"):
            fault.unlink()
        for game, fault in dict(faults).items():
            (self.folder / f"{SEEDS[game]}.fault").write_text(fault)
        options = f"--max-steps 150 --workers {workers} --json --out run"
        return subprocess.Popen(
            [Path(sys.executable).with_name("nethack-rag"), *PLAY.split(), *options.split()],
            cwd=self.folder,
            env=os.environ | {"TMPDIR": str(self.folder / "temp")} | environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
            # A shell's background job ignores Ctrl+C, and so would this.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def finish(self, driver):
        """Whatever the command started holds its pipes, so an orphan would time this out."""
        try:
            output, errors = driver.communicate(timeout=60)
        except subprocess.TimeoutExpired:
            os.killpg(driver.pid, signal.SIGKILL)
            raise
        assert "Traceback" not in errors
        assert not list((self.folder / "temp").iterdir())
        return [json.loads(line) for line in output.splitlines()], errors

    def victims(self, game):
        """The processes that have met this game's fault, once there is one."""
        for _ in range(1200):
            with suppress(FileNotFoundError):
                if pids := (self.folder / f"{SEEDS[game]}.pids").read_text().split():
                    return sorted({*map(int, pids)})
            time.sleep(0.05)
        pytest.fail("the game never reached its fault")

    def outcome(self, results):
        """With the text of every record, and the name of every file."""
        for result in results:
            del result["seconds"], result["footprint"]
            result["record"] = gzip.decompress(Path(result["record"]).read_bytes())
        return results, {path.name for path in (self.folder / "run" / "games").iterdir()}

    def completed(self):
        results, errors = self.finish(self.start(workers=1))
        return self.outcome(results), errors


@pytest.fixture
def study(tmp_path):
    return Study(tmp_path)


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    (results, files), _ = Study(tmp_path_factory.mktemp("undisturbed")).completed()
    assert [result["seed"] for result in results] == [*SEEDS]
    return results, files


def test_a_killed_crashed_or_hung_worker_costs_only_its_own_game(study, undisturbed):
    faults = {0: "hang", 1: "hang", 2: "panic", 3: "dawdle"}
    driver = study.start(3, faults, NETHACK_RAG_HANG_SECONDS="3")
    [killed] = study.victims(1)
    (study.folder / f"{SEEDS[1]}.fault").unlink()
    os.kill(killed, signal.SIGKILL)
    (hung, retried, aborted, slow, *others), errors = study.finish(driver)

    assert driver.returncode == 3
    assert hung["ending"] == aborted["ending"] == "crashed"
    assert hung["cause"] == "the game's process hung: no step in 3 s"
    assert aborted["cause"] == "the game's process died: Aborted"
    assert "in hang" in hung["traceback"] and "in panic" in aborted["traceback"]
    assert [len(study.victims(game)) for game in (0, 2, 3)] == [2, 2, 1]
    assert "Thinking" in errors and "Warning" not in errors
    assert study.outcome([retried, slow, *others])[0] == [undisturbed[0][n] for n in (1, 3, 4, 5)]

    outcome, errors = study.completed()
    assert "4 of 6 games were already played" in errors
    assert outcome == undisturbed


@pytest.mark.parametrize("stop", ["Ctrl+C", "kill -9"])
def test_a_stopped_command_leaves_nothing_behind_and_goes_on_later(study, undisturbed, stop):
    driver = study.start(2, {2: "hang", 3: "hang"})
    study.victims(2), study.victims(3)
    assert list((study.folder / "temp").glob("*/nle*"))
    if stop == "Ctrl+C":
        os.killpg(driver.pid, signal.SIGINT)  # as a terminal does
    else:
        driver.kill()
    _, errors = study.finish(driver)
    if stop == "Ctrl+C":
        assert driver.returncode == 130
        assert errors.count("Stopped after 2 of 6 games. Give the same command again") == 1

    outcome, errors = study.completed()
    assert "2 of 6 games were already played" in errors
    assert outcome == undisturbed


def test_a_mistake_that_shows_in_a_worker_reaches_the_user(study):
    driver = study.start(2, {0: "refuse"})
    _, errors = study.finish(driver)
    assert driver.returncode == 2
    assert "Error: The key has expired. Renew it." in errors
