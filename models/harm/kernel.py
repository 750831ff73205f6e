"""Reads one line for harm. Players' names are not masked, so no name can hide a word."""

from math import log, sqrt
from typing import Any, NamedTuple

import numpy as np

from ..base.compiled import kernel
from ..base.json_kernel import END_ARRAY, END_OBJECT, close, put, put_probability, put_text, texts
from ..base.layout import Arrays
from ..base.native.memory import viewed
from ..base.native.vectors import load, maximum, store, zeros
from ..base.reading_kernel import EDIT, MESSAGE, rounded
from ..base.text.token_kernel import NOBODY
from ..base.text.word_kernel import SEED, bucket, combine
from .network_kernel import INSULT, OUTPUTS, RUDE, SCORES, SELF_HARM, Network, logistic, score_stretch
from .policy_kernel import apply_phrases
from .spam_kernel import echoes, floods
from .spelling_kernel import STOP, spell
from .vocabulary_kernel import BUFFERS_END, Spellings, buffers_in, find_words

KINDS = OUTPUTS[INSULT:]
FLAGS = (*KINDS, "spam", "listed")
"""Each has a bit in the reading's `flags`."""
SPAM, LISTED = 1 << FLAGS.index("spam"), 1 << FLAGS.index("listed")
FAINTEST = 0.01
CORRECTION_BITS = 16
PAIR_SHARE = 0.5
_FUNCTION_WORDS = 120
_PHONE_DIGITS = 7
_KIND_NAMES, _FLAG_NAMES = texts(f'"{kind}":' for kind in KINDS), texts(f'"{flag}",' for flag in FLAGS)
# In `work`.
_BUFFERS = 3 * SCORES
_FLOATS = _BUFFERS + BUFFERS_END

READING_FIELDS = [
    ("rude", "<f8"),
    ("harm", "<f8", (len(KINDS),)),
    ("flags", "<i8"),
    ("fingerprint", "<i8"),  # the same for lines with the same words
    ("visitor", "?"),  # the speaker has no seat, so Python has to keep their habits
    ("may_hold_contact", "?"),  # such as a phone number, which Python has to check
]


class Weights(NamedTuple):
    alphabet: np.ndarray
    rows: Spellings
    network: Network
    corrections: np.ndarray
    """What moderators' labels have taught: log-odds for hashed words and pairs. It may be empty."""
    phrases: np.ndarray
    """A `look_up` table of the policy's words. It may be empty."""
    thresholds: np.ndarray
    """For each of KINDS. One above 1 is never passed."""
    flags_spam: bool


@kernel
def log_odds(probability: float) -> float:
    return log((probability + 1e-7) / (1 - probability + 1e-7))


@kernel
def correction_features(words: np.ndarray, index: int) -> tuple[int, int, float]:
    """The rows for a word and for its pair with the one before, and what each counts for."""
    key, before = words[index]["key"], words[index - 1]["key"] if index else 0
    share = (0.25 if 0 < words[index]["row"] < _FUNCTION_WORDS else 1.0) / sqrt(len(words))
    return bucket(combine(0, key), CORRECTION_BITS), bucket(combine(before + 1, key), CORRECTION_BITS), share


@kernel
def _correct(corrections: np.ndarray, words: np.ndarray, chances: np.ndarray) -> None:
    for output in range(len(OUTPUTS)):
        chances[output] = log_odds(chances[output])
    for index in range(len(words)):
        word, pair, share = correction_features(words, index)
        for output in range(len(OUTPUTS)):
            chances[output] += share * (corrections[word, output] + PAIR_SHARE * corrections[pair, output])
    for output in range(len(OUTPUTS)):
        chances[output] = logistic(chances[output])


@kernel
def _may_hold_contact(text: bytes) -> bool:
    """Whether it has an @ inside a word, or enough digits close together."""
    digits = gap = 0
    for position in range(len(text)):
        byte = text[position]
        if 48 <= byte <= 57:
            digits, gap = (digits if gap <= 3 else 0) + 1, 0
        else:
            gap += 1 if byte < 48 else 4
        if digits >= _PHONE_DIGITS or (byte == 64 and position > 0 and text[position - 1] > 47):
            return True
    return False


