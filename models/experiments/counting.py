"""F1 and AUC, for every figure that the product gives.

They are counted directly, since a bootstrap calls them thousands of times and scikit-learn's input checks would
take most of that time. The tests hold them equal to scikit-learn's.
"""

import math

import numpy as np


def confusions(truth: np.ndarray, predicted: np.ndarray, classes: int) -> np.ndarray:
    """True classes by predicted ones, both numbered from 0. Rows of `truth` give a stack of tables."""
    stack = truth.shape[:-1]
    cells = (np.arange(math.prod(stack)).reshape(*stack, 1) * classes + truth) * classes + predicted
    return np.bincount(cells.ravel(), minlength=math.prod(stack) * classes**2).reshape(*stack, classes, classes)


def class_f1(confusion: np.ndarray) -> np.ndarray:
    """A class that is neither true nor predicted scores 0."""
    return 2 * np.einsum("...aa->...a", confusion) / (confusion.sum(axis=-1) + confusion.sum(axis=-2)).clip(min=1e-12)


def rank_auc(positive: np.ndarray, scores: np.ndarray) -> float:
    """The chance that a positive row outscores a negative one, with ties counted as half. NaN without both."""
    hits, misses = scores[positive], np.sort(scores[~positive])
    beaten = np.searchsorted(misses, hits, "left") + np.searchsorted(misses, hits, "right")
    return float(beaten.sum()) / (2 * len(hits) * len(misses)) if len(hits) and len(misses) else math.nan
