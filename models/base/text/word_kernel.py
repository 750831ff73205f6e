"""Word hashes. Models see a word only as its 32-bit FNV-1a hash, in lower case and without apostrophes."""

import re
from collections.abc import Iterable
from itertools import groupby

import numpy as np
from numba.extending import register_jitable

from ....schemas.text import normalised
from ..compiled import kernel

SEED = 0x811C9DC5
_NON_ASCII = re.compile(r"[^\x00-\x7f]+")
_PLAIN_PUNCTUATION = str.maketrans(
    {"\u2018": "'", "\u2019": "'", "\u201c": '"', "\u201d": '"', "\u2013": "-", "\u2014": "-"}
    | dict.fromkeys("\ufe0f\u200b\u200d\ufeff")
)


@register_jitable
def mix(state: int, value: int) -> int:
    """Adds a byte to a hash."""
    return ((state ^ value) * 16777619) & 0xFFFFFFFF


@register_jitable
def combine(first: int, second: int) -> int:
    """The hash of an ordered pair of hashes or small numbers, such as a bigram."""
    return ((first * 0x2545F491 + second + 1) & 0xFFFFFFFF) * 0x3D4D51CB >> 15 & 0xFFFFFFFF


@register_jitable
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
    return hash_table(values, slots_per_key=4)


def hash_table(values: dict[int, int], slots_per_key: int) -> np.ndarray:
    """A table for `look_up`. Neither a hash nor a value may be zero."""
    table = np.zeros((1 << (slots_per_key * len(values)).bit_length(), 2), np.uint32)
    for key, value in values.items():
        slot = key % len(table)
        while table[slot, 0]:
            slot = (slot + 1) % len(table)
        table[slot] = key, value
    return table


@kernel
def look_up(table: np.ndarray, word: int) -> int:
    """The word's value in a `word_table`, or 0."""
    mask = len(table) - 1
    slot = word & mask
    while table[slot, 0] != 0:
        if table[slot, 0] == word:
            return int(table[slot, 1])
        slot = (slot + 1) & mask
    return 0
