"""On cases whose answer is known, and by simulation."""

import numpy as np
import pytest
from scipy import stats

from rag_eval.stats import resampling
from rag_eval.stats.means import estimate
from rag_eval.stats.resampling import bootstrap, holm, interquartile_mean, permutation_p

median = np.median
SCORES = stats.lognorm(1.2)  # as skewed as those of the game
TRUTHS = {
    median: SCORES.median(),
    interquartile_mean: SCORES.expect(lb=SCORES.ppf(0.25), ub=SCORES.ppf(0.75), conditional=True),
}


def test_the_interquartile_mean_ignores_the_outer_quarters():
    assert bootstrap(interquartile_mean, range(8), [0, 1, 2, 3, 4, 5, 6, 1000]).mean == 3.5


def test_a_constant_gain_is_certain_when_the_samples_are_paired():
    theirs = [1, 50, 3, 900, 20, 7]
    gap = bootstrap(median, range(6), [value + 5 for value in theirs], theirs)
    assert (gap.low, gap.mean, gap.high) == (5, 5, 5)


def test_a_few_values_have_no_interval():
    assert bootstrap(median, range(3), [1, 2, 9]).low is None


@pytest.mark.parametrize("statistic", TRUTHS, ids=["median", "iqm"])
@pytest.mark.parametrize("n", [12, 60])
def test_intervals_cover_about_95_in_100(statistic, n, monkeypatch):
    monkeypatch.setattr(resampling, "RESAMPLES", 400)
    draws = SCORES.rvs((400, 2, n), random_state=1)
    alone = [bootstrap(statistic, range(n), ours) for ours, _ in draws]
    paired = [bootstrap(statistic, range(n), *pair) for pair in draws]
    assert 0.92 <= np.mean([it.low <= TRUTHS[statistic] <= it.high for it in alone]) <= 0.99
    assert 0.92 <= np.mean([it.low <= 0 <= it.high for it in paired]) <= 0.995


def test_a_permutation_test_counts_species_and_not_trials():
    assert permutation_p([1] * 12, range(12)) == 2 / 2**12
    assert permutation_p([1] * 12, "aaaabbbbcccc") == 2 / 2**3
    assert permutation_p([0, 0, 1], "abc") == 1


def test_holm_steps_down_and_never_falls():
    assert holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])


def test_equal_arms_are_rarely_called_different_and_unequal_ones_often(monkeypatch):
    monkeypatch.setattr(resampling, "PERMUTATIONS", 399)
    rng, species = np.random.default_rng(2), np.repeat(range(30), 4)

    def any_found(gain):
        # Each arm has its own luck with each species, which all the trials on it share.
        luck = rng.uniform(size=(4, 30))[:, species] + np.array([[0], [gain], [0], [0]])
        off, *arms = (rng.uniform(size=luck.shape) < luck).astype(float)
        return min(holm([permutation_p(arm - off, species) for arm in arms])) < 0.05

    assert np.mean([any_found(0) for _ in range(200)]) <= 0.07
    assert np.mean([any_found(0.4) for _ in range(30)]) >= 0.7


@pytest.mark.parametrize("kinds", [15, 60])
def test_a_mean_clustered_by_species_covers_where_one_by_trial_does_not(kinds):
    rng = np.random.default_rng(3)
    species = np.repeat(range(kinds), rng.integers(2, 12, kinds))
    luck = rng.beta(0.7, 0.3, (400, kinds))[:, species]
    draws = (rng.uniform(size=luck.shape) < luck).tolist()

    def coverage(clusters):
        found = [estimate(passes, clusters) for passes in draws]
        return np.mean([it.low <= 0.7 <= it.high for it in found])

    assert 0.92 <= coverage(species) <= 0.99
    assert coverage(range(len(species))) < 0.8


def test_copies_within_a_cluster_do_not_narrow_a_medians_interval():
    values = [float(it * it) for it in range(15)]
    alone = bootstrap(median, range(15), values)
    assert bootstrap(median, [*range(15)] * 4, values * 4) == alone


@pytest.mark.parametrize(("wins", "losses"), [(14, 6), (6, 14), (10, 10), (540, 460)])
def test_random_swaps_of_equal_gaps_give_the_sign_test(wins, losses):
    gaps = [0.1] * wins + [-0.1] * losses
    exact = stats.binomtest(wins, wins + losses).pvalue
    assert permutation_p(gaps, range(len(gaps))) == pytest.approx(exact, rel=0.25)
