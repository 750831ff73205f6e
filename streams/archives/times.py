"""Reads the times in logs and tables. A time with no zone is taken as UTC."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import lru_cache

from .dates import Day, setting_of
from .source import Source

_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_ANY_MONTH = r"[^\W\d_]{3,12}\.?"
NUMBERED_DATE = r"\d{1,4}(?:[-/]|\. ?)\d\d?(?:[-/]|\. ?)\d{1,4}\.?"
_DATE = (
    rf"{NUMBERED_DATE}|(?:\d{{4}} )?{_MONTH} {{1,2}}\d\d?(?:,? {{1,2}}\d{{4}})?"
    rf"|\d\d?\.?[ -](?:de )?{_ANY_MONTH}[ -](?:de )?(?:\d{{4}}|\d\d)|\d\d? {_MONTH}|\d\d[-/]\d\d"
)
_WEEKDAY = r"(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{0,6},? "
_CLOCK = r"\d\d?:\d\d(?::\d\d(?:[.,]\d{1,9})?)?"
_MARKS = r"(?:\s?[AaPp](?:\.\s?)?[Mm]\b\.?)?(?:Z| UTC| ?[+-]\d\d:?\d\d)?"
_IN_BRACKETS = r"(?<=\[)[^\[\]\n]{0,40}?(?<!\d)\d\d?[:.]\d\d[^\[\]\n/]{0,24}+(?=\])"
STAMP = (
    rf"[\[(\u3010]?(?P<stamp>{_CLOCK}(?=[\]\u3011])|{_IN_BRACKETS}|{_CLOCK}{_MARKS}"
    rf"|(?:{_WEEKDAY})?(?:{_DATE}),?[ T_]\[?(?:{_CLOCK}|\d\d?\.\d\d(?:\.\d\d)?){_MARKS}"
    rf"|{_ANY_MONTH} \d\d \d\d:\d\d:\d\d|[0-2]?\d\.[0-5]\d(?:\.[0-5]\d)?(?= )"
    r"|\d{10}(?:\d{3}|\.\d+)?|\d{6})(?!\d)[\])\u3011]?"
)
"""A pattern for the time stamp at the start of a log's line."""

_CLOCK_PARTS = re.compile(r"(?<![\d:])(\d\d?)(?::| ?h ?|[時时])([0-5]\d)分?(?::([0-6]\d(?:[.,]\d{1,9})?))?(?!\d)")
_DOTTED_CLOCK = re.compile(r"(?<![\d.])([01]?\d|2[0-3])\.([0-5]\d)(?:\.([0-5]\d))?(?=\D*$)")
_NUMBER = re.compile(r"\d{1,19}(?:[.,]\d+)?(?:[eE]\+?\d\d?)?")
_DIGIT = re.compile(r"\d")
_DATE_IN_NAME = re.compile(r"(?<!\d)((?:19|20)\d\d)[-_.]?(\d\d)[-_.]?(\d\d)(?!\d)")
_MAX_LENGTH = 80
_DAY = 86400
_EPOCH = datetime(1970, 1, 1)
# A step back of an hour is a clock change. A longer one is midnight.
_MIDNIGHT_STEP = 2 * 3600
_SERIAL_DAYS = range(32874, 73051)
_SERIAL_OF_1970 = 25569
# A log with no year is placed in 1972, a leap year. Until 1973, a time is written as a count of seconds.
_NO_YEAR = 1972
_LAST_YEAR = 2200
_DATED_FROM = 1e8
_DATED_UNTIL = 3e10
_MINUTES = [f"T{hour:02}:{minute:02}:" for hour in range(24) for minute in range(60)]
_SECONDS = [f"{second:02}Z" for second in range(60)]


