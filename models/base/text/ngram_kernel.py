"""Hashed word and character n-grams of one line, for linear models."""

import numpy as np

from ..compiled import kernel
from .token_kernel import LOWERED
from .word_kernel import bucket, combine

MAX_WORDS = 256
"""Tokens past this many are not read."""
_MAX_LETTERS = 16
MAX_NGRAMS = MAX_WORDS * (2 + 3 * _MAX_LETTERS) + 1
"""How many entries `out` must have room for."""
_EDGE = 32


@kernel
def word_ngrams(line: np.ndarray, bits: int, out: np.ndarray, count: int) -> int:
    """Appends the rows, below 2**bits, of each word and each pair of words to `out[:count]`. Returns the new count.

    The line's two edges count as words in pairs.
    """
    previous = 0
    for index in range(min(len(line), MAX_WORDS)):
        word = line[index]["word"]
        out[count] = bucket(word, bits)
        out[count + 1] = bucket(combine(previous, word), bits)
        count += 2
        previous = word
    out[count] = bucket(combine(previous, 0), bits)
    return count + 1


@kernel
def letter_ngrams(text: bytes, start: int, end: int, bits: int, out: np.ndarray, count: int) -> int:
    """Appends the rows of one word's runs of 3, 4 and 5 characters, counting its two edges as characters."""
    end = min(end, start + _MAX_LETTERS)
    window = _EDGE
    for position in range(start, end + 1):
        window = (window << 8 | (int(LOWERED[text[position]]) if position < end else _EDGE)) & 0xFFFFFFFFFF
        for size in range(3, min(position - start + 2, 5) + 1):
            run = window & ((1 << 8 * size) - 1)
            out[count] = bucket(combine(run & 0xFFFFFF, run >> 24), bits)
            count += 1
    return count
