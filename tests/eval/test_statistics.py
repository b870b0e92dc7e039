import numpy as np
import pytest
from scipy import stats

from benchmarks.figures import slope
from rag_agent.scenarios.catalogue import SCENARIOS
from rag_base.errors import UserError
from rag_eval.stats.means import Estimate, estimate, proportion, ratio
from rag_eval.stats.resampling import permutation_p


def test_independent_values_get_students_interval():
    values = [3.0, 9.0, 4.0, 12.0, 7.0]
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    found = estimate(values, range(5))
    assert (found.mean, found.low, found.high) == pytest.approx((7, expected.low, expected.high))


def test_repeating_a_species_adds_no_certainty():
    once = estimate([1, 0, 1, 1], "abcd", counted=True)
    again = estimate([1, 0, 1, 1] * 25, "abcd" * 25, counted=True)
    assert (again.low, again.high) == pytest.approx((once.low, once.high))


@pytest.mark.parametrize("function", [estimate, permutation_p])
@pytest.mark.parametrize(("values", "clusters"), [([], []), ([1.0, 2.0], ["newt"])])
def test_values_without_their_clusters_are_refused(function, values, clusters):
    with pytest.raises(UserError, match="a cluster for each"):
        function(values, clusters)


def test_one_game_has_no_interval():
    assert estimate([5.0], [0]) == Estimate(5.0, None, None)


def test_twenty_passes_do_not_prove_perfection():
    found = estimate([1] * 20, range(20), (0, 1), counted=True)
    assert 0.8 < found.low < 0.87  # the exact binomial bound is 0.83
    assert found.high == 1


@pytest.mark.parametrize(("species", "rate"), [(6, 0.5), (20, 0.9), (60, 0.7)])
def test_the_interval_covers_the_truth_when_trials_share_a_species(species, rate):
    random, covered = np.random.default_rng(0), []
    for _ in range(1000):
        trials = random.integers(1, 5, species)
        passes = np.repeat(random.random(species) < rate, trials).astype(float)
        found = estimate(passes, np.repeat(np.arange(species), trials).tolist(), (0, 1), True)
        covered.append(found.low <= rate <= found.high)
    assert np.mean(covered) >= 0.93


@pytest.mark.parametrize("rate", [0.5, 0.7, 0.85])
@pytest.mark.parametrize("names", [("touch",), tuple(SCENARIOS)])
@pytest.mark.parametrize("pairs", [16, 50])
def test_the_interval_covers_the_truth_on_the_scenarios_own_uneven_subjects(names, pairs, rate):
    seeds = range(1_000_000, 1_000_000 + 2 * pairs)
    subjects = [SCENARIOS[name](seed).kind for name in names for seed in seeds]
    kinds, members = np.unique(subjects, return_inverse=True)
    outcomes = np.random.default_rng(0).random((500, len(kinds))) < rate
    found = [estimate(row[members].astype(float), subjects, (0, 1), True) for row in outcomes]
    assert np.mean([each.low <= rate <= each.high for each in found]) >= 0.93


def test_a_proportion_of_none_still_has_a_width():
    found = proportion(0, 500)
    assert (found.mean, found.low, found.high) == pytest.approx((0, 0, 0.00762), abs=1e-5)


def test_a_ratios_interval_covers_the_truth_when_games_differ_in_length():
    random, covered = np.random.default_rng(0), []
    for _ in range(500):
        turns = random.uniform(100, 5000, 60)
        found = ratio(turns * random.uniform(0, 0.6, 60), turns)
        covered.append(found.low <= 0.3 <= found.high)
    assert 0.92 <= np.mean(covered) <= 0.98


def test_a_slope_and_its_interval():
    found = slope([0, 1, 2, 3], [0, 2, 1, 3])  # a standard error of 0.424, and t of 4.303
    assert (found.mean, found.low, found.high) == pytest.approx((0.8, -1.025, 2.625), abs=1e-3)
    assert slope([1, 2, 3], [90, 90, 90]) == Estimate(0, 0, 0)