class Clock:
    """Follows one file's times, so that a time of day gets its date and rolls over at midnight.

    `samples` gives the file's times, and is called only if a date reads two ways.
    With `dotted`, a bare `21.05` is a time of day and not a count of seconds.
    """

    def __init__(self, source: Source, samples: Callable[[], Iterable[str]] = tuple, dotted: bool = False) -> None:
        self._source = source
        self._samples = samples
        self._dotted = dotted
        self._day_first = {"day-first": True, "month-first": False, None: None}[source.options.dates]
        self._day: Day | None = None
        self._midnight = 0.0
        self._time_of_day = 0.0
        self._year = _NO_YEAR
        self._serial: bool | None = None
        self._last_text = ""
        self._last_ts: str | float | None = None

    def set_day(self, day: date) -> None:
        self._midnight = (day - _EPOCH.date()).days * _DAY
        self._time_of_day, self._year, self._day, self._last_text, self._last_ts = 0.0, day.year, None, "", None

    def forget_time_of_day(self) -> None:
        """The next time may be earlier without midnight having passed."""
        self._time_of_day = 0.0

    def ts(self, text: str, line: int) -> str | float | None:
        """The time as an event's `ts`. If it cannot be read, that is noted and the answer is None."""
        if text != self._last_text:
            self._last_ts = as_ts(self.seconds(text, line))
            self._last_text = text
        if self._last_ts is None and text:
            self._source.note(line, "a time could not be read, so its message has none")
        return self._last_ts

    def seconds(self, text: str, line: int) -> float | None:
        if len(text) > _MAX_LENGTH:
            return None
        # The standard library reads the usual spelling several times faster, but takes 21.05 for 21 o'clock.
        if text[4:5] == "-" == text[7:8] and text[13:14] in ":":
            try:
                moment = datetime.fromisoformat(text)
            except ValueError:
                pass
            else:
                return moment.timestamp() if moment.tzinfo else (moment - _EPOCH).total_seconds()
        clock = _CLOCK_PARTS.search(text) or self._dotted_clock_in(text)
        if not clock and _NUMBER.fullmatch(text):
            return self._from_number(float(text.replace(",", ".")))
        setting = setting_of(text[: clock.start()], text[clock.end() :]) if clock else setting_of(text, "")
        if not setting or not (clock or setting.day):
            return None
        day, hours, offset = setting
        if (time_of_day := _time_of_day(clock, hours) if clock else 0.0) is None:
            return None
        if day is None:
            self._day = None
            self._midnight += _DAY * (time_of_day < self._time_of_day - _MIDNIGHT_STEP)
        elif day != self._day and not self._turn_to(day, text, line):
            return None
        self._time_of_day = time_of_day
        return self._midnight + time_of_day - offset

    def _dotted_clock_in(self, text: str) -> re.Match[str] | None:
        clock = _DOTTED_CLOCK.search(text)
        return clock if clock and (self._dotted or _DIGIT.search(text, 0, clock.start())) else None

    def _turn_to(self, written: Day, text: str, line: int) -> bool:
        year, month, day, two_way = written
        if two_way and month != day and self._is_day_first(written, text, line):
            month, day = day, month
        with suppress(ValueError, OverflowError):
            found = date(self._year if year is None else year, month, day)
            if year is None and ((found - _EPOCH.date()).days + 180) * _DAY < self._midnight:
                # January after December is in the next year.
                found = date(self._year + 1, month, day)
            if found.year <= _LAST_YEAR:
                self.set_day(found)
                self._day = written
                return True
        return False

    def _is_day_first(self, written: Day, text: str, line: int) -> bool:
        """Settled by the first date that can be read only one way."""
        if self._day_first is None:
            self._day_first = _order_shown(written)
        if self._day_first is None:
            shown = (_order_shown(self._day_in(sample)) for sample in self._samples())
            self._day_first = next((order for order in shown if order is not None), None)
        if self._day_first is None:
            problem = f"the date in {text} can be read two ways; give --dates day-first or --dates month-first"
            raise self._source.error(problem, line)
        return self._day_first

    def _day_in(self, text: str) -> Day | None:
        text = text[:_MAX_LENGTH]
        clock = _CLOCK_PARTS.search(text) or self._dotted_clock_in(text)
        setting = setting_of(text[: clock.start()], text[clock.end() :]) if clock else setting_of(text, "")
        return setting and setting.day

    def _from_number(self, number: float) -> float:
        """A spreadsheet's day number, Unix time at any scale, or seconds from the start."""
        if self._serial is None:
            self._serial = int(number) in _SERIAL_DAYS
        if self._serial and int(number) in _SERIAL_DAYS:
            return round((number - _SERIAL_OF_1970) * _DAY)
        while number >= _DATED_UNTIL:
            number /= 1000
        return number


def step_between(earlier: float, later: float) -> float:
    """Times with no date are taken the short way round the clock, so that midnight is a small step."""
    step = later - earlier
    return (step + _DAY / 2) % _DAY - _DAY / 2 if max(earlier, later) < _DAY else step


def as_ts(seconds: float | None) -> str | float | None:
    if seconds is None or not 0 <= seconds < _DATED_UNTIL:
        return None
    if seconds < _DATED_FROM:
        return int(seconds) if seconds == int(seconds) else seconds
    minutes, rest = divmod(round(seconds * 1000), 60_000)
    days, minutes = divmod(minutes, 1440)
    if rest % 1000:
        return f"{_spelled_day(days)}{_MINUTES[minutes]}{rest / 1000:06.3f}Z"
    return f"{_spelled_day(days)}{_MINUTES[minutes]}{_SECONDS[rest // 1000]}"


@lru_cache(256)
def _spelled_day(days: int) -> str:
    return (_EPOCH + timedelta(days)).date().isoformat()


def are_dotted_clocks(texts: Iterable[str]) -> bool:
    """Whether these are all times of day such as 21.05, and cannot all be dates such as 21.05.24."""
    clocks = [_DOTTED_CLOCK.fullmatch(text) for text in texts if text]
    return all(clocks) and any(clock and not (clock[3] and 1 <= int(clock[2]) <= 12) for clock in clocks)


def day_in_name(source: Source) -> date | None:
    """Many logs keep the date only in the file's name."""
    with suppress(ValueError):
        if named := _DATE_IN_NAME.search(source.path.name):
            return date(*map(int, named.groups()))  # type: ignore[call-arg]
    return None


def _order_shown(day: Day | None) -> bool | None:
    return day.month > 12 if day and day.two_way and (day.month > 12) != (day.day > 12) else None


def _time_of_day(clock: re.Match[str], allowed: frozenset[int] | None) -> float | None:
    """Seconds since midnight. None if the mark, such as `at night`, fits neither reading of the hour, or both."""
    hour, minute, second = clock.groups()
    hours = int(hour)
    if allowed is not None and hours <= 12:
        if (hours % 12 in allowed) == (hours % 12 + 12 in allowed):
            return None
        hours = hours % 12 + 12 * (hours % 12 not in allowed)
    return hours * 3600 + int(minute) * 60 + (float(second.replace(",", ".")) if second else 0.0)
