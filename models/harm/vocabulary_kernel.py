"""Finds spelled words in the vocabulary, joining what was broken up and parting what was run together."""

from typing import Any, NamedTuple

import numpy as np

from ..base.compiled import also_in_kernels, kernel
from ..base.native.memory import viewed
from ..base.text.word_kernel import SEED, bucket, combine, look_up, mix, table_of
from .spelling_kernel import LETTERS, MAX_LETTERS, MAX_WORDS, NUMBER, SPACED, STOP, WORD, key_of

SQUEEZED = mix(SEED, 1)
"""Starts the hash under which a word is listed without its doubled letters."""
NUMBERS = np.array([mix(SEED, 48), mix(mix(SEED, 48), 48)])
"""All numbers are read as 0 or as 00."""
BASIC_ROWS = 4096
"""The first rows are plain English words, the only ones into which an unknown word is parted."""
COMMON_ROWS = 20_000
LETTER_BITS = 16
MAX_RUNS = 3 * MAX_LETTERS
MAX_FOUND = 2 * MAX_WORDS
_LONGEST_PIECE = 14
_MOST_PIECES = 4
_PIECE_COST = 1 << 16
_NO_WAY = 1 << 30
_WORDS_OF_ONE_LETTER = (97, 105, 117)


class Spellings(NamedTuple):
    """`look_up` tables from a spelling to its row in the network."""

    every: np.ndarray
    basic: np.ndarray
    """Those of the BASIC_ROWS alone. It is small enough to try many spellings in."""


def spellings_of(keys: np.ndarray, rows: np.ndarray) -> Spellings:
    return Spellings(table_of(keys, rows), table_of(keys[rows < BASIC_ROWS], rows[rows < BASIC_ROWS]))


class Buffers(NamedTuple):
    letters: np.ndarray
    spelled: np.ndarray
    found: np.ndarray
    numbers: np.ndarray
    """Room for the search in `_part`, and for `letter_runs`."""


