"""Fits the table of cues, and with it the scale that calibrates the network's scores."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import log_softmax

from ...schemas.events import ACTS, MAX_PLAYERS
from .context_kernel import CUE_COUNT, CUE_VALUES, ROOM_FIELDS, SEAT_FIELDS, read_cues, remember
from .lines import Said

_PENALTY = 12.0
_SCALE_PENALTY = 5.0


def cues_of(talk: Sequence[Said], acts: Sequence[int] | np.ndarray) -> np.ndarray:
    """Each cue's value at each of a game's lines, given what act each line's words suggest."""
    seats = np.zeros(MAX_PLAYERS, np.dtype(SEAT_FIELDS, align=True))
    room = np.zeros(1, np.dtype(ROOM_FIELDS, align=True))[0]
    cues = np.zeros((len(talk), CUE_COUNT), np.int64)
    for said, act, out in zip(talk, acts, cues, strict=True):
        line = said.tokens()[1]
        read_cues(line, seats, room, said.speaker, said.when, out)
        remember(line, seats, room, said.speaker, said.when, int(act))
    return cues


class Context(NamedTuple):
    scale: float
    table: np.ndarray

    def apply(self, scores: np.ndarray, cues: np.ndarray) -> np.ndarray:
        return self.scale * scores + self.table[np.arange(CUE_COUNT), cues].sum(axis=1)


def fit_context(scores: np.ndarray, cues: np.ndarray, acts: np.ndarray, used: Sequence[int] | None = None) -> Context:
    """Logistic regression on top of `scores`, which must come from a network that had not seen these lines.

    Only the cues numbered in `used` get weights. With few lines, the result stays near the network's own scores.
    """
    columns = np.arange(CUE_COUNT) if used is None else np.array(used, int)
    cells = (columns * CUE_VALUES + cues[:, columns]).ravel()
    starts = np.arange(len(cues) + 1) * len(columns)
    present = csr_array((np.ones(len(cells)), cells, starts), shape=(len(cues), CUE_COUNT * CUE_VALUES))
    truth = np.eye(len(ACTS))[acts]

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        scale, table = values[0], values[1:].reshape(-1, len(ACTS))
        log_chances = log_softmax(scale * scores + present @ table, axis=1)
        errors = np.exp(log_chances) - truth
        penalty = (_SCALE_PENALTY * (scale - 1) ** 2 + _PENALTY * np.sum(table**2)) / 2
        by_scale = np.sum(errors * scores) + _SCALE_PENALTY * (scale - 1)
        return penalty - np.sum(truth * log_chances), np.append(by_scale, present.T @ errors + _PENALTY * table)

    start = np.append(1.0, np.zeros(CUE_COUNT * CUE_VALUES * len(ACTS)))
    values = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 150}).x
    return Context(float(values[0]), values[1:].reshape(CUE_COUNT, CUE_VALUES, len(ACTS)))
