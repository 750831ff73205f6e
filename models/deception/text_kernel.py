"""Hashed text features: a speaker's own words, and the words around a mention of someone else."""

import numpy as np

from ..base.compiled import kernel
from ..base.text.token_kernel import BREAK
from ..base.text.word_kernel import bucket, combine

OWN_BITS, ABOUT_BITS = 20, 18
MAX_STYLES = 7
JARGON = MAX_STYLES
"""A row of a table by style has a weight for each style, and in this column a bit for each whose jargon it is."""
TEXT_UNIT, STYLE_UNIT = 2.0**-13, 2.0**-6
"""What 1 is worth in a community's own table, and in a table by style. Integers add up the same in any order."""
MAX_TOKENS_READ = 2000
MAX_MENTIONS_READ = 100
ROOM_FOR_FEATURES = 8 * MAX_TOKENS_READ
"""How many integers `out` must hold."""
# An entry of `out` has the table's row in its low bits, and the index of the token behind it above them.
ROW_MASK = (1 << OWN_BITS) - 1
_BEFORE, _AFTER = 6, 10


@kernel
def own_features(line: np.ndarray, out: np.ndarray) -> int:
    """Each distinct word and pair of words, once. Returns how many entries of `out` it filled."""
    size = 16
    while size < 3 * len(line):
        size *= 2
    # The rows that this line has had so far, as an open hash table after the entries.
    seen = out[2 * len(line) :]
    for slot in range(size):
        seen[slot] = -1
    count = previous = 0
    for index in range(len(line)):
        word = line[index]["word"]
        for row in (bucket(word, OWN_BITS), bucket(combine(previous, word), OWN_BITS)):
            slot = row & (size - 1)
            while seen[slot] != -1 and seen[slot] != row:
                slot = (slot + 1) & (size - 1)
            if seen[slot] == -1:
                seen[slot] = row
                out[count] = index << OWN_BITS | row
                count += 1
        previous = word
    return count


@kernel
def about_features(line: np.ndarray, at: int, out: np.ndarray) -> int:
    """The words before and after the name at `at`, within its paragraph, and those next to it in order."""
    first, last = at, at
    while first > max(0, at - _BEFORE) and line[first - 1]["kind"] != BREAK:
        first -= 1
    while last < min(len(line) - 1, at + _AFTER) and line[last + 1]["kind"] != BREAK:
        last += 1
    count = 0
    for index in range(first, last + 1):
        if index != at:
            out[count] = index << OWN_BITS | bucket(combine(line[index]["word"], 1 if index < at else 2), ABOUT_BITS)
            count += 1
    before, after = line[at - 1]["word"] if at > first else 0, line[at + 1]["word"] if at < last else 0
    lead_in = combine(line[at - 2]["word"] if at - 1 > first else 0, before)
    follow_on = combine(after, line[at + 2]["word"] if at + 1 < last else 0)
    for place, words in enumerate((before, after, lead_in, follow_on, combine(before, after))):
        out[count] = at << OWN_BITS | bucket(combine(words, place + 3), ABOUT_BITS)
        count += 1
    return count


@kernel
def total_weight(table: np.ndarray, features: np.ndarray) -> float:
    """A table smaller than the features' range shares its rows among them."""
    total, mask = 0, len(table) - 1
    for index in range(len(features)):
        total += int(table[features[index] & mask])
    return total * TEXT_UNIT


@kernel
def add_by_style(table: np.ndarray, features: np.ndarray, sums: np.ndarray) -> None:
    mask = len(table) - 1
    for style in range(MAX_STYLES):
        total = 0
        for index in range(len(features)):
            total += table[features[index] & mask, style]
        sums[style] += total * STYLE_UNIT


@kernel
def count_jargon(table: np.ndarray, features: np.ndarray, counts: np.ndarray) -> None:
    mask = len(table) - 1
    for index in range(len(features)):
        styles = int(table[features[index] & mask, JARGON])
        if styles:
            for style in range(MAX_STYLES):
                counts[style] += styles >> style & 1
