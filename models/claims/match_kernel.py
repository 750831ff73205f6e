"""Finds the grammar's patterns in a line's symbols, and keeps those that the speaker asserts."""

from typing import Any, NamedTuple

import numpy as np

from ..base.compiled import also_in_kernels, kernel
from ..base.native.vectors import lowest_bit
from .symbol_kernel import ASK, COMPOUND, CONDITION, EDGE, HEDGE, NAME, PAUSE, SHARED, SINGULAR, SYMBOL, WHAT

_FINDINGS = "check checks result partner claim terse bare deed confession town retraction flat judgement".split()
MEANINGS = [*_FINDINGS, *"denial guess supposition doubt report narration joke aside".split()]
"""The sections of the grammar. Those that are no findings change how their neighbours are read."""
CHECK, CHECKS, RESULT, PARTNER, CLAIM, TERSE, BARE, DEED, CONFESSION, TOWN, RETRACTION, FLAT, JUDGEMENT = range(13)
DENIAL, GUESS, SUPPOSITION, DOUBT, REPORT, NARRATION, JOKE, ASIDE = range(len(_FINDINGS), len(MEANINGS))
PATTERN = np.dtype([("optional", "u4"), ("repeats", "u4"), ("done", "u4"), ("meaning", "u4")])
"""The first three have a bit for each place of the pattern."""
MEANING, START, END, DENIED, FINDING_WIDTH = range(5)
"""The columns of a finding."""
LOOK_AHEAD = 3
_LONGEST_MATCH = 40


class Grammar(NamedTuple):
    words: np.ndarray
    traits: np.ndarray
    accepts: np.ndarray
    """By symbol and pattern, the places that take the symbol."""
    patterns: np.ndarray
    allows: np.ndarray
    """By symbol and by its distance from a match's start, below LOOK_AHEAD: a bit for each pattern that it leaves open."""
    well_known: int
    """How many roles are. Those of a setup are numbered after them."""


@kernel
def traits_at(grammar: Grammar, symbols: np.ndarray, index: int) -> int:
    return int(grammar.traits[symbols[index] & SYMBOL]) if index < len(symbols) else EDGE


@also_in_kernels
def next_places(taken: Any, optional: Any, repeats: Any) -> Any:
    """All the places that may come after those taken, at once. An addition's carry runs through the optional ones."""
    places = taken << 1 | taken & repeats
    return places | ((places & optional) + optional) ^ optional


@kernel
def _match(grammar: Grammar, number: int, symbols: np.ndarray, start: int) -> int:
    """Where the pattern's longest match from `start` ends, which is `start` itself if there is none."""
    pattern, end = grammar.patterns[number], start
    optional = np.int64(pattern["optional"])
    places = optional ^ (optional + 1)
    for index in range(start, min(len(symbols), start + _LONGEST_MATCH)):
        symbol = symbols[index] & SYMBOL
        taken = places & np.int64(grammar.accepts[symbol, number])
        if not taken:
            break
        places = next_places(taken, optional, pattern["repeats"])
        if places & pattern["done"] and not (symbol == NAME and traits_at(grammar, symbols, index + 1) & SINGULAR):
            end = index + 1
    return end


@kernel
def _longest(grammar: Grammar, symbols: np.ndarray, start: int) -> tuple[int, int]:
    """The meaning and the end of the longest match of any pattern."""
    meaning, best, allows, last = ASIDE, start, grammar.allows, len(symbols) - 1
    first, second = symbols[start] & SYMBOL, symbols[min(start + 1, last)] & SYMBOL
    third = symbols[min(start + 2, last)] & SYMBOL
    for group in range(allows.shape[2]):
        candidates = allows[first, 0, group] & allows[second, 1, group] & allows[third, 2, group]
        while candidates:
            number = 64 * group + lowest_bit(candidates)
            candidates &= candidates - 1
            end = _match(grammar, number, symbols, start)
            if end > best:
                meaning, best = np.int64(grammar.patterns[number]["meaning"]), end
    return meaning, best


@kernel
def _next_with(grammar: Grammar, symbols: np.ndarray, index: int, traits: int) -> int:
    while not traits_at(grammar, symbols, index) & traits:
        index += 1
    return index


@kernel
def _kept_before(grammar: Grammar, symbols: np.ndarray, found: np.ndarray, count: int, index: int, bound: int) -> int:
    """How many findings are left without those between `index` and the nearest `bound` before it."""
    first = max(index - _LONGEST_MATCH, 0)
    while index > first and not traits_at(grammar, symbols, index) & bound:
        index -= 1
    while count > 0 and found[(count - 1) * FINDING_WIDTH + END] > index + 1:
        count -= 1
    return count


@kernel
def find(grammar: Grammar, symbols: np.ndarray, found: np.ndarray) -> tuple[int, int]:
    """Fills `found`. Returns the count of findings, and a bit for each meaning met that is not one."""
    count = index = met = 0
    denied = guessed = -1
    while index < len(symbols) and (count + 1) * FINDING_WIDTH <= len(found):
        if traits_at(grammar, symbols, index) & ASK:
            count = _kept_before(grammar, symbols, found, count, index - 1, SHARED | PAUSE | WHAT)
        meaning, end = _longest(grammar, symbols, index)
        if end == index:
            index += 1
            continue
        closed = end - index > 1 and traits_at(grammar, symbols, end - 1) & SHARED != 0
        following = 0 if closed else traits_at(grammar, symbols, end)
        if meaning <= JUDGEMENT:
            if not following & (COMPOUND | (CONDITION if meaning >= FLAT else 0)):
                finding = found[count * FINDING_WIDTH :]
                opinion = index in (denied, guessed) or following & HEDGE != 0
                finding[MEANING] = JUDGEMENT if meaning == FLAT and opinion else meaning
                finding[START], finding[END], finding[DENIED] = index, end, index == denied
                count += 1
        else:
            met |= 1 << meaning
        if meaning == DENIAL:
            denied = end
        elif meaning == GUESS:
            guessed = end
        elif meaning == SUPPOSITION:
            end, closed = _next_with(grammar, symbols, end, EDGE), False
        elif meaning in (DOUBT, REPORT, NARRATION):
            end, closed = _next_with(grammar, symbols, end, EDGE | PAUSE), False
        elif meaning == JOKE:
            # "I'm the seer. Just kidding" takes back the sentence before.
            count = _kept_before(grammar, symbols, found, count, max(index - 4, 0), EDGE)
        index = end - closed
    return count, met
