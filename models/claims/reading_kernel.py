"""Works out whom and what the findings of a line are about."""

from typing import Any

import numpy as np

from ..base.compiled import kernel
from ..base.text.token_kernel import NOBODY
from .match_kernel import (
    BARE,
    CHECK,
    CHECKS,
    CLAIM,
    CONFESSION,
    DEED,
    DENIED,
    END,
    FINDING_WIDTH,
    FLAT,
    MEANING,
    PARTNER,
    RESULT,
    RETRACTION,
    START,
    TERSE,
    TOWN,
    Grammar,
    traits_at,
)
from .symbol_kernel import (
    ACT,
    BAD,
    CALLING,
    EDGE,
    GAP,
    GOOD,
    HE,
    LIMIT,
    MOCKING,
    NAME,
    NOT,
    PAUSE,
    PLAIN,
    ROGUE,
    SEER,
    SHARED,
    SYMBOL,
    YOU,
    carried,
)

MOST_NAMED = 8
NO_ROLE, TEAM_ALONE, ANY_ROLE = -1, -2, -3
READING_FIELDS: list[tuple[Any, ...]] = [
    # Lists of seats, each ended by NOBODY unless it is full.
    ("accused", "<i2", (MOST_NAMED,)),
    ("defended", "<i2", (MOST_NAMED,)),
    ("found_wolf", "<i2", (MOST_NAMED,)),
    ("found_village", "<i2", (MOST_NAMED,)),
    ("claimed", "<i2"),  # a role's number, NO_ROLE or TEAM_ALONE
    ("disowned", "<i2"),  # a role's number, NO_ROLE or ANY_ROLE
    ("limited", "?"),  # the claim is to a weakened form of the role
    ("short", "?"),
    ("blames", "?"),  # a finding calls someone bad, even if whom cannot be told
]
SHORT_LINE = 40
"""In a longer one, "you" and "he" are not taken from the lines before, and a wolf's role is not claimed in earnest."""
TERSE_LINE = 18
_NEAR_CLAIM = 24
_LEAD_IN = 3


@kernel
def _move(seat: int, bad: bool, bad_seats: np.ndarray, good_seats: np.ndarray) -> None:
    """Puts the seat in one list and takes it out of the other, so that the speaker's last word stands."""
    into, out_of = (bad_seats, good_seats) if bad else (good_seats, bad_seats)
    for place in range(MOST_NAMED):
        if into[place] in (NOBODY, seat):
            into[place] = seat
            break
    kept = 0
    for place in range(MOST_NAMED):
        other, out_of[place] = out_of[place], NOBODY
        if other != seat:
            out_of[kept] = other
            kept += 1


@kernel
def _names_several(symbols: np.ndarray) -> bool:
    first = -1
    for symbol in symbols:
        if symbol & SYMBOL == NAME:
            if first not in (-1, symbol):
                return True
            first = symbol
    return False


@kernel
def _spoken_to(grammar: Grammar, symbols: np.ndarray, index: int, end: int) -> int:
    """The player called by name just after the finding that ends at `end`, or at the start of a sentence before."""
    after = end + (traits_at(grammar, symbols, end) & PAUSE != 0)
    if after < len(symbols) and symbols[after] & SYMBOL == NAME and traits_at(grammar, symbols, after + 1) & EDGE:
        return carried(symbols[after])
    for earlier in range(index - 1, max(index - 4 * SHORT_LINE, 0), -1):
        opens = earlier == index - 1 or earlier <= 2 or traits_at(grammar, symbols, earlier - 1) & (EDGE | GAP)
        if opens and symbols[earlier] & SYMBOL == NAME and traits_at(grammar, symbols, earlier + 1) & CALLING:
            return carried(symbols[earlier])
    return NOBODY


@kernel
def _person(grammar: Grammar, symbols: np.ndarray, index: int, end: int, to: int, listener: int, topic: int) -> int:
    """The seat that the symbol at `index` stands for, if any."""
    traits = traits_at(grammar, symbols, index)
    if symbols[index] & SYMBOL == NAME:
        return carried(symbols[index])
    if traits & YOU:
        seat = to if to != NOBODY else _spoken_to(grammar, symbols, index, end)
        return listener if seat == NOBODY and len(symbols) <= SHORT_LINE else seat
    if traits & HE:
        for earlier in range(index - 1, max(index - SHORT_LINE, 0), -1):
            if symbols[earlier] & SYMBOL == NAME:
                return carried(symbols[earlier])
        return topic if len(symbols) <= SHORT_LINE else NOBODY
    return NOBODY