_SIZES = (8 + MAX_WORDS * MAX_LETTERS // 2, MAX_WORDS * WORD.itemsize // 8, MAX_FOUND * WORD.itemsize // 8, 256)
_SPELLED, _FOUND, _NUMBERS, BUFFERS_END = np.cumsum(_SIZES).tolist()


@also_in_kernels
def buffers_in(work: np.ndarray) -> Buffers:
    """They take up `work[:BUFFERS_END]`."""
    return Buffers(
        viewed(work[:_SPELLED], np.int32),
        viewed(work[_SPELLED:_FOUND], WORD),
        viewed(work[_FOUND:_NUMBERS], WORD),
        viewed(work[_NUMBERS:BUFFERS_END], np.int32),
    )


@kernel
def letter_runs(letters: np.ndarray, first: int, last: int, out: np.ndarray) -> int:
    """Fills `out` with the rows of a word's runs of 3, 4 and 5 letters, edges included. Returns their count."""
    count = 0
    for start in range(first - 1, last - 1):
        state = SEED
        for place in range(start, min(start + 5, last + 1)):
            state = mix(state, int(letters[place]) if first <= place < last else 32)
            if place - start >= 2:
                out[count] = bucket(combine(state, 0), LETTER_BITS)
                count += 1
    return count


@kernel
def _row_of(rows: np.ndarray, letters: np.ndarray, word: Any) -> int:
    """`word` comes with the row of its plain spelling."""
    if word["kind"] == NUMBER:
        return look_up(rows, NUMBERS[int(word["last"] - word["first"] > 1)])
    row = np.int64(word["row"])
    if word["kind"] == LETTERS:
        if row == 0 or (word["stretched"] and row >= BASIC_ROWS):
            row = look_up(rows, key_of(letters, word["first"], word["last"], SQUEEZED, True)) or row
        if row == 0 and word["first"] + 2 < word["stem"] < word["last"]:
            row = look_up(rows, key_of(letters, word["first"], word["stem"], SEED, False))
    return row


@kernel
def _part(spellings: Spellings, buffers: Buffers, whole: Any, count: int) -> int:
    """Adds the fewest known words that spell `whole` to `found[:count]`. Returns the count, unchanged if none do."""
    letters, first, size = buffers.letters, int(whole["first"]), int(whole["last"] - whole["first"])
    spaced = whole["kind"] == SPACED
    rows = spellings.every if spaced else spellings.basic
    cost, back = buffers.numbers[: size + 1], buffers.numbers[size + 1 :]
    for end in range(size + 1):
        cost[end] = _NO_WAY if end else 0
    for start in range(size):
        key = SEED
        for end in range(start + 1, min(start + _LONGEST_PIECE, size) + 1 if cost[start] < _NO_WAY else 0):
            letter = int(letters[first + end - 1])
            key = mix(key, letter)
            row = look_up(rows, key)
            if end - start == 1:
                row = COMMON_ROWS - 1 if spaced else row * (letter in _WORDS_OF_ONE_LETTER)
            if 0 < row < COMMON_ROWS and cost[start] + _PIECE_COST + row < cost[end]:
                cost[end], back[end] = cost[start] + _PIECE_COST + row, start
    pieces, end = 0, size
    while end > 0 and cost[size] < _NO_WAY:
        pieces, end = pieces + 1, int(back[end])
    # Almost any short name is a few tiny words. And the rest of the stretch must still fit.
    if (3 * pieces > size + 1 and not spaced) or count + pieces > MAX_FOUND - MAX_WORDS:
        return count
    end = size
    for index in range(count + pieces - 1, count - 1, -1):
        buffers.found[index] = whole
        piece = buffers.found[index]
        piece["first"], piece["last"], piece["kind"] = first + back[end], first + end, LETTERS
        piece["key"] = key_of(letters, piece["first"], piece["last"], SEED, False)
        piece["row"] = look_up(spellings.every, piece["key"])
        end = int(back[end])
    return count + pieces


@kernel
def _join(basic: np.ndarray, letters: np.ndarray, words: np.ndarray, index: int) -> int:
    """Mends a basic word that starts at `index`, if spaces or marks broke it up. Returns its last piece's place."""
    word, pieces, joined = words[index], 1, index
    broken = not 0 < word["row"] < COMMON_ROWS
    for later in range(index + 1, len(words)):
        piece = words[later]
        if piece["kind"] <= STOP and piece["start"] == words[later - 1]["end"] and later < index + 2 * _MOST_PIECES:
            continue
        broken |= piece["start"] == words[later - 1]["end"] or not 0 < piece["row"] < COMMON_ROWS
        pieces += 1
        if piece["kind"] < LETTERS or pieces > _MOST_PIECES or not broken:
            break
        key = key_of(letters, word["first"], piece["last"], SEED, False)
        row = look_up(basic, key)
        if row:
            word["key"], word["row"], word["last"], word["end"] = key, row, piece["last"], piece["end"]
            joined = later
    return joined


@kernel
def find_words(spellings: Spellings, buffers: Buffers, spelled: int) -> int:
    """Turns `spelled[:spelled]` into `found`, each with its row. Returns their count."""
    letters, words = buffers.letters, buffers.spelled[:spelled]
    # In a loop of their own, the look-ups wait for memory side by side.
    for word in words:
        word["row"] = look_up(spellings.every, word["key"])
    for word in words:
        if (word["row"] == 0) | (word["stretched"] != 0) | (word["kind"] == NUMBER):
            word["row"] = _row_of(spellings.every, letters, word)
    count = index = 0
    while index < spelled:
        word, parted = words[index], count
        if word["kind"] == SPACED:
            while index + 1 < spelled and words[index + 1]["kind"] == SPACED:
                index += 1
            word["last"], word["end"], word["row"] = words[index]["last"], words[index]["end"], 0
            parted = _part(spellings, buffers, word, count)
            word["last"] = min(word["last"], word["first"] + MAX_LETTERS)
        elif word["kind"] == LETTERS:
            index = _join(spellings.basic, letters, words, index)
            if word["row"] == 0:
                parted = _part(spellings, buffers, word, count)
        if parted == count:
            buffers.found[count] = word
        count, index = max(parted, count + 1), index + 1
    return count