@kernel
def _read_words(weights: Weights, text: bytes, work: np.ndarray) -> tuple[int, int]:
    """Leaves each output's probability at the start of `work`. Returns the words' fingerprint and their own flags."""
    buffers, chances = buffers_in(work[_BUFFERS:]), work[SCORES:]
    store(work, 0, zeros(SCORES, np.float64))
    position, fingerprint, flags = 0, SEED, 0
    while position < len(text):
        count, position = spell(weights.alphabet, text, position, buffers.letters, buffers.spelled)
        spelled = buffers.spelled[:count]
        for word in spelled:
            fingerprint = combine(fingerprint, word["key"]) if word["kind"] > STOP else fingerprint
        flags |= SPAM * (weights.flags_spam and echoes(spelled))
        if len(weights.phrases):
            flags |= LISTED * apply_phrases(weights.phrases, buffers.letters, spelled)
        words = buffers.found[: find_words(weights.rows, buffers, count)]
        floats = viewed(work[_FLOATS:], np.float32)
        score_stretch(weights.network, buffers.letters, words, buffers.numbers, floats, chances)
        if len(weights.corrections):
            _correct(weights.corrections, words, chances)
        store(work, 0, maximum(load(work, 0, SCORES), load(chances, 0, SCORES)))
    return fingerprint, flags


@kernel
def _read_text(weights: Weights, text: bytes, reading: Any, work: np.ndarray) -> None:
    reading["fingerprint"], flags = _read_words(weights, text, work)
    rude = work[RUDE]
    for output in range(INSULT, len(OUTPUTS)):
        chance = reading["harm"][output - INSULT] = rounded(work[output])
        flags |= (chance >= weights.thresholds[output - INSULT]) << (output - INSULT)
        rude = max(rude, chance) if output < SELF_HARM else rude
    reading["rude"], reading["flags"], reading["may_hold_contact"] = rounded(rude), flags, _may_hold_contact(text)


@kernel
def scan(weights: Weights, game: Arrays, text: bytes, tokens: np.ndarray, reading: Any, work: np.ndarray) -> None:
    _read_text(weights, text, reading, work)


@kernel
def read_alone(weights: Weights, text: bytes, readings: np.ndarray, work: np.ndarray) -> None:
    _read_text(weights, text, readings[0], work)


@kernel
def read_line(weights: Weights, game: Arrays, text: bytes, tokens: np.ndarray, reading: Any, work: np.ndarray) -> None:
    reading["wanted"] |= reading["may_hold_contact"]
    if weights.flags_spam and reading["type"] == MESSAGE:
        if reading["speaker"] == NOBODY:
            reading["wanted"] = reading["visitor"] = True
        else:
            reading["flags"] |= SPAM * floods(game.seats, reading["speaker"], reading["fingerprint"], reading["when"])


@kernel
def _write_harm(reading: Any, out: np.ndarray, at: int) -> int:
    at = put_probability(out, put(out, at, b',"rude":'), reading["rude"])
    start = end = put(out, at, b',"harm":{')
    for kind in range(len(KINDS)):
        if reading["harm"][kind] >= FAINTEST:
            end = put_probability(out, put_text(out, end, _KIND_NAMES, kind), reading["harm"][kind]) + 1
    if end > start:
        at = close(out, end, END_OBJECT)
    if reading["flags"]:
        at = put(out, at, b',"flags":[')
        for flag in range(len(FLAGS)):
            at = put_text(out, at, _FLAG_NAMES, flag) if reading["flags"] >> flag & 1 else at
        at = close(out, at, END_ARRAY)
    return at


@kernel
def write(weights: Weights, game: Arrays, reading: Any, out: np.ndarray, at: int, work: np.ndarray) -> int:
    return _write_harm(reading, out, at) if reading["type"] <= EDIT else at


@kernel
def write_alone(readings: np.ndarray, out: np.ndarray) -> int:
    return _write_harm(readings[0], out, 0)