@kernel
def _gist(grammar: Grammar, symbols: np.ndarray, finding: np.ndarray) -> tuple[bool, bool, int]:
    """Whether the finding is negated, whether its last word of judgement is bad, and its last role's symbol or 0."""
    negated, bad, role = finding[DENIED] != 0, True, 0
    for index in range(finding[START], finding[END]):
        traits = traits_at(grammar, symbols, index)
        negated ^= traits & NOT != 0
        if traits & (BAD | GOOD):
            bad = traits & BAD != 0
        if ACT <= symbols[index] & SYMBOL <= ROGUE:
            role = int(symbols[index])
    return negated, bad, role


@kernel
def _has(grammar: Grammar, symbols: np.ndarray, trait: int) -> bool:
    found = 0
    for index in range(len(symbols)):
        found |= traits_at(grammar, symbols, index)
    return found & trait != 0


@kernel
def read_claims(grammar: Grammar, symbols: np.ndarray, found: np.ndarray, has_role: bool, reading: Any) -> int:
    """Notes what the speaker says that they are. Returns where they claim a role that investigates, or -1."""
    reading["claimed"] = reading["disowned"] = NO_ROLE
    reading["short"] = len(symbols) <= SHORT_LINE
    investigator = -1
    for first in range(0, len(found), FINDING_WIDTH):
        finding = found[first:]
        meaning = finding[MEANING]
        if not PARTNER <= meaning <= RETRACTION:
            continue
        negated, _, role = _gist(grammar, symbols, finding)
        if meaning in (TERSE, BARE):
            listed, terse = carried(role) >= grammar.well_known, len(symbols) <= TERSE_LINE
            credible = (listed and terse and not has_role) if meaning == BARE else (listed or terse)
            if reading["claimed"] >= 0 or not credible:
                continue
        # Deep in a sentence of a long post, it is more often part of an argument than a claim.
        lead = symbols[max(finding[START] - _LEAD_IN, 0) : finding[START] + 1]
        if meaning == CLAIM and not reading["short"] and not _has(grammar, lead, SHARED | PAUSE):
            continue
        if meaning == DEED:
            if not has_role and reading["claimed"] < 0:
                reading["claimed"] = carried(role)
        elif meaning == TOWN:
            if reading["claimed"] == NO_ROLE and not negated:
                reading["claimed"] = TEAM_ALONE
        elif meaning == RETRACTION or negated:
            reading["disowned"] = carried(role) if role else ANY_ROLE
            if role and reading["claimed"] == carried(role):
                reading["claimed"], investigator = NO_ROLE, -1
        elif meaning != CONFESSION or (reading["short"] and not _has(grammar, symbols, MOCKING)):
            reading["claimed"] = carried(role)
            reading["limited"] = _has(grammar, symbols[finding[START] : finding[END] - 1], LIMIT)
            investigator = finding[END] if role & SYMBOL == SEER else -1
    return investigator


@kernel
def read_judgements(
    grammar: Grammar,
    symbols: np.ndarray,
    found: np.ndarray,
    seats: np.ndarray,
    people: tuple[int, int, int, int],
    investigates: bool,
    claimed_at: int,
    reading: Any,
) -> None:
    """Notes whom the speaker calls bad or good, and which of that they report as their own result.

    `people` are the speaker, the `to`, the last other speaker and the player last named. Near `claimed_at`, where
    the speaker claimed to investigate, a flat "kai is a wolf" is a result. Anything else that is said of
    the dead is narration.
    """
    speaker, to, listener, topic = people
    reading["blames"] = False
    for place in range(MOST_NAMED):
        reading["accused"][place] = reading["defended"][place] = NOBODY
        reading["found_wolf"][place] = reading["found_village"][place] = NOBODY
    for first in range(0, len(found), FINDING_WIDTH):
        finding = found[first:]
        meaning = finding[MEANING]
        if CLAIM <= meaning <= RETRACTION:
            continue
        negated, bad, role = _gist(grammar, symbols, finding)
        if negated and role and not bad and role & SYMBOL != PLAIN:
            continue  # Not being the doctor says nothing of a team.
        bad ^= negated
        near_claim = claimed_at >= 0 and abs(finding[START] - claimed_at) <= _NEAR_CLAIM
        near_claim |= investigates and len(symbols) <= TERSE_LINE
        checked = meaning in (CHECK, CHECKS, PARTNER)
        checked |= (meaning == RESULT and investigates) or (meaning == FLAT and near_claim)
        if meaning in (CHECK, RESULT) and _names_several(symbols[finding[START] : finding[END]]):
            continue
        of_the_dead = False
        for index in range(finding[START], finding[END]):
            seat = _person(grammar, symbols, index, finding[END], to, listener, topic)
            if seat in (NOBODY, speaker):
                continue
            if checked:
                _move(seat, bad, reading["found_wolf"], reading["found_village"])
            if checked or seats[seat]["alive"]:
                _move(seat, bad, reading["accused"], reading["defended"])
            else:
                of_the_dead = True
            if meaning in (CHECK, RESULT):
                break
        reading["blames"] |= bad and not of_the_dead
    reading["blames"] |= reading["accused"][0] != NOBODY
