"""Classifies one line's speech act."""

import math
from typing import Any, NamedTuple

import numpy as np

from ...schemas.events import ACTS
from ..base.compiled import kernel
from ..base.network.feature_kernel import PAIR_SLOT, SLOTS, WORD_SLOT
from ..base.network.kernel import FEATURES, Network, add_cues, run, sum_share
from ..base.text.word_kernel import bucket
from .context_kernel import CUE_COUNT, ROOM_FIELDS, SEAT_FIELDS, read_cues, remember

__all__ = ["ROOM_FIELDS", "SEAT_FIELDS", "Weights", "read_act"]

CORRECTION_BITS = 14
CORRECTED_SLOTS = (WORD_SLOT, PAIR_SLOT)
_ACTS = len(ACTS)


class Weights(NamedTuple):
    network: Network
    cues: np.ndarray
    """Scores by cue and value."""
    corrections: np.ndarray
    """Scores by bucket of a word or a pair of words. Empty until moderators have taught the model."""


@kernel
def _correct(corrections: np.ndarray, features: np.ndarray, scores: np.ndarray) -> None:
    share = sum_share(len(features) // SLOTS)
    for at in range(0, len(features), SLOTS):
        for slot in CORRECTED_SLOTS:
            row = corrections[bucket(features[at + slot], CORRECTION_BITS)]
            for act in range(len(scores)):
                scores[act] += share * row[act]


@kernel
def best_of(scores: np.ndarray) -> int:
    best = 0
    for index in range(1, len(scores)):
        if scores[index] > scores[best]:
            best = index
    return best


@kernel
def score_acts(
    weights: Weights,
    text: bytes,
    line: np.ndarray,
    seats: np.ndarray,
    room: Any,
    speaker: int,
    when: float,
    work: np.ndarray,
) -> None:
    """Puts each act's log-odds at the start of `work`. Also notes the line in the game's context."""
    count = run(weights.network, text, line, work)
    scores = work[:_ACTS]
    cues = work[-CUE_COUNT:].view(np.int64)
    read_cues(line, seats, room, speaker, when, cues)
    # Context holds what the words alone suggest, so that a mistake cannot feed on itself.
    remember(line, seats, room, speaker, when, best_of(scores))
    add_cues(weights.cues, cues, scores)
    if len(weights.corrections) > 0:
        _correct(weights.corrections, work[FEATURES:].view(np.uint32)[:count], scores)


@kernel
def read_act(
    weights: Weights,
    text: bytes,
    line: np.ndarray,
    seats: np.ndarray,
    room: Any,
    speaker: int,
    when: float,
    work: np.ndarray,
) -> tuple[int, float]:
    """The act's index in ACTS and its probability. `speaker` may be NOBODY, and `when` NaN."""
    score_acts(weights, text, line, seats, room, speaker, when, work)
    scores = work[:_ACTS]
    best, mass = best_of(scores), 0.0
    for value in scores:
        mass += math.exp(value - scores[best])
    return best, 1 / mass
