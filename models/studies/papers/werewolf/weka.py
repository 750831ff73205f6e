"""The methods that the paper took from Weka and that scikit-learn lacks."""

import heapq
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from ....experiments.folds import grouped_folds
from ....experiments.metrics import macro_f1
from ....experiments.runner import cross_validate
from ....experiments.selection import Selector

_STALE_EXPANSIONS = 5
_INNER_FOLDS = 3


class VotedPerceptron(ClassifierMixin, BaseEstimator):
    """Freund and Schapire's, for two classes: each perceptron votes with the number of rows that it survived."""

    def fit(self, rows: np.ndarray, labels: np.ndarray) -> Self:
        self.classes_ = np.unique(labels)
        signed = _with_bias(rows) * np.where(labels == self.classes_[1], 1, -1)[:, None]
        perceptrons, votes = [np.zeros(signed.shape[1])], [0]
        for row in np.random.default_rng(0).permutation(signed):
            if row @ perceptrons[-1] <= 0:
                perceptrons.append(perceptrons[-1] + row)
                votes.append(0)
            votes[-1] += 1
        self.perceptrons_, self.votes_ = np.array(perceptrons), np.array(votes) / len(signed)
        return self

    def decision_function(self, rows: np.ndarray) -> np.ndarray:
        return np.sign(_with_bias(rows) @ self.perceptrons_.T) @ self.votes_

    def predict(self, rows: np.ndarray) -> np.ndarray:
        return self.classes_[(self.decision_function(rows) > 0).astype(int)]


def _with_bias(rows: np.ndarray) -> np.ndarray:
    return np.column_stack([rows, np.ones(len(rows))])


class CorrelationSubset(Selector):
    """Hall's CFS: a best-first search for columns that correlate with the class and little with each other."""

    def choose(self, rows: Any, labels: np.ndarray) -> list[int]:
        with np.errstate(invalid="ignore", divide="ignore"):
            related = np.nan_to_num(np.abs(np.corrcoef(np.column_stack([rows, labels]), rowvar=False)))
        np.fill_diagonal(related, 1)

        def cost(subset: tuple[int, ...]) -> float:
            return -related[subset, -1].sum() / np.sqrt(related[np.ix_(subset, subset)].sum())

        best: tuple[float, tuple[int, ...]] = (0.0, (0,))
        frontier: list[tuple[float, tuple[int, ...]]] = [(0.0, ())]
        seen: set[tuple[int, ...]] = {()}
        stale = 0
        while frontier and stale < _STALE_EXPANSIONS:
            subset = heapq.heappop(frontier)[1]
            stale += 1
            for grown in sorted({tuple(sorted({*subset, column})) for column in range(rows.shape[1])} - seen):
                seen.add(grown)
                heapq.heappush(frontier, candidate := (cost(grown), grown))
                if candidate[0] < best[0]:
                    best, stale = candidate, 0
        return list(best[1])


class OneAtATime(Selector):
    """The paper's manual selection: each column in turn is dropped if `estimator`'s F1 is no worse without it."""

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def choose(self, rows: Any, labels: np.ndarray) -> list[int]:
        kept = list(range(rows.shape[1]))
        # Resampled rows repeat, and a row's copies must stay on one side of a fold.
        original = np.unique(rows, axis=0, return_inverse=True)[1]
        if not original.any():
            return kept
        folds = grouped_folds(original, _INNER_FOLDS)
        best = macro_f1(cross_validate(self.estimator, rows, labels, folds))
        for column in range(rows.shape[1]):
            others = [other for other in kept if other != column]
            if others and (f1 := macro_f1(cross_validate(self.estimator, rows[:, others], labels, folds))) >= best:
                kept, best = others, f1
        return kept
