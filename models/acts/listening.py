"""Runs the act kernel over a game's messages, and keeps what predictions do not show."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...schemas.events import ACTS
from ..base.history import History
from ..base.messages import Said, said_in
from ..base.network.student import features_of
from ..base.scratch import MAX_SEATS, scratch
from .context_kernel import CUE_COUNT, ROOM_FIELDS, SEAT_FIELDS
from .kernel import Weights, score_acts


class Heard(NamedTuple):
    said: Said
    scores: np.ndarray
    """Each act's log-odds."""
    cues: np.ndarray

    def features(self) -> np.ndarray:
        return features_of(*self.said.tokens())


def listen(history: History, weights: Weights) -> Iterator[Heard]:
    seats = np.zeros(MAX_SEATS, np.dtype(SEAT_FIELDS, align=True))
    room = np.zeros(1, np.dtype(ROOM_FIELDS, align=True))[0]
    work = scratch.work
    for said in said_in(history):
        score_acts(weights, *said.tokens(), seats, room, said.speaker, False, work)
        yield Heard(said, work[: len(ACTS)].copy(), work[-CUE_COUNT:].view(np.int64).copy())
