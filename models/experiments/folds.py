"""Ways to split rows for cross-validation. All are seeded."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class Fold(NamedTuple):
    """Row numbers. `train` may repeat a row."""

    train: np.ndarray
    test: np.ndarray


def grouped_folds(groups: ArrayLike, count: int = 10, seed: int = 0) -> list[Fold]:
    """No group, such as a game, is on both sides of a fold. With fewer groups than `count`, each is a fold."""
    names, group_of_row = np.unique(np.asarray(groups), return_inverse=True)
    if len(names) < 2:
        raise ValueError(f"cross-validation by group needs at least 2 groups; found {len(names)}")
    return folds_from(np.random.default_rng(seed).permutation(len(names))[group_of_row] % count)


def balanced_folds(column: ArrayLike, count: int = 10, seed: int = 0) -> list[Fold]:
    """Each value of `column`, such as the label or a treatment, is spread evenly over the folds."""
    values = np.asarray(column)
    if len(values) < 2:
        raise ValueError(f"cross-validation needs at least 2 rows; found {len(values)}")
    shuffled = np.random.default_rng(seed).permutation(len(values))
    dealt = shuffled[np.argsort(values[shuffled], kind="stable")]
    return folds_from(np.argsort(dealt) % count)


def folds_from(fold_of_row: ArrayLike) -> list[Fold]:
    """One fold for each distinct value."""
    numbers = np.asarray(fold_of_row)
    if len(np.unique(numbers)) < 2:
        raise ValueError("cross-validation needs at least 2 folds")
    return [Fold(np.flatnonzero(numbers != k), np.flatnonzero(numbers == k)) for k in np.unique(numbers)]


def equal_priors(labels: ArrayLike, each: int, seed: int = 0, *, replace: bool = False) -> np.ndarray:
    """The numbers of `each` random rows of every class."""
    classes, rng = np.asarray(labels), np.random.default_rng(seed)
    return np.concatenate([rng.choice(np.flatnonzero(classes == name), each, replace) for name in np.unique(classes)])
