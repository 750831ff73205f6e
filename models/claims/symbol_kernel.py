"""Turns a line's tokens into the grammar's symbols. A name or a role carries its seat or its number along."""

from typing import Any

import numpy as np

from ..base.compiled import kernel
from ..base.text.token_kernel import BREAK, KINDS, LOWERED, NOBODY, NUMBER, WORD, extend_hash
from ..base.text.word_kernel import SEED, combine, look_up, word_hash

BUILT_IN = ("other", "stop", "name", "me", "owns", "number", "deed", "plain", "power", "seer", "mason", "wolf", "rogue")
OTHER, STOP, NAME, ME, OWNS, NUMERAL, ACT, PLAIN, POWER, SEER, MASON, WOLF, ROGUE = range(len(BUILT_IN))
TRAITS = (
    *("bad", "good", "not", "you", "he", "edge", "ask", "gap", "pause", "what"),
    *("singular", "compound", "condition", "calling", "article", "mocking", "shared", "limit", "hedge"),
)
"""The classes of the grammar that the kernels ask about."""
BAD, GOOD, NOT, YOU, HE, EDGE, ASK, GAP, PAUSE, WHAT = (1 << bit for bit in range(10))
SINGULAR, COMPOUND, CONDITION, CALLING, ARTICLE, MOCKING, SHARED, LIMIT, HEDGE = (
    1 << bit for bit in range(10, len(TRAITS))
)

# A word's entry is its symbol; then a contraction's second symbol, or its symbol as a role; then the role's number + 1.
SECOND_SHIFT, ROLE_SHIFT = 10, 20
CONTINUES, EVERYDAY = 1 << 30, 1 << 31
SYMBOL = (1 << SECOND_SHIFT) - 1
_UNREAD = (word_hash("@"), word_hash("#"), word_hash('"'))
_APOSTROPHE, _N, _D = b"'nd"
_NIGHT = word_hash("n1")


@kernel
def carried(symbol: int) -> int:
    """The seat of a name, or the number of a role."""
    return symbol >> SECOND_SHIFT


@kernel
def _role_at(table: np.ndarray, line: np.ndarray, first: int, key: int, entry: int) -> tuple[int, int]:
    """The entry of the longest role whose first word has this key and entry, or 0; and its last token."""
    found, last = entry if entry >> ROLE_SHIFT & SYMBOL else 0, first
    index = first + 1
    while entry & CONTINUES and index < len(line):
        key = combine(key, line[index]["word"])
        entry = look_up(table, key)
        if entry >> ROLE_SHIFT & SYMBOL:
            found, last = entry, index
        index += 1
    return found, last


@kernel
def _ends_in_night(text: bytes, token: Any) -> bool:
    """A pasted log loses its line breaks, as in "SheriffN1: 4 susN2: 7 inno"."""
    end = token["end"]
    numbered = token["kind"] == WORD and token["seat"] == NOBODY and KINDS[text[end - 1]] == NUMBER
    return numbered and end - token["start"] > 3 and LOWERED[text[end - 2]] in (_N, _D)


@kernel
def symbols_of(
    words: np.ndarray,
    traits: np.ndarray,
    setup: np.ndarray,
    text: bytes,
    line: np.ndarray,
    speaker: int,
    out: np.ndarray,
) -> int:
    """Fills `out`, which begins and ends with a stop, and returns how many symbols that is."""
    out[0] = STOP
    count, index = 1, 0
    while index < len(line) and count < len(out) - 4:
        token, previous = line[index], out[count - 1] & SYMBOL
        key, after_article = int(token["word"]), traits[previous] & ARTICLE != 0
        if token["seat"] != NOBODY and after_article:
            key = extend_hash(SEED, text, token["start"], token["end"])  # A player may be called "Witch".
        entry = look_up(words, key)
        glued = entry == 0 and _ends_in_night(text, token)
        if glued:
            key = extend_hash(SEED, text, token["start"], token["end"] - 2)
            entry = look_up(words, key)
        role, last = _role_at(words, line, index, key, entry)
        if len(setup):
            listed, its_last = _role_at(setup, line, index, key, look_up(setup, key))
            if listed and its_last >= last:
                role, last = listed, its_last
        if role and (after_article or not role & EVERYDAY):
            symbol = role >> SECOND_SHIFT & SYMBOL | ((role >> ROLE_SHIFT & SYMBOL) - 1) << SECOND_SHIFT
            index = last
        elif token["seat"] != NOBODY:
            symbol = (ME if token["seat"] == speaker else NAME) | token["seat"] << SECOND_SHIFT
            if token["end"] - token["start"] > 2 and text[token["end"] - 2] == _APOSTROPHE:
                out[count] = symbol
                count += 1
                symbol = OWNS
        elif token["kind"] == BREAK:
            symbol = STOP
        elif token["kind"] == NUMBER:
            symbol = NUMERAL
        else:
            symbol = entry & SYMBOL
            if not role and entry >> SECOND_SHIFT & SYMBOL:
                out[count] = symbol
                count += 1
                symbol = entry >> SECOND_SHIFT & SYMBOL
        if key not in _UNREAD:
            out[count] = symbol
            count += 1
        if glued:
            out[count] = look_up(words, _NIGHT)
            count += 1
        index += 1
    out[count] = STOP
    return count + 1
