"""Cross-validates any scikit-learn estimator.

`rows` is whatever the estimator takes: an array, a sparse matrix or a list of texts. Put every step that learns from
data, such as a vocabulary or feature selection, in the estimator's pipeline, so that it never sees a test row.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone, is_regressor
from sklearn.utils import _safe_indexing
from sklearn.utils.parallel import Parallel, delayed

from .folds import Fold
from .results import Progress, no_progress


@dataclass(frozen=True)
class OutOfFold:
    """What each row was given by a model that had not seen it, in the rows' order."""

    truth: np.ndarray
    predicted: np.ndarray
    scores: np.ndarray
    """A column per class: probabilities if the estimator has them, otherwise margins. A regressor has no columns."""
    classes: np.ndarray

    def take(self, rows: np.ndarray) -> "OutOfFold":
        return OutOfFold(self.truth[rows], self.predicted[rows], self.scores[rows], self.classes)


Metric = Callable[[OutOfFold], float]


def cross_validate(
    estimator: Any,
    rows: Any,
    labels: ArrayLike,
    folds: Sequence[Fold],
    *,
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> OutOfFold:
    """Fits a copy of `estimator` per fold, in `jobs` processes. The folds must test every row once.

    `jobs` is joblib's: -1 uses every core, and None is one unless a `parallel_config` says otherwise.
    """
    truth = np.asarray(labels)
    tested = np.concatenate([fold.test for fold in folds])
    if not np.array_equal(np.sort(tested), np.arange(len(truth))):
        raise ValueError("the folds must test every row exactly once")
    classes = truth[:0] if is_regressor(estimator) else np.unique(truth)
    tasks = (delayed(_fit_and_test)(estimator, rows, truth, classes, fold) for fold in folds)
    predicted, scores = zip(*run_all(tasks, len(folds), jobs, progress), strict=True)
    order = np.argsort(tested)
    return OutOfFold(truth, np.concatenate(predicted)[order], np.concatenate(scores)[order], classes)


def learning_curve(
    estimator: Any,
    rows: Any,
    labels: ArrayLike,
    folds: Sequence[Fold],
    shares: Sequence[float] = (0.1, 0.25, 0.5, 0.75, 1.0),
    *,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> list[tuple[int, OutOfFold]]:
    """(mean training rows, result) when each fold trains on a growing random share of its rows. Test rows stay put."""
    rng = np.random.default_rng(seed)
    shuffled = [Fold(rng.permutation(fold.train), fold.test) for fold in folds]
    curve = []
    for done, share in enumerate(shares, 1):
        cut = [Fold(np.sort(train[: max(1, round(share * len(train)))]), test) for train, test in shuffled]
        size = round(sum(len(fold.train) for fold in cut) / len(cut))
        curve.append((size, cross_validate(estimator, rows, labels, cut, jobs=jobs)))
        progress(done, len(shares))
    return curve


def run_all(tasks: Any, total: int, jobs: int | None, progress: Progress) -> list[Any]:
    """The results of `delayed` calls, in order."""
    results = []
    for result in Parallel(n_jobs=jobs, return_as="generator")(tasks):
        results.append(result)
        progress(len(results), total)
    return results


def _fit_and_test(
    estimator: Any, rows: Any, truth: np.ndarray, classes: np.ndarray, fold: Fold
) -> tuple[np.ndarray, np.ndarray]:
    taught = truth[fold.train]
    if len(classes) and len(np.unique(taught)) == 1:
        # Many classifiers refuse a single class, which a small or lopsided fold can hold.
        return np.full(len(fold.test), taught[0]), np.tile(classes == taught[0], (len(fold.test), 1)).astype(float)
    model: Any = clone(estimator)
    model.fit(_safe_indexing(rows, fold.train), taught)
    test = _safe_indexing(rows, fold.test)
    scores = np.zeros((len(fold.test), len(classes)))
    if len(classes) and hasattr(model, "predict_proba"):
        scores[:, np.searchsorted(classes, model.classes_)] = model.predict_proba(test)
    elif len(classes) and hasattr(model, "decision_function"):
        margins = model.decision_function(test)
        scores += np.finfo(float).min  # A class that the fold never saw ranks last.
        margins = np.column_stack([-margins, margins]) if margins.ndim == 1 else margins
        scores[:, np.searchsorted(classes, model.classes_)] = margins
    return np.asarray(model.predict(test)), scores
