"""Figures of an out-of-fold result. One that is undefined on the given rows is NaN."""

import math

import numpy as np

from .counting import class_f1, confusions, rank_auc
from .runner import OutOfFold


def confusion(result: OutOfFold) -> np.ndarray:
    """Counts, with a row per true class and a column per predicted class, both in the order of `classes`."""
    truth, predicted = (np.searchsorted(result.classes, labels) for labels in (result.truth, result.predicted))
    return confusions(truth, predicted, len(result.classes))


def accuracy(result: OutOfFold) -> float:
    return float(np.mean(result.truth == result.predicted))


def macro_precision(result: OutOfFold) -> float:
    counts = confusion(result)
    return _mean_over_classes(counts, counts.diagonal() / counts.sum(axis=0).clip(min=1))


def macro_recall(result: OutOfFold) -> float:
    """Also called balanced accuracy."""
    counts = confusion(result)
    return _mean_over_classes(counts, counts.diagonal() / counts.sum(axis=1).clip(min=1))


def macro_f1(result: OutOfFold) -> float:
    counts = confusion(result)
    return _mean_over_classes(counts, class_f1(counts))


def kappa(result: OutOfFold) -> float:
    """Cohen's kappa."""
    shares = confusion(result) / len(result.truth)
    chance = float(shares.sum(axis=0) @ shares.sum(axis=1))
    return (float(shares.trace()) - chance) / (1 - chance) if chance < 1 else math.nan


def auc(result: OutOfFold) -> float:
    """The area under the ROC curve of the last class, which is the positive one of two."""
    return rank_auc(result.truth == result.classes[-1], result.scores[:, -1])


def correlation(result: OutOfFold) -> float:
    """Pearson's r between the true and the predicted numbers."""
    if not (np.ptp(result.truth) and np.ptp(result.predicted)):
        return math.nan
    return float(np.corrcoef(result.truth, result.predicted)[0, 1])


def _mean_over_classes(counts: np.ndarray, figures: np.ndarray) -> float:
    return float(figures[counts.sum(axis=0) + counts.sum(axis=1) > 0].mean())
