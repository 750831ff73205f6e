"""The words in dates and times, in English and, from Babel's locale data, in other languages."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache

_WORD = re.compile(r"(?<=\d)[年月日]|[^\d\s.,/:;()\[\]_'\u2019\u060c|@-]+")
_LOCALES = (
    "af ar bg bn ca cs da de de_AT el en_CA es es_419 es_CO es_MX es_PE es_US et eu fa fi fil fr fr_CA gl he hi hr hu "
    "id is it ja ko lt lv ms nb nl pl pt pt_PT ro ru sk sl sr sr_Latn sv sw ta th tr uk ur vi zh zh_Hant"
)
_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday tues thur thurs"
# Babel does not carry the words that join a date to a time.
_JOINING = "a à alle às h kl klo la las o om ore u uhr um v в"
_MORNING, _AFTERNOON = frozenset(range(12)), frozenset(range(12, 24))


@dataclass
class Vocabulary:
    """A word can name several months, in different languages. `periods` gives the hours that a mark allows."""

    months: dict[str, set[int]] = field(default_factory=lambda: defaultdict(set))
    periods: dict[str, set[int]] = field(default_factory=lambda: defaultdict(set))
    fillers: set[str] = field(default_factory=set)


def words_in(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


@cache
def english() -> Vocabulary:
    known = Vocabulary(periods={"am": set(_MORNING), "pm": set(_AFTERNOON)})
    for number, name in enumerate(_MONTHS.split(), 1):
        known.months[name] = known.months[name[:3]] = {number}
    known.months["sept"] = {9}
    known.fillers.update(word for name in _WEEKDAYS.split() for word in (name, name[:3]))
    known.fillers.update("t at of on st nd rd th".split())
    return known


@cache
def every_language() -> Vocabulary:
    from babel import Locale

    known = Vocabulary(fillers={*english().fillers, *_JOINING.split()})
    for locale in map(Locale.parse, ["en", *_LOCALES.split()]):
        for context in ("format", "stand-alone"):
            for width in ("wide", "abbreviated"):
                known.fillers.update(word for name in locale.days[context][width].values() for word in words_in(name))
                for number, name in locale.months[context][width].items():
                    words = words_in(name)
                    # A month that is written with its number, such as 3月, is read by that.
                    if not re.search(r"\d", name):
                        known.months[words.pop()].add(number)
                    known.fillers.update(words)
        for layout in locale.date_formats.values():
            known.fillers.update(words_in(re.sub(r"'([^']*)'|[A-Za-z]", r" \1 ", layout.pattern)))
        hours = {"am": _MORNING, "pm": _AFTERNOON} | {
            period: _hours(rules[0]) for period, rules in locale.day_period_rules.get(None, {}).items()
        }
        for width in ("wide", "abbreviated"):
            for period, name in locale.day_periods["format"][width].items():
                known.periods["".join(words_in(name))].update(hours.get(period, ()))
    return known


def _hours(rule: dict[str, int]) -> frozenset[int]:
    start = rule.get("from", rule.get("at", 0)) // 3600
    length = (rule["before"] // 3600 - start) % 24 if "before" in rule else 1
    return frozenset((start + step) % 24 for step in range(length))
