"""Scores a line's tones.

Each token gets a score from its word and its two word pairs. The line's score is its highest token's.
"""

from math import exp, log, sqrt
from typing import Any, NamedTuple

import numpy as np

from ..base.compiled import kernel
from ..base.native.memory import viewed
from ..base.text.ngram_kernel import letter_ngrams
from ..base.text.token_kernel import LOWERED, WORD
from ..base.text.word_kernel import combine, look_up

TONE_NAMES = ("kind", "funny", "crazy")
TONES = len(TONE_NAMES)
KIND, FUNNY, CRAZY = range(TONES)
LETTER_BITS = 16
_MAX_LETTERS = 16
MAX_LETTER_NGRAMS = 3 * _MAX_LETTERS
SHORT_LINE, LONG_LINE = 14, 48
"""Between these counts of tokens, a line's length changes its score: a stray word matters less in a long post."""
UNIT = 1 / 1024
"""The log-odds that one step of a stored weight stands for."""


class Tones(NamedTuple):
    rows: np.ndarray
    """A `look_up` table from a word or a pair to its row in `weights`. Row 0, all zeros, is for the unknown."""
    weights: np.ndarray
    """A column for each tone. A known word's weights include its letters'."""
    letters: np.ndarray
    """Hashed runs of letters, which score unknown words."""
    base: np.ndarray
    """For each tone, the bias and the weight of the `length_term`."""


@kernel
def logistic(log_odds: float) -> float:
    return 1 / (1 + exp(-log_odds))


@kernel
def length_term(tokens: int) -> float:
    return 0.0 if tokens <= SHORT_LINE else log(min(tokens, LONG_LINE) / SHORT_LINE)


@kernel
def spell(text: bytes, start: int, end: int, runs: np.ndarray) -> int:
    """Fills `runs` with the rows of a word's letters, read without its stretching. Returns their count."""
    plain: Any = viewed(runs[MAX_LETTER_NGRAMS:], np.uint8)
    size = 0
    while start < end and size < _MAX_LETTERS:
        letter, repeats = LOWERED[text[start]], 1
        while start + repeats < end and LOWERED[text[start + repeats]] == letter:
            repeats += 1
        plain[size] = letter
        size += 1
        start += repeats if repeats > 2 else 1
    return letter_ngrams(plain, 0, size, LETTER_BITS, runs, 0)


@kernel
def _spelled(tones: Tones, text: bytes, start: int, end: int, runs: np.ndarray) -> tuple[int, int, int]:
    count = spell(text, start, end, runs)
    kind = funny = crazy = 0
    for index in range(count):
        weights = tones.letters[runs[index]]
        kind += weights[KIND]
        funny += weights[FUNNY]
        crazy += weights[CRAZY]
    scale = 1 / sqrt(count)
    return int(kind * scale), int(funny * scale), int(crazy * scale)


@kernel
def score_tones(tones: Tones, text: bytes, line: np.ndarray, work: np.ndarray) -> tuple[float, float, float]:
    """The probabilities that the line is kind, funny and crazy."""
    if len(line) == 0:
        return 0.0, 0.0, 0.0
    weights, base, length = tones.weights, tones.base, length_term(len(line))
    kindest = funniest = craziest = -(1 << 30)
    before = look_up(tones.rows, combine(0, line[0]["word"]))
    for index in range(len(line)):
        token = line[index]
        word = look_up(tones.rows, token["word"])
        following = line[index + 1]["word"] if index + 1 < len(line) else 0
        after = look_up(tones.rows, combine(token["word"], following))
        kind = funny = crazy = 0
        if word == 0 and token["kind"] == WORD:
            kind, funny, crazy = _spelled(tones, text, token["start"], token["end"], viewed(work, np.int32))
        kindest = max(kindest, kind + weights[word, KIND] + weights[before, KIND] + weights[after, KIND])
        funniest = max(funniest, funny + weights[word, FUNNY] + weights[before, FUNNY] + weights[after, FUNNY])
        craziest = max(craziest, crazy + weights[word, CRAZY] + weights[before, CRAZY] + weights[after, CRAZY])
        before = after
    return (
        logistic(kindest * UNIT + base[KIND, 0] + base[KIND, 1] * length),
        logistic(funniest * UNIT + base[FUNNY, 0] + base[FUNNY, 1] * length),
        logistic(craziest * UNIT + base[CRAZY, 0] + base[CRAZY, 1] * length),
    )
