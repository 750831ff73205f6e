"""Reads one line for harm. Players' names are not masked, so no name can hide a word."""

from math import log, sqrt
from typing import Any, NamedTuple

import numpy as np

from ..base.compiled import kernel
from ..base.layout import Arrays
from ..base.reading_kernel import rounded
from ..base.text.token_kernel import NOBODY
from ..base.text.word_kernel import SEED, bucket, combine
from .network_kernel import FLOATS, INSULT, OUTPUTS, RUDE, SCORES, SELF_HARM, Network, logistic, score_stretch
from .policy_kernel import apply_phrases
from .spam_kernel import echoes, floods
from .spelling_kernel import STOP, spell
from .vocabulary_kernel import BUFFERS_END, buffers_in, find_words

KINDS = OUTPUTS[INSULT:]
FLAGS = (*KINDS, "spam", "listed")
"""Each has a bit in the reading's `flags`."""
SPAM, LISTED = 1 << FLAGS.index("spam"), 1 << FLAGS.index("listed")
FAINTEST = 0.01
CORRECTION_BITS = 16
PAIR_SHARE = 0.5
_FUNCTION_WORDS = 120
_PHONE_DIGITS = 7

READING_FIELDS = [
    ("rude", "<f8"),
    ("harm", "<f8", (len(KINDS),)),
    ("flags", "<i8"),
    ("fingerprint", "<i8"),  # the same for lines with the same words
    ("any_harm", "?"),  # there is a flag, or some harm is at least FAINTEST
    ("may_hold_contact", "?"),  # such as a phone number, which Python has to check
]


class Weights(NamedTuple):
    alphabet: np.ndarray
    rows: np.ndarray
    """A `look_up` table from a spelling to its row in the network."""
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
def read_text(weights: Weights, text: bytes, reading: Any, work: np.ndarray) -> None:
    """Fills in the reading from the text alone."""
    buffers, rest = buffers_in(work), work[BUFFERS_END:]
    chances, worst, floats = rest[SCORES : 3 * SCORES], rest[:SCORES], rest[3 * SCORES : FLOATS].view(np.float32)
    worst[:] = 0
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
        score_stretch(weights.network, buffers.letters, words, buffers.numbers, floats, chances)
        if len(weights.corrections):
            _correct(weights.corrections, words, chances)
        for output in range(len(OUTPUTS)):
            worst[output] = max(worst[output], chances[output])
    rude, any_harm = worst[RUDE], False
    for output in range(INSULT, len(OUTPUTS)):
        chance = reading["harm"][output - INSULT] = rounded(worst[output])
        flags |= (chance >= weights.thresholds[output - INSULT]) << (output - INSULT)
        any_harm |= chance >= FAINTEST
        rude = max(rude, chance) if output < SELF_HARM else rude
    reading["rude"], reading["flags"], reading["fingerprint"] = rounded(rude), flags, fingerprint
    reading["any_harm"], reading["may_hold_contact"] = any_harm or flags != 0, _may_hold_contact(text)


@kernel
def read_line(weights: Weights, game: Arrays, text: bytes, tokens: np.ndarray, reading: Any, work: np.ndarray) -> None:
    read_text(weights, text, reading, work)
    seated = reading["speaker"] != NOBODY and not reading["edit"]
    if (
        seated
        and weights.flags_spam
        and floods(game.seats, reading["speaker"], reading["fingerprint"], reading["when"])
    ):
        reading["flags"] |= SPAM
        reading["any_harm"] = True


@kernel
def read_alone(weights: Weights, text: bytes, readings: np.ndarray, work: np.ndarray) -> None:
    read_text(weights, text, readings[0], work)
