"""Reads what stands around a clock time: the date, a mark such as p.m., and the zone. An unknown word spoils it."""

import re
from functools import lru_cache
from typing import NamedTuple

from .date_words import Vocabulary, english, every_language, words_in

_OFFSET = re.compile(
    r"(?:UTC|GMT) ?([+-])(\d\d?)(?::?(\d\d))?(?: \(.*\))?|(?:^|(?<=[\smM]))([+-])(\d\d)(?::?(\d\d))?(?![\d/-])"
)
_ZONE = re.compile(r"\b(?:Z|[A-Z]{2,3}[TCK])\b")
# CST, IST and BST each name several zones, so they are not here.
_ZONE_HOURS = {"Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3}
_ZONE_HOURS |= {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ZONE_HOURS |= {"JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13}
_DIGITS = re.compile(r"\d+")
_DOTTED_DATE = re.compile(r"\d\. ?\d")
_MARK_WORDS = 4


class Day(NamedTuple):
    """With `two_way`, `month` and `day` are in the order written, and may be the other way round."""

    year: int | None
    month: int
    day: int
    two_way: bool = False


class Setting(NamedTuple):
    """`hours` are those that a mark such as p.m. allows. `offset` is in seconds."""

    day: Day | None
    hours: frozenset[int] | None
    offset: int


@lru_cache(4096)
def setting_of(before: str, after: str) -> Setting | None:
    offset = 0
    if found := _OFFSET.search(after):
        sign, hours, minutes = found.groups()[:3] if found[1] else found.groups()[3:]
        offset = int(f"{sign}1") * (int(hours) * 3600 + int(minutes or 0) * 60)
    elif (found := _ZONE.search(after)) and found[0] in _ZONE_HOURS:
        offset = _ZONE_HOURS[found[0]] * 3600
    else:
        found = None
    if found:
        after = f"{after[: found.start()]} {after[found.end() :]}"
    read = _read(before, after, english())
    if not read and words_in(before + after):
        read = _read(before, after, every_language())
    return read and Setting(*read, offset)


def _read(before: str, after: str, known: Vocabulary) -> tuple[Day | None, frozenset[int] | None] | None:
    leading, trailing = words_in(before), words_in(after)
    hours = None
    for count in range(_MARK_WORDS, 0, -1):
        if count <= len(trailing) and (mark := "".join(trailing[:count])) in known.periods:
            trailing = trailing[count:]
        elif (mark := "".join(leading[-count:])) in known.periods and not (
            mark in known.fillers or mark in known.months
        ):
            leading = leading[:-count]
        else:
            continue
        hours = frozenset(known.periods[mark])
        break
    text, words = f"{before} {after}", [*leading, *trailing]
    numbers = _DIGITS.findall(text)
    # In Spanish `mar` is a Tuesday, which comes before the month.
    month = next((word for word in reversed(words) if word in known.months), None) if len(numbers) < 3 else None
    if not known.fillers.issuperset(word for word in words if word != month):
        return None
    if not numbers and not month:
        return None, hours
    day = _named_day(numbers, known.months[month]) if month else _numbered_day(numbers, text)
    return day and (day, hours)


def _named_day(numbers: list[str], months: set[int]) -> Day | None:
    if len(months) > 1 or not numbers:
        return None
    day, *year = numbers[::-1] if len(numbers[0]) == 4 else numbers
    return Day(_year(year[0]) if year else None, *months, int(day))  # type: ignore[call-arg]


def _numbered_day(numbers: list[str], text: str) -> Day | None:
    if len(numbers) == 1 and len(digits := numbers[0]) == 8:
        numbers = [digits[:4], digits[4:6], digits[6:]]
    if len(numbers) == 3 and len(numbers[0]) == 4:
        return Day(int(numbers[0]), int(numbers[1]), int(numbers[2]))
    if len(numbers) not in (2, 3):
        return None
    first, second, year = int(numbers[0]), int(numbers[1]), _year(numbers[2]) if numbers[2:] else None
    # Nobody writes the month first with dots.
    return Day(year, second, first) if _DOTTED_DATE.search(text) else Day(year, first, second, two_way=True)


def _year(digits: str) -> int:
    return int(digits) if len(digits) != 2 else 1969 + (int(digits) - 69) % 100
