"""Ways to split rows for cross-validation. All are seeded."""

import warnings
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.model_selection import GroupKFold, PredefinedSplit, StratifiedKFold


class Fold(NamedTuple):
    """Row numbers. `train` may repeat a row."""

    train: np.ndarray
    test: np.ndarray


def grouped_folds(groups: ArrayLike, count: int = 10, seed: int = 0) -> list[Fold]:
    """No group, such as a game, is on both sides of a fold. With fewer groups than `count`, each is a fold."""
    groups = np.asarray(groups)
    if (found := len(np.unique(groups))) < 2:
        raise ValueError(f"cross-validation by group needs at least 2 groups; found {found}")
    splitter = GroupKFold(min(count, found), shuffle=True, random_state=seed)
    return list(map(Fold._make, splitter.split(groups, groups=groups)))


def balanced_folds(column: ArrayLike, count: int = 10, seed: int = 0) -> list[Fold]:
    """Each value of `column`, such as the label or a treatment, is spread evenly over the folds.

    If any value repeats, there are no more folds than the commonest has rows.
    """
    _, values, sizes = np.unique(np.asarray(column), return_inverse=True, return_counts=True)
    if len(values) < 2:
        raise ValueError(f"cross-validation needs at least 2 rows; found {len(values)}")
    if sizes.max() == 1:
        return grouped_folds(values, count, seed)
    splitter = StratifiedKFold(min(count, int(sizes.max())), shuffle=True, random_state=seed)
    # It warns of a value that is too rare to be in every fold.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return list(map(Fold._make, splitter.split(values, values)))


def folds_from(fold_of_row: ArrayLike) -> list[Fold]:
    """One fold for each distinct number."""
    if len(folds := list(map(Fold._make, PredefinedSplit(fold_of_row).split()))) < 2:
        raise ValueError("cross-validation needs at least 2 folds")
    return folds


def equal_priors(labels: ArrayLike, each: int, seed: int = 0, *, replace: bool = False) -> np.ndarray:
    """The numbers of `each` random rows of every class."""
    classes, rng = np.asarray(labels), np.random.default_rng(seed)
    return np.concatenate([rng.choice(np.flatnonzero(classes == name), each, replace) for name in np.unique(classes)])
