"""Leaves out of a line the words that its speaker only quotes."""

import numpy as np

from ..compiled import kernel
from .token_kernel import BREAK, KINDS, MARK, SPACE, WORD
from .word_kernel import word_hash

_QUOTE, _SLASH, _CLOSE, _BREAK_WORD = map(word_hash, ("quote", "/", "]", "\n"))
_ANGLE, _BRACKET, _DOUBLE, _UNDERSCORE = b'>["_'
_LONGEST_TAG = 24
_LONGEST_SAYING = 80
# Fewer words in quotation marks are a term, as in: my result was "not guilty".
_SHORTEST_SAYING = 3


@kernel
def _mark(text: bytes, line: np.ndarray, index: int) -> int:
    return int(text[line[index]["start"]]) if line[index]["kind"] == MARK else 0


@kernel
def _tag(text: bytes, line: np.ndarray, index: int) -> tuple[int, int]:
    """1 at a `[quote=...]`, -1 at a `[/quote]`, else 0; and the token after it."""
    if _mark(text, line, index) != _BRACKET or index + 2 >= len(line):
        return 0, index + 1
    closes = line[index + 1]["word"] == _SLASH
    if line[index + 1 + closes]["word"] == _QUOTE:
        for last in range(index + 2, min(len(line), index + _LONGEST_TAG)):
            if line[last]["word"] == _CLOSE:
                return -1 if closes else 1, last + 1
    return 0, index + 1


@kernel
def _end_of_quote(text: bytes, line: np.ndarray, index: int) -> int:
    """The token after the quotation that begins at `index`, or `index` if none does."""
    mark, end = _mark(text, line, index), int(line[index]["end"])
    if mark == _ANGLE and (index == 0 or line[index - 1]["kind"] == BREAK) and end < len(text):
        # Faces such as >_< and >:( are no quotes.
        if (KINDS[text[end]] not in (SPACE, WORD) and not 48 <= text[end] <= 57) or text[end] == _UNDERSCORE:
            return index
        # In Discord, three of them quote all that follows.
        everything = end - line[index]["start"] == 3
        while index < len(line) and (everything or line[index]["kind"] != BREAK):
            index += 1
    elif mark == _DOUBLE and end < len(text) and KINDS[text[end]] != SPACE:
        for last in range(index + 1, min(len(line), index + _LONGEST_SAYING)):
            if _mark(text, line, last) == _DOUBLE:
                return last + 1 if last - index > _SHORTEST_SAYING else index
    elif mark == _BRACKET:
        depth, after = _tag(text, line, index)
        if depth > 0:
            while depth > 0 and after < len(line):
                change, after = _tag(text, line, after)
                depth += change
            return after
    return index


@kernel
def own_words(text: bytes, tokens: np.ndarray, count: int) -> tuple[int, int]:
    """Where in `tokens` the speaker's own words start and stop, of a line that is the first `count`.

    If it quotes anything, they are a copy that follows it, with a line break in place of each quotation.
    """
    line, spare = tokens[:count], tokens[count:]
    kept = index = 0
    quotes = False
    while index < len(line) and kept < len(spare):
        after = _end_of_quote(text, line, index) if line[index]["kind"] == MARK else index
        if after > index and not quotes:
            quotes = True
            for earlier in range(kept):
                spare[earlier] = line[earlier]
        if quotes:
            spare[kept] = line[index]
            if after > index:
                spare[kept]["kind"] = BREAK
                spare[kept]["word"] = _BREAK_WORD
        kept += 1
        index = max(after, index + 1)
    return (count, count + kept) if quotes else (0, count)
