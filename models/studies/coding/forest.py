"""The paper's random forests, as scikit-learn estimators over a sparse matrix of token counts.

They follow R's randomForest, which the paper used: a node becomes a leaf if none of the tokens drawn can split it.
scikit-learn's forest keeps drawing, and is too slow for a permutation test.
"""

import math
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from .forest_kernel import Examples, Nodes, Sparse, Workspace, grow
from .trees import Trees, answers

# Higher counts of one token in one message are not told apart.
_MAX_COUNT = 30
_REGRESSION_LEAF = 5


class _Forest(BaseEstimator):
    """A token that occurs fewer than `min_count` times in the training rows is dropped."""

    def __init__(self, trees: int = 500, min_count: int = 5, seed: int = 0) -> None:
        self.trees = trees
        self.min_count = min_count
        self.seed = seed

    def _grow(self, counts: Any, channel: np.ndarray, amount: np.ndarray, classes: int) -> Self:
        rows, width = counts.shape
        tokens = np.flatnonzero(np.bincount(counts.indices, counts.data, width) >= max(self.min_count, 1))
        highest = np.zeros(width, np.int64)
        np.maximum.at(highest, counts.indices, counts.data.astype(np.int64))
        first_question = np.zeros(width + 1, np.int64)
        first_question[tokens + 1] = highest[tokens].clip(max=_MAX_COUNT)
        first_question = first_question.cumsum()

        by_row = answers(first_question, counts.indptr, counts.indices, counts.data)
        data = Examples(by_row, _transposed(by_row, first_question[-1]), first_question, channel, amount)
        work = Workspace(
            *np.zeros((3, rows), np.int64),
            tokens=tokens,
            tally=np.zeros((first_question[-1] + 1, (classes or 1) + 1)),
            waiting=np.zeros((rows + 1, 3), np.int64),
            gains=np.zeros(width),
            random=np.random.SeedSequence(self.seed).generate_state(1, np.uint64),
        )
        tries = min(len(tokens), max(1, math.isqrt(len(tokens)) if classes else len(tokens) // 3))
        # Zeroed pages cost no memory until a tree reaches them.
        room = 2 * rows * self.trees
        nodes = Nodes(np.zeros(room, np.int32), np.zeros(room, np.int32), np.zeros(room))
        roots = [0]
        for _ in range(self.trees):
            roots.append(grow(data, work, nodes, roots[-1], tries, 1 if classes else _REGRESSION_LEAF, not classes))

        used = Nodes(*(column[: roots[-1]] for column in nodes))
        self.trees_ = Trees(first_question, np.array(roots[:-1]), used, classes)
        self.feature_importances_ = work.gains / (work.gains.sum() or 1)
        return self

    def _votes(self, counts: Any) -> np.ndarray:
        return self.trees_.predict(counts.indptr, counts.indices, counts.data)


class ForestClassifier(ClassifierMixin, _Forest):
    def fit(self, counts: Any, labels: ArrayLike) -> Self:
        self.classes_, channel = np.unique(np.asarray(labels), return_inverse=True)
        return self._grow(counts, channel, np.ones(len(channel)), len(self.classes_))

    def predict_proba(self, counts: Any) -> np.ndarray:
        return self._votes(counts)

    def predict(self, counts: Any) -> np.ndarray:
        return self.classes_[self._votes(counts).argmax(axis=1)]


class ForestRegressor(RegressorMixin, _Forest):
    def fit(self, counts: Any, numbers: ArrayLike) -> Self:
        amount = np.array(numbers, dtype=float)
        return self._grow(counts, np.zeros(len(amount), np.int64), amount, 0)

    def predict(self, counts: Any) -> np.ndarray:
        return self._votes(counts)[:, 0]


def _transposed(by_row: Sparse, questions: int) -> Sparse:
    shape = (len(by_row.starts) - 1, questions)
    by_question = sparse.csr_array((np.ones(len(by_row.items), bool), by_row.items, by_row.starts), shape).tocsc()
    return Sparse(by_question.indptr.astype(np.int64), by_question.indices.astype(np.int32))
