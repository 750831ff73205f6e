"""Classifies one line's speech act."""

import math
from typing import Any, NamedTuple

import numpy as np

from ...schemas.events import ACTS
from ..base.compiled import kernel
from ..base.layout import Arrays
from ..base.network.feature_kernel import PAIR_SLOT, SLOTS, WORD_SLOT
from ..base.network.kernel import FEATURES, Network, add_cues, run, sum_share
from ..base.reading_kernel import rounded
from ..base.text.token_kernel import WORD
from ..base.text.word_kernel import bucket, look_up, word_table
from .context_kernel import CUE_COUNT, read_cues, remember

READING_FIELDS = [("act", "u1"), ("act_p", "<f8")]
CORRECTION_BITS = 14
CORRECTED_SLOTS = (WORD_SLOT, PAIR_SLOT)
_ACTS, _DIRECTIVE = len(ACTS), ACTS.index("directive")
_BANG, _DOT, _SLASH = b"!./"
_COMMANDS = word_table([("vote unvote v lynch kill retract abstain nolynch shoot join start".split(), 1)])
_COMMAND_LEAD = 6.0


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
def _is_command(text: bytes, line: np.ndarray) -> bool:
    """Whether the line is an order to a bot, such as `!vote bo`."""
    if len(line) < 2 or line[1]["kind"] != WORD or line[1]["start"] != line[0]["start"] + 1:
        return False
    mark = text[line[0]["start"]]
    return mark == _BANG or (mark in (_DOT, _SLASH) and look_up(_COMMANDS, line[1]["word"]) != 0)


@kernel
def score_acts(
    weights: Weights,
    text: bytes,
    line: np.ndarray,
    seats: np.ndarray,
    room: Any,
    speaker: int,
    edit: bool,
    work: np.ndarray,
) -> None:
    """Puts each act's log-odds at the start of `work`. Also notes a line that is no edit in the game's context."""
    count = run(weights.network, text, line, work)
    scores = work[:_ACTS]
    if _is_command(text, line):
        scores[_DIRECTIVE] = scores[best_of(scores)] + _COMMAND_LEAD
    cues = work[-CUE_COUNT:].view(np.int64)
    read_cues(seats, room, speaker, cues)
    if not edit:
        # Context holds what the words alone suggest, so that a mistake cannot feed on itself.
        remember(seats, room, speaker, best_of(scores))
    add_cues(weights.cues, cues, scores)
    if len(weights.corrections) > 0:
        _correct(weights.corrections, work[FEATURES:].view(np.uint32)[:count], scores)


@kernel
def read_line(weights: Weights, game: Arrays, text: bytes, line: np.ndarray, reading: Any, work: np.ndarray) -> None:
    score_acts(weights, text, line, game.seats, game.room[0], reading["speaker"], reading["edit"], work)
    scores = work[:_ACTS]
    best, mass = best_of(scores), 0.0
    for value in scores:
        mass += math.exp(value - scores[best])
    reading["act"] = best
    reading["act_p"] = rounded(1 / mass)
