"""Figures of an out-of-fold result. One that is undefined on the given rows is NaN.

They are counted directly, since a bootstrap calls them thousands of times and scikit-learn's input checks would
take most of that time. The tests hold them equal to scikit-learn's.
"""

import math

import numpy as np
from scipy.stats import rankdata

from .runner import OutOfFold


def confusion(result: OutOfFold) -> np.ndarray:
    """Counts, with a row per true class and a column per predicted class, both in the order of `classes`."""
    size = len(result.classes)
    cells = np.searchsorted(result.classes, result.truth) * size + np.searchsorted(result.classes, result.predicted)
    return np.bincount(cells, minlength=size * size).reshape(size, size)


def accuracy(result: OutOfFold) -> float:
    return float(np.mean(result.truth == result.predicted))


def macro_precision(result: OutOfFold) -> float:
    counts = confusion(result)
    return _mean_over_classes(counts, counts.sum(axis=0))


def macro_recall(result: OutOfFold) -> float:
    """Also called balanced accuracy."""
    counts = confusion(result)
    return _mean_over_classes(counts, counts.sum(axis=1))


def macro_f1(result: OutOfFold) -> float:
    counts = confusion(result)
    return _mean_over_classes(counts, (counts.sum(axis=0) + counts.sum(axis=1)) / 2)


def kappa(result: OutOfFold) -> float:
    """Cohen's kappa."""
    shares = confusion(result) / len(result.truth)
    chance = float(shares.sum(axis=0) @ shares.sum(axis=1))
    return (float(shares.trace()) - chance) / (1 - chance) if chance < 1 else math.nan


def auc(result: OutOfFold) -> float:
    """The area under the ROC curve of the last class, which is the positive one of two."""
    return rank_auc(result.truth == result.classes[-1], result.scores[:, -1])


def rank_auc(positive: np.ndarray, scores: np.ndarray) -> float:
    """The chance that a positive row outscores a negative one, with ties counted as half."""
    hits = int(positive.sum())
    pairs = hits * (len(positive) - hits)
    return float(rankdata(scores)[positive].sum() - hits * (hits + 1) / 2) / pairs if pairs else math.nan


def correlation(result: OutOfFold) -> float:
    """Pearson's r between the true and the predicted numbers."""
    if not (np.ptp(result.truth) and np.ptp(result.predicted)):
        return math.nan
    return float(np.corrcoef(result.truth, result.predicted)[0, 1])


def _mean_over_classes(counts: np.ndarray, totals: np.ndarray) -> float:
    present = counts.sum(axis=0) + counts.sum(axis=1) > 0
    ratios = np.divide(counts.diagonal(), totals, out=np.zeros(len(counts)), where=totals > 0)
    return float(ratios[present].mean())
