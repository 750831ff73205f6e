"""Fits the default coder: logistic regressions and a forest, pooled by how well each does on held-out training rows."""

import warnings
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from ...experiments.folds import balanced_folds
from .blend import Blend, opinions, pool
from .forest import ForestClassifier

_INNER_FOLDS = 3
_TREES, _INNER_TREES = 300, 60
_MIN_COUNT = 4
# On a large sheet, the rarest features add size and nothing else.
_ROWS_PER_USE = 2000
_COST = 8.0
_SOLVER: Any = {"solver": "liblinear", "dual": True, "intercept_scaling": 1.5, "tol": 0.1, "random_state": 0}
_SMOOTHING, _CONTRAST_POWER = 2.0, 0.75
# Where the trust in each opinion starts, and how firmly it is held there, which matters on a small sheet.
_USUAL_TRUST = np.array([0.25, 0.3, 0.9, -0.5])
_FIRMNESS = 10.0


class BlendClassifier(ClassifierMixin, BaseEstimator):
    """Takes a sparse matrix whose first `counted` columns are for the forest and the rest for the linear models.

    `ordered` says that the sorted labels are levels, each above the one before.
    """

    def __init__(self, counted: int, ordered: bool = False, seed: int = 0) -> None:
        self.counted = counted
        self.ordered = ordered
        self.seed = seed

    def fit(self, rows: Any, labels: ArrayLike) -> Self:
        self.classes_, codes = np.unique(np.asarray(labels), return_inverse=True)
        held_out, truth = [], []
        for train, test in balanced_folds(codes, _INNER_FOLDS, self.seed):
            held_out.append(self._opinions(rows[test], *self._members(rows[train], codes[train], _INNER_TREES)))
            truth.append(codes[test])
        blend, self.forest_ = self._members(rows, codes, _TREES)
        self.blend_ = blend._replace(trust=_best_trust(np.concatenate(held_out, axis=1), np.concatenate(truth)))
        return self

    def predict_proba(self, rows: Any) -> np.ndarray:
        return pool(self._opinions(rows, self.blend_, self.forest_), self.blend_.trust)

    def predict(self, rows: Any) -> np.ndarray:
        return self.classes_[self.predict_proba(rows).argmax(axis=1)]

    def _members(self, rows: Any, codes: np.ndarray, trees: int) -> tuple[Blend, ForestClassifier]:
        count = len(self.classes_)
        targets = [codes == code for code in range(count)]
        if self.ordered and count > 2:
            targets += [codes > code for code in range(count - 1)]
        weights, intercepts = _regressions(rows[:, self.counted :], targets)
        forest = ForestClassifier(trees, _MIN_COUNT, self.seed).fit(rows[:, : self.counted], codes)
        return Blend(weights, intercepts, np.bincount(codes, minlength=count) / len(codes), _USUAL_TRUST), forest

    def _opinions(self, rows: Any, blend: Blend, forest: ForestClassifier) -> np.ndarray:
        votes = np.zeros((rows.shape[0], len(self.classes_)))
        votes[:, forest.classes_] = forest.predict_proba(rows[:, : self.counted])
        return opinions(rows[:, self.counted :] @ blend.weights + blend.intercepts, votes, blend.shares)


def _regressions(rows: Any, targets: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """A column of weights and an intercept for each target."""
    uses = np.bincount(rows.indices, minlength=rows.shape[1])
    seen = np.flatnonzero(uses > rows.shape[0] // _ROWS_PER_USE)
    weights, intercepts = np.zeros((rows.shape[1], len(targets)), np.float32), np.zeros(len(targets))
    rows = rows[:, seen]
    for column, target in enumerate(targets):
        # The first and last steps repeat a code's own target, as do the two of a yes-or-no scheme.
        same = [earlier for earlier in range(column) if len(np.unique(targets[earlier] == target)) == 1]
        if same:
            sign = 1 if targets[same[0]][0] == target[0] else -1
            weights[:, column], intercepts[column] = sign * weights[:, same[0]], sign * intercepts[same[0]]
        else:
            weights[seen, column], intercepts[column] = _regression(rows, target)
    return weights, intercepts


def _regression(rows: Any, target: np.ndarray) -> tuple[np.ndarray, float]:
    """A feature is penalised less the more its rate differs between the two sides (Wang and Manning, 2012)."""
    if target.all() or not target.any() or not rows.nnz:
        return np.zeros(rows.shape[1]), float(np.log((target.sum() + 0.1) / ((~target).sum() + 0.1)))
    inside = np.repeat(target, np.diff(rows.indptr))
    yes, no = (np.bincount(rows.indices[side], minlength=rows.shape[1]) + _SMOOTHING for side in (inside, ~inside))
    scale = np.abs(np.log(yes / yes.sum() / (no / no.sum()))) ** _CONTRAST_POWER
    scaled = rows.copy()
    scaled.data *= scale[rows.indices]
    size = np.sqrt(np.square(scaled.data).sum() / len(target)) or 1
    scaled.data /= size
    model = LogisticRegression(C=_COST, **_SOLVER)
    with warnings.catch_warnings(), config_context(assume_finite=True, skip_parameter_validation=True):
        warnings.simplefilter("ignore", ConvergenceWarning)
        model.fit(scaled, target)
    return model.coef_[0] * scale / size, float(np.ravel(model.intercept_)[0])


def _best_trust(held_out: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """The pooling weights under which the held-out codes are likeliest. They also calibrate the confidence."""
    right = np.eye(held_out.shape[2])[truth]

    def loss(trust: np.ndarray) -> tuple[float, np.ndarray]:
        chances, moved = pool(held_out, trust), trust - _USUAL_TRUST
        misfit = -np.log((chances * right).sum(axis=1).clip(min=1e-300)).sum()
        return misfit + _FIRMNESS * moved @ moved, (held_out * (chances - right)).sum(
            axis=(1, 2)
        ) + 2 * _FIRMNESS * moved

    return minimize(loss, _USUAL_TRUST, jac=True, method="BFGS").x
