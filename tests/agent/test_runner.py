import gzip
import json
import os
import signal
import subprocess
import sys
from multiprocessing import active_children
from pathlib import Path

import pytest

from rag_agent.episode.record import read_record
from rag_agent.episode.replay import replay
from rag_agent.game.characters import ROLES
from rag_agent.runner.plan import plan_games
from rag_agent.runner.resources import POLICIES, Resources
from rag_agent.runner.run import Run
from rag_agent.skills.repertoire import Repertoire
from wiki_crawler.errors import UserError


def jobs_for(**settings):
    usual = {"seed": 2_000_000, "policy": "oracle", "knowledge": "off", "max_steps": 600}
    return plan_games(**usual | settings)


def played(jobs, folder, workers=1):
    resources = Resources(folder / "no-index")
    return list(Run.create(jobs, resources, folder).play(jobs, resources, workers))


def contents(result):
    return gzip.decompress(Path(result.record).read_bytes())


def test_the_same_seed_gives_the_same_record_in_other_processes(tmp_path):
    jobs = jobs_for(games=3, character="@")
    here, there = played(jobs, tmp_path / "a"), played(jobs, tmp_path / "b", workers=2)
    assert [*map(contents, here)] == [*map(contents, there)]
    assert len({*map(contents, here)}) == 3


def test_a_long_game_does_not_depend_on_the_hash_seed(cli, tmp_path):
    arguments = "play --policy oracle --no-retrieval --seed 2000000 --games 2 --max-steps 3000"
    records, steps = [], []
    for hash_seed in "12":
        done = cli(*arguments.split(), "--out", tmp_path / hash_seed, PYTHONHASHSEED=hash_seed)
        assert done.returncode == 0, done.stderr
        results = Run.open(tmp_path / hash_seed).results()
        records.append([*map(contents, results)])
        steps += [result.steps for result in results]
    assert records[0] == records[1]
    assert max(steps) >= 2000


def test_every_turn_is_booked_to_a_verb(tmp_path):
    [result] = played(jobs_for(policy="random"), tmp_path)
    assert sum(result.turns_by_verb.values()) == result.turns - 1  # the clock starts at 1
    assert 0 < sum(result.wasted_by_verb.values()) < result.turns - 1
    assert all(result.turns_by_verb[verb] >= n for verb, n in result.wasted_by_verb.items())


def test_a_result_from_before_the_newer_fields_still_opens(tmp_path):
    played(jobs_for(max_steps=5), tmp_path)
    [path] = (tmp_path / "games").glob("*.json")
    stored = json.loads(path.read_text()) | {"depth": 10, "xp_level": 5}
    newer = "turns_by_verb", "wasted_by_verb", "footprint", "depth_progression", "xp_progression"
    for field in newer:
        del stored[field]
    path.write_text(json.dumps(stored))
    [old] = Run.open(tmp_path).results()
    assert (old.depth_progression, old.xp_progression) == pytest.approx((0.1256, 0.0291), abs=1e-4)
    assert old.turns_by_verb == {}


@pytest.mark.parametrize("role", ROLES)
@pytest.mark.parametrize("policy", ["oracle", "random"])
def test_every_role_plays_without_crashing_or_stalling(tmp_path, role, policy):
    [result] = played(jobs_for(character=role, policy=policy, max_steps=500), tmp_path)
    assert result.ending in ("step_limit", "died"), result.traceback
    assert result.turns > 1


def test_a_record_has_the_promised_fields_on_every_line_and_all_the_keys(tmp_path):
    [result] = played(jobs_for(), tmp_path)
    lines = [json.loads(line) for line in contents(result).splitlines()]
    for line in lines:
        assert {"turn", "options", "choice", "passages", "messages"} <= line.keys()
        assert line["choice"] in line["options"]
    assert sum(len(keys) for line in lines for keys in line["keys"]) == result.steps == 600
    assert ["start" in line for line in lines] == [True] + [False] * (len(lines) - 1)


@pytest.mark.parametrize("settings", [{"max_steps": 1500}, {"scenario": "armor"}])
def test_situations_are_regained_from_the_keys(tmp_path, settings):
    [result] = played(jobs_for(**settings), tmp_path)
    replayed = 0
    for decision, memory in replay(Path(result.record)):
        offered = {str(option) for option in Repertoire().offer(memory.situation())}
        assert set(decision.options) <= offered
        replayed += 1
    assert replayed == len(list(read_record(Path(result.record)))) > 1


def test_a_record_that_does_not_fit_the_game_is_refused(tmp_path):
    [result] = played(jobs_for(), tmp_path)
    other = tmp_path / "other.jsonl"
    other.write_bytes(contents(result).replace(b'"seed":2000000', b'"seed":2000001'))
    with pytest.raises(UserError, match="parts ways"):
        list(replay(other))


