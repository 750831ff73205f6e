"""Describes each token of a line by eight hashed features.

They are the word; the two words before it and the one after; the pair and the triple that it ends; its place, with how
its sentence ends; and its skeleton.
"""

import numpy as np

from ..compiled import kernel
from ..text.name_kernel import NAME
from ..text.token_kernel import BREAK, MARK, WORD
from ..text.word_kernel import combine

SLOTS = 8
"""Features per token."""
HEAD, TAIL = 24, 32
"""A longer line is read by this many tokens from each end."""
MAX_FEATURES = (HEAD + TAIL) * SLOTS
WORD_SLOT, PAIR_SLOT = 0, 4
SHOWS_WORD = ((0, 0), (1, 1), (2, 2), (-1, 3), (0, 4), (1, 4), (0, 5), (1, 5), (2, 5))
"""The features that a word is part of, as (tokens after it, slot)."""

_EDGE = 1
_STOPS = np.zeros(256, np.uint8)
_STOPS[list(b".!?\n")] = 1, 2, 3, 1


@kernel
def tokens_read(line: np.ndarray) -> int:
    return min(len(line), HEAD + TAIL)


@kernel
def token_read(line: np.ndarray, place: int) -> int:
    """The index in the line of one of the `tokens_read`."""
    return place if place < HEAD else place + len(line) - tokens_read(line)


@kernel
def _stop(text: bytes, line: np.ndarray, index: int) -> int:
    """Which kind of sentence ending this token is, or 0."""
    return int(_STOPS[text[line[index]["start"]]])


@kernel
def _describe(text: bytes, line: np.ndarray, first: int, stop: int, out: np.ndarray, count: int) -> int:
    before = previous = _EDGE
    place = sentence_end = ending = 0
    for index in range(first, stop):
        token = line[index]
        word = int(token["word"])
        if index == first or index > sentence_end:
            sentence_end, place = index, 0
            while sentence_end < stop - 1 and _stop(text, line, sentence_end) == 0:
                sentence_end += 1
            # One trailing token, often an emoji or a name, does not count as another sentence.
            ending = _stop(text, line, sentence_end) * 4 + (index == 0) * 2 + (sentence_end >= len(line) - 2)
        skeleton = token["skeleton"] if (token["kind"] == WORD) & (word != NAME) else token["kind"]
        slots = out[count:]
        slots[0] = combine(0, word)
        slots[1] = combine(1, previous)
        slots[2] = combine(2, before)
        slots[3] = combine(3, line[index + 1]["word"] if index + 1 < len(line) else _EDGE)
        slots[4] = pair = combine(previous + SLOTS, word)
        slots[5] = combine(pair, before)
        slots[6] = combine(6, (min(place, 3) * 16 + ending) * 8 + min(len(line), 7))
        slots[7] = combine(7, skeleton)
        count += SLOTS
        place = 0 if token["kind"] == MARK or token["kind"] == BREAK else place + 1
        before, previous = previous, word
    return count


@kernel
def describe(text: bytes, line: np.ndarray, out: np.ndarray) -> int:
    """Fills `out` with SLOTS hashes for each token that is read, and returns how many hashes that is."""
    if len(line) <= HEAD + TAIL:
        return _describe(text, line, 0, len(line), out, 0)
    count = _describe(text, line, 0, HEAD, out, 0)
    return _describe(text, line, len(line) - TAIL, len(line), out, count)
