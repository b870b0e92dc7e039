"""By resampling: mean and typical games, how often an arm beats the baseline, and if by chance."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

from rag_agent.runner.job import GameResult
from rag_eval.analysis.comparison import SUCCESS, Cluster, Sample, samples
from rag_eval.stats import resampling
from rag_eval.stats.means import Estimate, estimate

METRICS = (SUCCESS, "progression", "score")


@dataclass(frozen=True, slots=True)
class Contrast:
    """A pass or a failure has no useful median, and an arm with no baseline has no differences."""

    arm: str
    metric: str
    bootstrap: Estimate | None = None  # the mean
    bootstrap_difference: Estimate | None = None
    median: Estimate | None = None
    median_difference: Estimate | None = None
    iqm: Estimate | None = None
    iqm_difference: Estimate | None = None
    improvement: Estimate | None = None  # the chance of beating the baseline on a seed
    p: float | None = None
    p_holm: float | None = None  # among the arms that share the metric

    def fields(self) -> dict[str, object]:
        """For the command line's JSON."""
        found: dict[str, object] = {}
        for field in fields(self):
            value, name = getattr(self, field.name), field.name
            if isinstance(value, Estimate):
                found |= {name: value.mean, f"{name}_low": value.low, f"{name}_high": value.high}
            elif isinstance(value, float):
                found[name] = value
        return found


def contrasts(results: Sequence[GameResult]) -> list[Contrast]:
    found = [_contrast(sample) for sample in samples(results) if sample.metric in METRICS]
    for metric in METRICS:
        ps = {at: it.p for at, it in enumerate(found) if it.metric == metric and it.p is not None}
        for at, adjusted in zip(ps, resampling.holm(list(ps.values())), strict=True):
            found[at] = replace(found[at], p_holm=adjusted)
    return found


def _contrast(sample: Sample) -> Contrast:
    def typical(
        values: Sequence[float], minus: Sequence[float] | None, clusters: Sequence[Cluster]
    ) -> list[Estimate | None]:
        return [
            None if sample.metric == SUCCESS else resampling.bootstrap(it, values, minus, clusters)
            for it in (resampling.median, resampling.interquartile_mean)
        ]

    mean = resampling.bootstrap_mean(sample.values, sample.clusters)
    median, iqm = typical(sample.values, None, sample.clusters)
    contrast = Contrast(sample.arm, sample.metric, mean, median=median, iqm=iqm)
    if sample.arm == sample.baseline or not sample.pairs:
        return contrast
    ours, theirs, clusters = zip(*sample.pairs, strict=True)
    wins = [(one > other) + (one == other) / 2 for one, other, _ in sample.pairs]
    median, iqm = typical(ours, theirs, clusters)
    return replace(
        contrast,
        bootstrap_difference=resampling.bootstrap_mean(*sample.gaps()),
        median_difference=median,
        iqm_difference=iqm,
        improvement=estimate(wins, clusters, (0, 1), counted=True),
        p=resampling.permutation_p(*sample.gaps()),
    )