def test_a_fault_in_a_policy_is_one_crashed_game(tmp_path, monkeypatch):
    class Broken:
        def choose(self, situation, options, evidence):
            raise ValueError("no idea")

    oracle = POLICIES["oracle"]
    monkeypatch.setitem(
        POLICIES,
        "oracle",
        lambda job, loaded: Broken() if job.seed % 2 == 0 else oracle(job, loaded),
    )
    first, second = played(jobs_for(games=2, max_steps=20), tmp_path)
    assert (first.ending, first.cause) == ("crashed", "ValueError: no idea")
    assert "no idea" in first.traceback
    assert second.ending == "step_limit"


def test_no_game_is_lost_when_a_worker_is_killed(tmp_path):
    jobs, resources = jobs_for(games=6, max_steps=200), Resources(tmp_path)
    results = Run.create(jobs, resources, tmp_path).play(jobs, resources, workers=2)
    first = next(results)
    os.kill(active_children()[0].pid, signal.SIGKILL)
    everything = [first, *results]
    assert [result.seed for result in everything] == [job.seed for job in jobs]
    assert "crashed" not in {result.ending for result in everything}


def test_a_run_does_not_mix_with_another_and_can_be_moved(tmp_path):
    played(jobs_for(max_steps=10), tmp_path / "run")
    with pytest.raises(UserError, match="other settings"):
        played(jobs_for(max_steps=11), tmp_path / "run")
    (tmp_path / "run").rename(tmp_path / "moved")
    [result] = Run.open(tmp_path / "moved").results()
    assert result.steps == 10
    assert Path(result.record).is_file()


def test_two_commands_do_not_play_one_run(tmp_path):
    jobs, resources = jobs_for(games=2, max_steps=10), Resources(tmp_path)
    running = Run.create(jobs, resources, tmp_path).play(jobs, resources)
    next(running)
    with pytest.raises(UserError, match="another command"):
        played(jobs, tmp_path)
    assert len(list(running)) == 1


def test_a_game_that_ends_early_is_stored_while_an_earlier_one_goes_on(tmp_path):
    jobs = jobs_for(max_steps=3000) + jobs_for(seed=2_000_001, games=2, max_steps=5)
    resources, stored = Resources(tmp_path), []
    run = Run.create(jobs, resources, tmp_path)

    def note(done, total):
        stored.append([result.seed for result in run.results()])

    results = list(run.play(jobs, resources, workers=2, progress=note))
    assert [result.seed for result in results] == [2_000_000, 2_000_001, 2_000_002]
    assert [len(seeds) for seeds in stored[:4]] == [0, 1, 2, 3]


def script(tmp_path, body):
    """A user's program, whose top level also runs in each worker."""
    (tmp_path / "script.py").write_text(
        "import os\nfrom pathlib import Path\n"
        "from rag_agent.runner.plan import plan_games\n"
        "from rag_agent.runner.resources import POLICIES, Resources\n"
        "from rag_agent.runner.run import Run\n"
        "def main():\n"
        "    jobs = plan_games(seed=2_000_000, games=3, policy='scripted', knowledge='off',\n"
        "                      max_steps=5)\n"
        "    resources = Resources(Path())\n"
        "    run = Run.create(jobs, resources, Path('run'))\n"
        "    print(*(result.ending for result in run.play(jobs, resources, 2)))\n" + body
    )
    return subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True
    )


def test_a_game_that_kills_its_process_is_crashed_and_is_tried_again_next_time(tmp_path):
    fatal = (
        "class Fatal:\n    def choose(self, *_): os._exit(1)\n"
        "usual = POLICIES['scripted']\n"
        "POLICIES['scripted'] = lambda job, r: Fatal() if job.seed % 2 else usual(job, r)\n"
    )
    guard = "if __name__ == '__main__': main()"
    assert script(tmp_path, fatal + guard).stdout.split() == ["step_limit", "crashed", "step_limit"]
    assert script(tmp_path, guard).stdout.split() == ["step_limit"] * 3


def test_workers_that_cannot_start_are_an_error_and_no_result(tmp_path):
    assert "A worker died before its game began" in script(tmp_path, "main()").stderr
    assert Run.open(tmp_path / "run").results() == []


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_command_leaves_no_worker_and_goes_on_later(cli, tmp_path, stop):
    arguments = "play --policy oracle --no-retrieval --seed 2000000 --games 12 --max-steps 150"
    arguments = [*arguments.split(), "--workers", "2", "--json", "--out", tmp_path]
    command = Path(sys.executable).with_name("nethack-rag")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([command, *arguments], start_new_session=True, **pipes) as driver:
        driver.stdout.readline()
        # A terminal sends Ctrl+C to the workers too, and `kill` reaches the driver alone.
        (os.killpg if stop == signal.SIGINT else os.kill)(driver.pid, stop)
        _, errors = driver.communicate(timeout=60)  # a worker that lived on would hold the pipes
    assert "Traceback" not in errors
    again = cli(*arguments)
    assert "games were already played" in again.stderr
    assert len(again.stdout.splitlines()) == 12
    assert not list((tmp_path / "games").glob(".*"))
