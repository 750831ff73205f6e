"""Word hashes. Models see a word only as its 32-bit FNV-1a hash, in lower case and without apostrophes."""

import re
from collections.abc import Iterable
from itertools import groupby

import numpy as np

from ....schemas.text import normalised
from ..compiled import also_in_kernels, kernel
from ..native.memory import aligned_zeros
from ..native.vectors import largest, load

SEED = 0x811C9DC5
_ROW = 8
NO_TABLE = np.zeros((0, 2, _ROW), np.uint32)
"""Stands for a table that is not to be looked in."""
_NON_ASCII = re.compile(r"[^\x00-\x7f]+")
_PLAIN_PUNCTUATION = str.maketrans(
    {"\u2018": "'", "\u2019": "'", "\u201c": '"', "\u201d": '"', "\u2013": "-", "\u2014": "-"}
    | dict.fromkeys("\ufe0f\u200b\u200d\ufeff")
)


@also_in_kernels
def mix(state: int, value: int) -> int:
    """Adds a byte to a hash."""
    return ((state ^ value) * 16777619) & 0xFFFFFFFF


@also_in_kernels
def combine(first: int, second: int) -> int:
    """The hash of an ordered pair of hashes or small numbers, such as a bigram."""
    return ((first * 0x2545F491 + second + 1) & 0xFFFFFFFF) * 0x3D4D51CB >> 15 & 0xFFFFFFFF


@also_in_kernels
def bucket(feature: int, bits: int) -> int:
    """A hash's row in a table of 2**bits weights."""
    return (feature * 0x61C88647 & 0xFFFFFFFF) >> (32 - bits)


def prepare(text: str) -> bytes:
    """Text as the tokenizer reads it: UTF-8, with all but ASCII folded to plain lower case."""
    return text.encode() if text.isascii() else _NON_ASCII.sub(_fold, text).encode()


def _fold(match: re.Match[str]) -> str:
    return normalised("NFKC", match[0]).casefold().translate(_PLAIN_PUNCTUATION)


def word_hash(word: str) -> int:
    """The hash that the tokenizer gives a single token."""
    state = SEED
    for byte, run in groupby(prepare(word).lower().replace(b"'", b"")):
        # Stretched words and marks ("sooooo", "???") count as doubled. Digits are kept as they are.
        count = len(list(run))
        for _ in range(count if 48 <= byte <= 57 else min(count, 2)):
            state = mix(state, byte)
    return state


def word_table(classes: Iterable[tuple[Iterable[str], int]]) -> np.ndarray:
    """A table for `look_up`, from (words, value) pairs. The values of a word that is listed twice are or-ed."""
    values: dict[int, int] = {}
    for words, value in classes:
        for key in map(word_hash, words):
            values[key] = values.get(key, 0) | value
    return hash_table(values)


def hash_table(values: dict[int, int]) -> np.ndarray:
    """A table for `look_up`. Neither a hash nor a value may be zero."""
    return table_of(np.fromiter(values, np.int64, len(values)), np.fromiter(values.values(), np.int64, len(values)))


def table_of(keys: np.ndarray, values: np.ndarray) -> np.ndarray:
    """A row is one cache line: _ROW keys, then their values. The keys that a row has no room for go on in the next.

    Only the first half of the rows are any key's own, so there always is a next.
    """
    table = aligned_zeros((2 << (len(keys) // (_ROW // 2)).bit_length(), 2, _ROW), np.uint32)
    homes = (keys & (len(table) // 2 - 1)).astype(np.int64)
    order, ranks = np.argsort(homes), np.arange(len(keys))
    rows, places = np.divmod(ranks + np.maximum.accumulate(homes[order] * _ROW - ranks), _ROW)
    table[rows, 0, places], table[rows, 1, places] = keys[order], values[order]
    return table


def entries_of(table: np.ndarray) -> np.ndarray:
    """A table's (key, value) pairs, in order."""
    pairs = table.transpose(0, 2, 1).reshape(-1, 2)
    return np.unique(pairs[pairs[:, 0] != 0], axis=0)


@kernel
def look_up(table: np.ndarray, word: int) -> int:
    """The word's value in a `hash_table`, or 0. A whole row is compared at once, so there is no branch to guess."""
    row = word & ((len(table) >> 1) - 1)
    while True:
        value = largest(load(table, (row, 1, 0), _ROW) & (load(table, (row, 0, 0), _ROW) == word))
        if table[row, 0, _ROW - 1] == 0 or value:
            return np.int64(value)
        row += 1
