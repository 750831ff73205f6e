"""Scores a line's tones.

Each token gets a score from its word, its two word pairs and, for rudeness, the words near it. The line's score is its
highest token's, so no amount of harmless text hides an insult.
"""

from math import exp, log, sqrt
from typing import Any, NamedTuple

import numpy as np

from ..base.compiled import kernel
from ..base.text.ngram_kernel import letter_ngrams
from ..base.text.token_kernel import LOWERED, WORD
from ..base.text.word_kernel import combine, look_up

RUDE, KIND, FUNNY, CRAZY, NEARBY, IN_LONG_LINE = range(6)
TONES = 4
TONE_COLUMNS = 6
LETTER_BITS = 16
_MAX_LETTERS = 16
MAX_LETTER_NGRAMS = 3 * _MAX_LETTERS
REACH = 3
"""How many tokens on each side count as near."""
SHORT_LINE, LONG_LINE = 14, 48
"""Between these counts of tokens, a line's length changes its score: a stray oath matters less in a long post."""
UNIT = 1 / 1024
"""The log-odds that one step of a stored weight stands for."""


class Tones(NamedTuple):
    rows: np.ndarray
    """A `look_up` table from a word or a pair to its row in `weights`. Row 0, all zeros, is for the unknown."""
    weights: np.ndarray
    """A column for each tone, and two more for rudeness. A known word's weights include its letters'."""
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
    plain: Any = runs[MAX_LETTER_NGRAMS:].view(np.uint8)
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
def _spelled(tones: Tones, text: bytes, start: int, end: int, runs: np.ndarray) -> tuple[int, int, int, int]:
    count = spell(text, start, end, runs)
    rude = kind = funny = crazy = 0
    for index in range(count):
        weights = tones.letters[runs[index]]
        rude += weights[RUDE]
        kind += weights[KIND]
        funny += weights[FUNNY]
        crazy += weights[CRAZY]
    scale = 1 / sqrt(count)
    return int(rude * scale), int(kind * scale), int(funny * scale), int(crazy * scale)


@kernel
def score_tones(tones: Tones, text: bytes, line: np.ndarray, work: np.ndarray) -> tuple[float, float, float, float]:
    """The probabilities that the line is rude, kind, funny and crazy."""
    if len(line) == 0:
        return 0.0, 0.0, 0.0, 0.0
    # Rings of the latest 8 tokens: a token's rudeness is complete only when REACH more have been read.
    scratch = work.view(np.int32)
    own, nearby, runs = scratch[:8], scratch[8:16], scratch[16:]
    nearby[:] = 0
    weights, base, length = tones.weights, tones.base, length_term(len(line))
    rudest = kindest = funniest = craziest = -(1 << 30)
    around = 0
    before = look_up(tones.rows, combine(0, line[0]["word"]))
    for index in range(len(line) + REACH):
        near = 0
        if index < len(line):
            token = line[index]
            word = look_up(tones.rows, token["word"])
            following = line[index + 1]["word"] if index + 1 < len(line) else 0
            after = look_up(tones.rows, combine(token["word"], following))
            rude = kind = funny = crazy = 0
            if word == 0 and token["kind"] == WORD:
                rude, kind, funny, crazy = _spelled(tones, text, token["start"], token["end"], runs)
            rude += int(
                length * (weights[word, IN_LONG_LINE] + weights[before, IN_LONG_LINE] + weights[after, IN_LONG_LINE])
            )
            own[index & 7] = rude + weights[word, RUDE] + weights[before, RUDE] + weights[after, RUDE]
            kindest = max(kindest, kind + weights[word, KIND] + weights[before, KIND] + weights[after, KIND])
            funniest = max(funniest, funny + weights[word, FUNNY] + weights[before, FUNNY] + weights[after, FUNNY])
            craziest = max(craziest, crazy + weights[word, CRAZY] + weights[before, CRAZY] + weights[after, CRAZY])
            near = weights[word, NEARBY] + weights[after, NEARBY]
            before = after
        around += near - nearby[(index - 2 * REACH - 1) & 7]
        nearby[index & 7] = near
        if index >= REACH:
            rudest = max(rudest, own[(index - REACH) & 7] + around)
    return (
        logistic(rudest * UNIT + base[RUDE, 0] + base[RUDE, 1] * length),
        logistic(kindest * UNIT + base[KIND, 0] + base[KIND, 1] * length),
        logistic(funniest * UNIT + base[FUNNY, 0] + base[FUNNY, 1] * length),
        logistic(craziest * UNIT + base[CRAZY, 0] + base[CRAZY, 1] * length),
    )
