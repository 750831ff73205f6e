"""Fits a table of cues on top of a network's scores, and with it the scale that calibrates them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import log_softmax

from .kernel import Network

_PENALTY = 30.0
_SCALE_PENALTY = 5.0


class Judged(NamedTuple):
    """Labelled lines, scored by a network that had not seen their game."""

    scores: np.ndarray
    cues: np.ndarray
    truth: np.ndarray
    games: np.ndarray

    @staticmethod
    def joined(parts: Sequence["Judged"], classes: int, cues: int) -> "Judged":
        empty = Judged(np.zeros((0, classes)), np.zeros((0, cues), int), np.zeros(0, int), np.zeros(0, str))
        return Judged(*map(np.concatenate, zip(empty, *parts, strict=True)))

    def take(self, rows: np.ndarray) -> "Judged":
        return Judged(*(column[rows] for column in self))


class Context(NamedTuple):
    scale: float
    table: np.ndarray
    """Scores by cue and value."""

    def apply(self, lines: Judged) -> np.ndarray:
        return self.scale * lines.scores + self.table[np.arange(len(self.table)), lines.cues].sum(axis=1)

    def calibrated(self, network: Network) -> Network:
        return network._replace(bias=network.bias * self.scale)


def fit_context(lines: Judged, values: int, used: int | None = None) -> Context:
    """Logistic regression on cues below `values`: all of them, or the first `used`.

    With few lines, the result stays near the network's own scores.
    """
    scores, (count, cues), classes = lines.scores, lines.cues.shape, lines.scores.shape[1]
    # A cue that is not used is held at one value, which leaves it as a plain offset.
    heeded = np.arange(cues) < (cues if used is None else used)
    cells = (np.arange(cues) * values + lines.cues * heeded).ravel()
    present = csr_array((np.ones(len(cells)), cells, np.arange(count + 1) * cues), (count, cues * values))
    truth = np.eye(classes)[lines.truth]

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scale, table = weights[0], weights[1:].reshape(-1, classes)
        log_chances = log_softmax(scale * scores + present @ table, axis=1)
        errors = np.exp(log_chances) - truth
        penalty = (_SCALE_PENALTY * (scale - 1) ** 2 + _PENALTY * np.sum(table**2)) / 2
        by_scale = np.sum(errors * scores) + _SCALE_PENALTY * (scale - 1)
        return penalty - np.sum(truth * log_chances), np.append(by_scale, present.T @ errors + _PENALTY * table)

    start = np.append(1.0, np.zeros(cues * values * classes))
    weights = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 150}).x
    table = weights[1:].reshape(cues, values, classes)
    table[~heeded] = table[~heeded, :1]
    return Context(float(weights[0]), table)
