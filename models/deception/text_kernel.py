"""Hashed text features: a speaker's own words, and the words around a mention of someone else."""

import numpy as np

from ..base.compiled import kernel
from ..base.native.memory import viewed
from ..base.native.vectors import Vector, load, store, widened, zeros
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
STYLE_ROW = MAX_STYLES + 1
_STYLE_BITS = np.arange(STYLE_ROW, dtype=np.int32)


@kernel
def _add_once(row: int, token: int, seen: np.ndarray, out: np.ndarray, count: int) -> int:
    slot = row & (len(seen) - 1)
    while (seen[slot] != -1) & (seen[slot] != row):
        slot = (slot + 1) & (len(seen) - 1)
    is_new = seen[slot] != row
    seen[slot], out[count] = row, token << OWN_BITS | row
    return count + is_new


@kernel
def own_features(line: np.ndarray, out: np.ndarray) -> int:
    """Each distinct word and pair of words, once. Returns how many entries of `out` it filled."""
    size = 32
    while size < 8 * len(line):
        size *= 2
    # The rows that this line has had so far, as an open hash table after the entries. It is roomy, to seldom branch.
    seen = viewed(out[2 * len(line) + 1 :], np.int32)
    for slot in range(size):
        seen[slot] = -1
    count = previous = 0
    for index in range(len(line)):
        word = line[index]["word"]
        count = _add_once(bucket(word, OWN_BITS), index, seen[:size], out, count)
        count = _add_once(bucket(combine(previous, word), OWN_BITS), index, seen[:size], out, count)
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
    in_order = out[count : count + 5]
    in_order[0], in_order[1], in_order[2], in_order[3] = before, after, lead_in, follow_on
    in_order[4] = combine(before, after)
    for place in range(len(in_order)):
        in_order[place] = at << OWN_BITS | bucket(combine(in_order[place], place + 3), ABOUT_BITS)
    return count + len(in_order)


@kernel
def total_weight(table: np.ndarray, features: np.ndarray) -> float:
    """A table smaller than the features' range shares its rows among them."""
    total, mask = 0, len(table) - 1
    for index in range(len(features)):
        total += int(table[features[index] & mask])
    return total * TEXT_UNIT


@kernel
def total_by_style(table: np.ndarray, features: np.ndarray, totals: np.ndarray) -> Vector:
    """Fills `totals` with each style's weight in steps of STYLE_UNIT. Returns how many features are its jargon."""
    weights = jargon = zeros(STYLE_ROW, np.int32)
    for feature in features:
        row = feature & (len(table) - 1)
        weights += widened(load(table, (row, 0), STYLE_ROW), np.int32)
        jargon += ((zeros(STYLE_ROW, np.int32) + table[row, JARGON]) >> load(_STYLE_BITS, 0, STYLE_ROW)) & 1
    store(totals, 0, weights)
    return jargon


@kernel
def add_by_style(totals: np.ndarray, sums: np.ndarray) -> None:
    for style in range(MAX_STYLES):
        sums[style] += totals[style] * STYLE_UNIT
