"""The paper's three measures, on a whole stack of splits at once."""

from typing import NamedTuple

import numpy as np


class Scores(NamedTuple):
    """Means over the splits, from 0 to 1."""

    accuracy: float
    macro_f1: float
    weighted_f1: float
    class_f1: tuple[float, ...]


def confusions(truth: np.ndarray, predicted: np.ndarray, actions: int) -> np.ndarray:
    """One table for each row of `truth`, true actions by predicted ones."""
    cells = (np.arange(len(truth))[:, None] * actions + truth) * actions + predicted
    return np.bincount(cells.ravel(), minlength=len(truth) * actions**2).reshape(-1, actions, actions)


def class_f1(confusion: np.ndarray) -> np.ndarray:
    """An action that is neither made nor predicted scores 0."""
    return 2 * np.einsum("...aa->...a", confusion) / (confusion.sum(axis=-1) + confusion.sum(axis=-2)).clip(min=1e-12)


def macro_f1(confusion: np.ndarray) -> np.ndarray:
    return class_f1(confusion).mean(axis=-1)


def score(confusion: np.ndarray) -> Scores:
    """Takes a stack of tables."""
    shares = confusion / confusion.sum(axis=(1, 2), keepdims=True)
    f1 = class_f1(shares)
    weighted = (f1 * shares.sum(axis=2)).sum(axis=1)
    accuracy = np.einsum("saa->s", shares)
    return Scores(float(accuracy.mean()), float(f1.mean()), float(weighted.mean()), tuple(f1.mean(axis=0).tolist()))
