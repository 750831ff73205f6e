"""TAC's clusters, frozen so that a newcomer can join the nearest."""

from typing import NamedTuple

import msgspec
import numpy as np


class Range(msgspec.Struct):
    """Maps each attribute from its lowest and highest value to 0 and 1."""

    low: list[float]
    span: list[float]

    @classmethod
    def of(cls, attributes: np.ndarray) -> "Range":
        span = np.ptp(attributes, axis=0)
        return cls(attributes.min(axis=0).tolist(), np.where(span > 0, span, 1.0).tolist())

    def scale(self, attributes: np.ndarray) -> np.ndarray:
        return (attributes - self.low) / self.span


def nearest(centres: np.ndarray, point: np.ndarray) -> int:
    return int(np.square(centres - point).sum(axis=1).argmin())


class Clusters(NamedTuple):
    """One game's clusters: their centres in scaled attributes, and the choice of each."""

    centres: np.ndarray
    choices: list[str]

    def choice(self, point: np.ndarray) -> str:
        return self.choices[nearest(self.centres, point)]
