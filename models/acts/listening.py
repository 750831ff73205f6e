"""Runs the act kernel over a game's messages, and keeps what predictions do not show."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..base.history import History
from ..base.messages import Said, said_in
from ..base.network.student import features_of
from ..base.reading_kernel import READING_FIELDS as SHARED_FIELDS
from ..base.scratch import MAX_SEATS, scratch
from .context_kernel import CUE_COUNT, ROOM_FIELDS, SEAT_FIELDS
from .kernel import READING_FIELDS, Weights, add_context, score_words

_READING = np.dtype([*SHARED_FIELDS, *READING_FIELDS], align=True)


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
    for said in said_in(history):
        reading, cues = np.zeros(1, _READING)[0], np.empty(CUE_COUNT, np.int64)
        reading["speaker"], scores = said.speaker, reading["act_scores"]
        reading["suggested_act"] = score_words(weights, *said.tokens(), scores, scratch.work)
        add_context(weights, seats, room, reading, cues)
        yield Heard(said, scores, cues)
