import numpy as np
import pytest

from rag_agent.runner.one_game import lost_game
from rag_base.errors import UserError
from rag_eval.stats.means import detectable, estimate
from rag_eval.studies.forecast import forecast
from rag_eval.studies.study import Study

SEED = 1_000_000


@pytest.mark.parametrize("sizes", [[1] * 10, [1] * 60, [1, 2, 3, 6] * 8])
def test_the_detectable_effect_is_found_about_four_times_in_five(sizes):
    effect, random = detectable(0.2, sizes), np.random.default_rng(0)
    clusters = np.repeat(range(len(sizes)), sizes)
    draws = random.normal(effect, 0.2, (600, len(sizes)))
    found = [estimate(draw[clusters].tolist(), clusters.tolist()).low > 0 for draw in draws]
    assert 0.74 < np.mean(found) < 0.88


def test_more_trials_on_the_same_species_detect_nothing_smaller():
    def effect(pairs):
        jobs = Study(scenarios="eat", pairs=pairs, games=0, seed=SEED).jobs()
        return forecast(jobs, 2)["detectable_success"]

    assert effect(1) is None
    assert effect(6) > effect(100) == pytest.approx(effect(1000), rel=0.05)


def test_an_earlier_run_gives_the_time_and_the_spread():
    def study(games):
        return Study(pairs=0, games=games, references=[], seed=SEED).jobs()

    like = [
        lost_game(job).model_copy(
            update={"seconds": 60.0, "progression": 0.02 * (job.seed % 2) * (job.arm == "on")}
        )
        for job in study(100)
    ]
    expected = forecast(study(400), 4, like)
    assert (expected["games"], expected["trials"], expected["arms"]) == (800, 0, 2)
    assert expected["seconds"] == pytest.approx(800 * 60 / 4, rel=0.01)
    assert expected["detectable_progression"] == pytest.approx(2.8 * 0.01 / 20, rel=0.02)
    assert "detectable_success" not in expected
    with pytest.raises(UserError, match="does not compare"):
        forecast(study(1), 1, like[100:])
