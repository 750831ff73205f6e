"""Transductive Attribute Clustering (Ben-Porat and others, 2020) as a scikit-learn estimator."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from .clusters import Range, nearest
from .hierarchy import UNKNOWN, cluster_counts, left_out_score, partitions, tally


class TAC(ClassifierMixin, BaseEstimator):
    """Clusters everyone, labelled or not, and gives each cluster the commonest label in it.

    As in scikit-learn's semi-supervised estimators, the rows to predict are passed to `fit` with the label
    `unlabelled`, and their predictions are in `transduction_`. `predict` gives a row seen in `fit` its own cluster,
    and any other the one with the nearest centre. With `n_clusters=None`, the count from 2 to 30 is chosen by
    leave-one-out macro F1 on the labelled rows. Ties, and clusters with no label, are settled at random.

    >>> TAC(2).fit([[0.0], [0.1], [0.9], [1.0]], [5, -1, 7, -1]).transduction_.tolist()
    [5, 5, 7, 7]
    """

    def __init__(self, n_clusters: int | None = None, unlabelled: Any = -1, random_state: Any = 0) -> None:
        self.n_clusters = n_clusters
        self.unlabelled = unlabelled
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> "TAC":
        checked: Any = validate_data(self, X, y, dtype=np.float64, ensure_min_samples=2)  # pyright: ignore[reportArgumentType]
        attributes, labels = checked
        known = labels != self.unlabelled
        if not known.any():
            raise ValueError("TAC needs at least one labelled row")
        if self.n_clusters is not None and not 1 <= self.n_clusters <= len(labels):
            raise ValueError(f"n_clusters must be from 1 to the {len(labels)} rows; got {self.n_clusters}")
        check_classification_targets(labels[known])
        choices = np.full(len(labels), UNKNOWN)
        self.classes_, choices[known] = np.unique(labels[known], return_inverse=True)

        candidates = partitions(attributes, [self.n_clusters] if self.n_clusters else cluster_counts(len(labels)))
        self.labels_ = max(candidates, key=lambda c: float(left_out_score(tally(c, choices, len(self.classes_)))))
        self.votes_ = tally(self.labels_, choices, len(self.classes_))
        tie_breaks = check_random_state(self.random_state).random_sample(self.votes_.shape)
        self.cluster_choices_ = self.classes_[(self.votes_ + tie_breaks).argmax(axis=1)]
        self.transduction_ = np.where(known, labels, self.cluster_choices_[self.labels_])

        self.range_ = Range.of(attributes)
        scaled = self.range_.scale(attributes)
        self.cluster_centers_ = np.array([scaled[self.labels_ == c].mean(axis=0) for c in range(len(self.votes_))])
        self._seen = {row.tobytes(): int(cluster) for row, cluster in zip(attributes, self.labels_, strict=True)}
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        attributes: Any = validate_data(self, X, dtype=np.float64, reset=False)  # pyright: ignore[reportArgumentType]
        clusters = [
            self._seen.get(row.tobytes(), nearest(self.cluster_centers_, self.range_.scale(row))) for row in attributes
        ]
        return self.cluster_choices_[clusters]
