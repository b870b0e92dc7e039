"""Games under BALROG's rules."""

import json
import math
import re

from rag_agent.runner import one_game
from rag_agent.runner.job import GameResult
from rag_agent.runner.plan import plan_games
from rag_agent.runner.resources import Resources
from rag_eval.analysis.wording import under_balrog
from rag_eval.studies.study import load_study


def test_play_reports_progression_with_its_standard_error(cli, tmp_path):
    done = cli(
        "play", "--protocol", "BALROG", "--policy", "random", "--no-retrieval", "--seed", 1_000_000,
        "--json", "--out", tmp_path / "run",
    )  # fmt: skip
    games = [json.loads(line) for line in done.stdout.splitlines()]
    assert [game["protocol"] for game in games] == ["balrog"] * 5
    assert len({game["role"] for game in games}) > 1
    assert re.search(r"progression [\d.]+% ± [\d.]+ \(standard error\), n = 5", done.stderr)
    known = [GameResult(**games[0] | {"progression": it}) for it in (0.1, 0.1, 0.3, 0.3)]
    assert "20.00% ± 5.00 (standard error), n = 4" in under_balrog(known)[0]


def test_only_the_clock_stalls_a_game(monkeypatch, tmp_path):
    limits, watch = [], one_game.StallWatch
    monkeypatch.setattr(one_game, "StallWatch", lambda *turns: limits.append(turns) or watch(1))
    for protocol in ("balrog", None):
        [job] = plan_games(seed=1_000_000, policy="random", knowledge="off", protocol=protocol)
        one_game.play_job(job, Resources(tmp_path), tmp_path / "game.jsonl")
    assert limits == [(math.inf,), ()]


def test_a_study_under_the_protocol_is_five_whole_games_an_arm():
    jobs = load_study(None, {"protocol": "balrog"}).jobs()
    assert {(it.character, it.max_steps, it.scenario, it.protocol) for it in jobs} == {
        ("@", 100_000, None, "balrog")
    }
    assert len(jobs) == 5 * len({job.arm for job in jobs})
