"""Classifies one line's speech act."""

import math
from typing import Any, NamedTuple

import numpy as np

from ...schemas.events import ACTS
from ..base.compiled import kernel
from ..base.json_kernel import put_probability, put_text, texts
from ..base.layout import Arrays
from ..base.native.memory import viewed
from ..base.network.feature_kernel import PAIR_SLOT, SLOTS, WORD_SLOT
from ..base.network.kernel import Network, add_cues, features_in, score, sum_share
from ..base.reading_kernel import EDIT, MESSAGE
from ..base.text.token_kernel import WORD
from ..base.text.word_kernel import bucket, look_up, word_table
from .context_kernel import read_cues, remember

READING_FIELDS = [("act_scores", "<f8", (len(ACTS),)), ("suggested_act", "u1")]
CORRECTION_BITS = 14
CORRECTED_SLOTS = (WORD_SLOT, PAIR_SLOT)
_ACTS, _DIRECTIVE = len(ACTS), ACTS.index("directive")
_BANG, _DOT, _SLASH = b"!./"
_COMMANDS = word_table([("vote unvote v lynch kill retract abstain nolynch shoot join start".split(), 1)])
_COMMAND_LEAD = 6.0
_MEMBERS = texts(f',"act":"{act}","act_p":' for act in ACTS)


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
        best = index if scores[index] > scores[best] else best
    return best


@kernel
def _is_command(text: bytes, line: np.ndarray) -> bool:
    """Whether the line is an order to a bot, such as `!vote bo`."""
    if len(line) < 2 or line[1]["kind"] != WORD or line[1]["start"] != line[0]["start"] + 1:
        return False
    mark = text[line[0]["start"]]
    return mark == _BANG or (mark in (_DOT, _SLASH) and look_up(_COMMANDS, line[1]["word"]) != 0)


@kernel
def score_words(weights: Weights, text: bytes, line: np.ndarray, scores: np.ndarray, work: np.ndarray) -> int:
    """Fills in each act's log-odds by the words. Returns the act that they suggest, before moderators' corrections."""
    features = features_in(work, text, line)
    score(weights.network, features, scores, work)
    if _is_command(text, line):
        scores[_DIRECTIVE] = scores[best_of(scores)] + _COMMAND_LEAD
    suggested = best_of(scores)
    if len(weights.corrections) > 0:
        _correct(weights.corrections, features, scores)
    return suggested


@kernel
def scan(weights: Weights, game: Arrays, text: bytes, line: np.ndarray, reading: Any, work: np.ndarray) -> None:
    reading["suggested_act"] = score_words(weights, text, line, reading["act_scores"][:], work)


@kernel
def add_context(weights: Weights, seats: np.ndarray, room: Any, reading: Any, cues: np.ndarray) -> None:
    """Fills `cues`, and adds them to the line's scores. Also notes a line that is no edit in the game's context."""
    read_cues(seats, room, reading["speaker"], cues)
    if reading["type"] == MESSAGE:
        # Context holds what the words alone suggest, so that a mistake cannot feed on itself.
        remember(seats, room, reading["speaker"], reading["suggested_act"])
    add_cues(weights.cues, cues, reading["act_scores"][:])


@kernel
def read_line(weights: Weights, game: Arrays, text: bytes, line: np.ndarray, reading: Any, work: np.ndarray) -> None:
    add_context(weights, game.seats, game.room[0], reading, viewed(work, np.int64))


@kernel
def write(weights: Weights, game: Arrays, reading: Any, out: np.ndarray, at: int, work: np.ndarray) -> int:
    if reading["type"] > EDIT:
        return at
    scores = reading["act_scores"][:]
    best, mass = best_of(scores), 0.0
    for act in range(_ACTS):
        mass += math.exp(scores[act] - scores[best])
    return put_probability(out, put_text(out, at, _MEMBERS, best), 1 / mass)
