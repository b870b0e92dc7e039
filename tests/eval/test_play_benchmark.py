import subprocess
import sys
from itertools import count
from types import SimpleNamespace

import pytest

from benchmarks import play_tables
from benchmarks.__main__ import BENCHMARKS, run
from rag_agent.episode import episode
from rag_agent.episode.endings import Ending
from rag_agent.runner.job import Footprint, Job
from rag_agent.runner.one_game import lost_game, play_job
from rag_agent.runner.resources import Resources
from rag_agent.runner.run import Run
from rag_base.errors import UserError


def game(seed, arm="oracle", **fields):
    return lost_game(Job(seed=seed, arm=arm)).model_copy(update=fields)


@pytest.fixture
def benchmark(capsys):
    def output(*arguments):
        with pytest.raises(SystemExit, match="0"):
            run([str(it) for it in arguments])
        return capsys.readouterr().out

    return output


@pytest.mark.parametrize("name", BENCHMARKS)
def test_every_benchmark_has_its_help(benchmark, name):
    assert f"Usage: python -m benchmarks {name} " in benchmark(name, "--help")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("play nowhere --part sped", "Did you mean speed"),
        ("retrieval nowhere", "No dump at"),
        ("crawl --scales 1", "two sizes"),
        ("runer", "Did you mean runner"),
    ],
)
def test_a_mistake_names_its_cause(arguments, cause):
    with pytest.raises(UserError, match=cause):
        run(arguments.split())


def test_the_parts_run_alone_and_share_their_games(benchmark, tmp_path):
    sizes = "--seed 1000000 --games 1 --robustness-games 2 --speed-games 2 --max-steps 30"
    command = "play", tmp_path, *sizes.split(), "--workers", 1
    first = benchmark(*command, "--part", "Robustness")
    assert "| 2 | 0 | 0 | 0.0% [0.0, 65.8] |" in first
    assert "Strength" not in first
    before = Run.open(tmp_path / "random").results()

    whole = benchmark(*command)
    assert first in whole
    assert whole.count("Median score") == 2
    assert "Steps a second" in whole
    assert "| Minetown | 0.0% [0.0, 79.3], 0 of 1 |" in whole
    after = Run.open(tmp_path / "random").results()
    assert [result for result in after if result.arm == "oracle"] == before
    sizes = [result.footprint for result in Run.open(tmp_path / "speed").results()]
    assert [size.games for size in sizes] == [1, 2]
    assert 20 < sizes[-1].resident_mb <= sizes[-1].peak_mb < 500


def test_a_worker_with_no_index_loads_neither_torch_nor_faiss():
    probe = "import sys, rag_agent.runner.workers; print({'torch', 'faiss'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", probe], text=True).strip() == "set()"


def test_strength_is_oracle_minus_scripted_on_each_seed():
    games = [game(seed, depth=10, score=1000 * seed + 5) for seed in range(5)]
    games += [game(seed, "scripted", xp_level=5, score=1000 * seed) for seed in range(5)]
    table = play_tables.strength({"@": games}, 100)
    assert "depth alone | 12.6% [all alike] | 0.0% [all alike] | +12.6 [" in table
    assert "experience alone | 0.0% [all alike] | 2.9% [all alike] | -2.9 [" in table
    assert "Median score | 2005 [5, 4005] | 2000 [0, 4000] | +5 [all alike] |" in table


def test_milestones_hunger_and_pace_are_given_for_each_policy():
    def timed(games, *laps):
        return Footprint(games=games, resident_mb=1, peak_mb=1, lap_seconds=laps)

    died = {"ending": Ending.DIED, "milestone_turns": {"wish": 9}}
    games = [
        game(0, **died, cause="died of starvation", footprint=timed(1, 9, 9)),
        game(1, **died, cause="killed by a newt", footprint=timed(2, 1, 4)),
        game(2, ending=Ending.STALLED, milestone_turns={"castle": 5, "wish": 9, "castle_wish": 9}),
        game(0, "scripted"),
    ]
    table = play_tables.milestones({"@": games})
    for row in (
        "Any wish | 100.0% [43.9, 100.0], 3 of 3 | not recorded",
        "A wish at the Castle | 33.3% [6.1, 79.2], 1 of 3 | not recorded",
        "Deaths from hunger | 50.0% [9.5, 90.5], 1 of 2 | no deaths",
        "Stalled | 33.3%",
        "first 2,000 | 2000 [no interval], n = 1",
        "last 2,000 | 500 [no interval], n = 1",
    ):
        assert row in table


def test_faults_are_counted_by_role():
    table = play_tables.robustness(
        [
            game(0, role="Priestess", ending=Ending.STALLED),
            game(1, role="Priest", ending=Ending.DIED),
            game(2, role="Cavewoman", ending=Ending.DIED),
            game(3),
        ]
    )
    for row in ("4 | 1 | 1 | 50.0%", "priest | 2 | 1", "caveman | 1 | 0", "unknown | 1 | 1"):
        assert f"| {row} " in table


def test_a_leak_shows_even_in_a_run_that_was_taken_up_again():
    sizes = [Footprint(games=n, resident_mb=90 + 2 * n, peak_mb=95 + 2 * n) for n in range(1, 8)]
    table = play_tables.speed(
        [game(at, steps=900, seconds=0.5, footprint=size) for at, size in enumerate(sizes * 2)]
    )
    for cells in ("| 14 | 1800 [", "| 14 | 109 |", "| 8 | +2.00 ["):
        assert cells in table


@pytest.mark.parametrize(("steps", "laps"), [(19, None), (45, (1, 7))])
def test_a_games_first_and_last_whole_laps_are_timed(monkeypatch, tmp_path, steps, laps):
    clock = SimpleNamespace(perf_counter=(n**2 for n in count()).__next__)
    monkeypatch.setattr(episode, "time", clock)
    monkeypatch.setattr(episode, "LAP_STEPS", 10)
    job = Job(seed=1_000_000, policy="scripted", knowledge="off", max_steps=steps)
    assert play_job(job, Resources(tmp_path), tmp_path / "game.jsonl").footprint.lap_seconds == laps
