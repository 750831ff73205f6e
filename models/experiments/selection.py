"""Feature selection, as steps for a pipeline."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import xlogy
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin


def information_gain(rows: Any, labels: ArrayLike) -> np.ndarray:
    """For each column, the bits that its sign (negative, zero or positive) tells about the class."""
    matrix: Any = sparse.csr_array(rows)
    classes = np.unique(np.asarray(labels), return_inverse=True)[1]
    member = np.eye(classes.max() + 1)[classes]
    totals = member.sum(axis=0)
    positive, negative = (matrix > 0).T @ member, (matrix < 0).T @ member
    left = sum(_entropy_times_count(counts) for counts in (positive, negative, totals - positive - negative))
    return (_entropy_times_count(totals) - left) / len(classes)


def _entropy_times_count(counts: np.ndarray) -> np.ndarray:
    size = counts.sum(axis=-1)
    return (xlogy(size, size) - xlogy(counts, counts).sum(axis=-1)) / np.log(2)


class Selector(SelectorMixin, BaseEstimator):
    """A step that keeps the columns which its subclass's `choose` names."""

    def choose(self, rows: Any, labels: np.ndarray) -> ArrayLike:
        raise NotImplementedError

    def fit(self, rows: Any, labels: ArrayLike) -> "Selector":
        self.n_features_in_ = rows.shape[1]
        self.kept_ = np.isin(np.arange(rows.shape[1]), self.choose(rows, np.asarray(labels)))
        return self

    def _get_support_mask(self) -> np.ndarray:  # pyright: ignore[reportIncompatibleMethodOverride]
        return self.kept_


class TopInformationGain(Selector):
    """Keeps the `count` most telling columns, or all if there are fewer."""

    def __init__(self, count: int = 100) -> None:
        self.count = count

    def choose(self, rows: Any, labels: np.ndarray) -> np.ndarray:
        return np.argsort(-information_gain(rows, labels), kind="stable")[: self.count]
