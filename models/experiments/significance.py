"""How far a figure can be trusted: bootstrap intervals and the permutation test."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.parallel import delayed

from .folds import Fold
from .results import Interval, Progress, no_progress
from .runner import Metric, OutOfFold, cross_validate, run_all


def resamples(groups: ArrayLike, rounds: int, seed: int = 0) -> Iterator[np.ndarray]:
    """Row numbers of whole groups drawn with replacement, since the rows of one game are not independent."""
    group_of_row = np.unique(np.asarray(groups), return_inverse=True)[1]
    # The same draws as `random.Random(seed).choices`, so that a plain script can check an interval.
    count, rng = int(group_of_row.max()) + 1, np.random.RandomState([seed])
    for _ in range(rounds):
        times_drawn = np.bincount((rng.random_sample(count) * count).astype(int), minlength=count)
        yield np.repeat(np.arange(len(group_of_row)), times_drawn[group_of_row])


def percentile_interval(value: float, draws: ArrayLike) -> Interval:
    """Draws on which the figure is undefined are left out."""
    figures = np.asarray(draws, dtype=float)
    figures = figures[np.isfinite(figures)]
    low, high = np.percentile(figures, [2.5, 97.5], method="nearest") if len(figures) else (math.nan, math.nan)
    return Interval(float(value), float(low), float(high))


def bootstrap(
    statistic: Callable[[np.ndarray], float], groups: ArrayLike, rounds: int = 1000, seed: int = 0
) -> Interval:
    """`statistic` takes row numbers. For a paired gain, return the difference of two models on those rows."""
    value = statistic(np.arange(len(np.asarray(groups))))
    return percentile_interval(value, [statistic(rows) for rows in resamples(groups, rounds, seed)])


def with_interval(metric: Metric, result: OutOfFold, groups: ArrayLike | None = None, rounds: int = 1000) -> Interval:
    """Without `groups`, each row is its own."""
    groups = np.arange(len(result.truth)) if groups is None else groups
    return bootstrap(lambda rows: metric(result.take(rows)), groups, rounds)


class PermutationTest(NamedTuple):
    observed: float
    shuffled: np.ndarray
    """The metric under each shuffle of the labels."""

    @property
    def p(self) -> float:
        """The chance of a figure this high if the labels had nothing to do with the rows. It is never 0."""
        if math.isnan(self.observed):
            return math.nan
        return (1 + int(np.sum(self.shuffled >= self.observed))) / (1 + len(self.shuffled))


def permutation_test(
    estimator: Any,
    rows: Any,
    labels: ArrayLike,
    folds: Sequence[Fold],
    metric: Metric,
    rounds: int = 200,
    *,
    seed: int = 0,
    jobs: int = 1,
    progress: Progress = no_progress,
) -> PermutationTest:
    """Repeats the whole cross-validation with the labels shuffled. The result does not depend on `jobs`."""
    truth, rng = np.asarray(labels), np.random.default_rng(seed)

    def measure(labels: np.ndarray) -> float:
        return metric(cross_validate(estimator, rows, labels, folds))

    tasks = (delayed(measure)(rng.permutation(truth) if round_ else truth) for round_ in range(rounds + 1))
    observed, *shuffled = run_all(tasks, rounds + 1, jobs, progress)
    return PermutationTest(observed, np.array(shuffled))
