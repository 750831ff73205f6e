"""The paper's three measures, on a whole stack of splits at once."""

from typing import NamedTuple

import numpy as np

from ..experiments.counting import class_f1


class Scores(NamedTuple):
    """Means over the splits, from 0 to 1."""

    accuracy: float
    macro_f1: float
    weighted_f1: float
    class_f1: tuple[float, ...]


def macro_f1(confusion: np.ndarray) -> np.ndarray:
    return class_f1(confusion).mean(axis=-1)


def score(confusion: np.ndarray) -> Scores:
    """Takes a stack of tables."""
    shares = confusion / confusion.sum(axis=(1, 2), keepdims=True)
    f1 = class_f1(shares)
    weighted = (f1 * shares.sum(axis=2)).sum(axis=1)
    accuracy = np.einsum("saa->s", shares)
    return Scores(float(accuracy.mean()), float(f1.mean()), float(weighted.mean()), tuple(f1.mean(axis=0).tolist()))
