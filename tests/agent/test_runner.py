import gzip
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from benchmarks import runner
from rag_agent.episode.record import read_record
from rag_agent.episode.replay import replay
from rag_agent.game.characters import ROLES
from rag_agent.runner.plan import plan_games
from rag_agent.runner.resources import Resources
from rag_agent.runner.resources.policies import POLICIES
from rag_agent.runner.run import Run
from rag_agent.skills.catalogue import SkillSet
from rag_base.errors import UserError


def jobs_for(**settings):
    usual = {"seed": 2_000_000, "policy": "oracle", "knowledge": "off", "max_steps": 600}
    return plan_games(**usual | settings)


def played(jobs, folder, workers=1):
    resources = Resources(folder / "no-index")
    return list(Run.create(jobs, resources, folder).play(jobs, resources, workers))


def contents(result):
    return gzip.decompress(Path(result.record).read_bytes())


def test_results_are_the_same_for_any_number_of_workers_and_stored_as_they_end(tmp_path):
    jobs = jobs_for(max_steps=1500) + jobs_for(seed=2_000_001, games=3, max_steps=99, character="@")
    here, resources, stored = played(jobs, tmp_path / "a"), Resources(tmp_path), []
    run = Run.create(jobs, resources, tmp_path / "b")

    def note(done, total):
        stored.append((done, len(run.results())))

    there = list(run.play(jobs, resources, workers=2, progress=note))
    assert stored == [(n, n) for n in range(5)]
    for one, other in zip(here, there, strict=True):
        varying = {"seconds", "footprint", "record"}
        assert one.model_dump(exclude=varying) == other.model_dump(exclude=varying)
        assert contents(one) == contents(other)
    assert len({*map(contents, here)}) == 4


def test_a_long_game_does_not_depend_on_the_hash_seed(cli, tmp_path):
    arguments = "play --policy oracle --no-retrieval --seed 2000000 --games 2 --max-steps 3000"

    def results(hash_seed):
        done = cli(*arguments.split(), "--out", tmp_path / hash_seed, PYTHONHASHSEED=hash_seed)
        assert done.returncode == 0, done.stderr
        return Run.open(tmp_path / hash_seed).results()

    with ThreadPoolExecutor() as at_once:
        one, other = at_once.map(results, "12")
    assert [*map(contents, one)] == [*map(contents, other)]
    assert max(result.steps for result in one) >= 2000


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
        offered = {str(option) for option in SkillSet().offer(memory.situation())}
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

    def broken_on_even_seeds(job, models):
        return oracle.chooses_with(job, models) if job.seed % 2 else Broken()

    monkeypatch.setitem(POLICIES, "oracle", oracle._replace(chooses_with=broken_on_even_seeds))
    first, second = played(jobs_for(games=2, max_steps=20), tmp_path)
    assert (first.ending, first.cause) == ("crashed", "ValueError: no idea")
    assert "no idea" in first.traceback
    assert second.ending == "step_limit"


def test_a_run_does_not_mix_with_another_and_can_be_moved(tmp_path):
    played(jobs_for(max_steps=10), tmp_path / "run")
    with pytest.raises(UserError, match=r"differs in: max_steps \(was 10\)\."):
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


def test_workers_that_cannot_start_are_an_error_and_no_result(tmp_path):
    (tmp_path / "unguarded.py").write_text(
        "import sys\n"
        "if __name__ != '__main__': sys.exit(1)  # as it would, only sooner\n"
        "from pathlib import Path\n"
        "from rag_agent.runner.plan import plan_games\n"
        "from rag_agent.runner.resources import Resources\n"
        "from rag_agent.runner.run import Run\n"
        "jobs = plan_games(seed=2_000_000, policy='scripted', knowledge='off')\n"
        "resources = Resources(Path())\n"
        "list(Run.create(jobs, resources, Path('run')).play(jobs, resources, apart=True))\n"
    )
    done = subprocess.run([sys.executable, "unguarded.py"], cwd=tmp_path, capture_output=True)
    assert b"A worker died before its game began" in done.stderr
    assert Run.open(tmp_path / "run").results() == []


@pytest.mark.parametrize("typed", ["0", "-1", "soon", "1.5", "9" * 30])
def test_a_senseless_limit_on_hangs_is_refused(tmp_path, monkeypatch, typed):
    monkeypatch.setenv("NETHACK_RAG_HANG_SECONDS", typed)
    with pytest.raises(UserError, match="whole number of seconds"):
        played(jobs_for(), tmp_path)


def test_the_benchmark_tells_the_start_of_a_run_from_its_play(tmp_path, monkeypatch):
    def seconds(jobs, workers, folder):
        play = 0 if jobs[0].max_steps == 1 else len(jobs)
        return 2 + 1.01 * play / workers if workers else play

    monkeypatch.setattr(runner, "_time", seconds)
    sizes = {"games": 100, "max_steps": 50, "trials": 10, "repeats": 1}
    table = runner.benchmark(tmp_path, seed=2_000_000, progress=lambda *_: None, **sizes)
    table = table.replace(" [no interval]", "")
    assert "1.8 times) | 1.96 | 1.72 |\n| the same gain, less the start | 2.00 | 2.00 |" in table
    assert "5%) | 3.0% | 21.0% |\n| the same cost, less the start | 1.0% | 1.0% |" in table
