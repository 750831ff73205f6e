"""Reads the times in logs and tables. A time with no zone is taken as UTC."""

import re
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from functools import lru_cache

from .source import Source

_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DATE = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d)"
    rf"|(?:\d{{4}} )?{_MONTH} {{1,2}}\d\d?(?:,? {{1,2}}\d{{4}})?|\d\d?[ -]{_MONTH}[ -](?:\d{{4}}|\d\d)"
)
_CLOCK = r"\d\d?:\d\d(?::\d\d(?:[.,]\d{1,9})?)?(?:\s?[AaPp]\.?[Mm]\b\.?)?(?:Z| UTC| ?[+-]\d\d:?\d\d)?"
STAMP = rf"[\[(\u3010]?(?P<stamp>(?:(?:{_DATE}),?[ T])?{_CLOCK}|\d{{10}}(?:\d{{3}}|\.\d+)?|\d{{6}})(?!\d)[\])\u3011]?"
"""A pattern for the time stamp at the start of a log's line."""

_CLOCK_PARTS = re.compile(
    r"(?<![\d:])(\d\d?):([0-5]\d)(?::([0-6]\d(?:[.,]\d{1,9})?))?(?:\s?([ap])\.?m\b\.?)?(?: ?([+-])(\d\d):?(\d\d))?",
    re.I,
)
_ANY_DATE = re.compile(rf"(?<!\d)(?:{_DATE})(?!\d)")
_TWO_WAY_DATE = re.compile(r"(?<![\d/-])(\d\d?)[-/](\d\d?)[-/]\d{2,4}")
_NUMBER = re.compile(r"\d{1,19}(?:[.,]\d+)?(?:[eE]\+?\d\d?)?")
_DAY = 86400
_EPOCH = datetime(1970, 1, 1)
# A step back of an hour is a clock change. A longer one is midnight.
_MIDNIGHT_STEP = 2 * 3600
_SERIAL_DAYS = range(32874, 73051)
_SERIAL_OF_1970 = 25569
# A log with no year is placed in 1972, a leap year. Until 1973, a time is written as a count of seconds.
_NO_YEAR = 1972
_DATED_FROM = 1e8
_DATED_UNTIL = 3e10


class Clock:
    """Follows one file's times, so that a time of day gets its date and rolls over at midnight."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._day_first = {"day-first": True, "month-first": False, None: None}[source.options.dates]
        self._midnight = 0.0
        self._time_of_day = 0.0
        self._year = _NO_YEAR
        self._serial: bool | None = None
        self._last: tuple[str, str | float | None] = ("", None)

    def learn_order(self, samples: Iterable[str]) -> None:
        """Finds out whether days or months come first, from any date that can be read only one way."""
        for sample in samples:
            if self._day_first is None and (match := _TWO_WAY_DATE.search(sample)):
                first, second = int(match[1]), int(match[2])
                self._day_first = True if first > 12 else False if second > 12 else None

    def set_day(self, day: date) -> None:
        self._midnight = (day - _EPOCH.date()).days * _DAY
        self._time_of_day, self._year, self._last = 0.0, day.year, ("", None)

    def forget_time_of_day(self) -> None:
        """The next time may be earlier without midnight having passed."""
        self._time_of_day = 0.0

    def ts(self, text: str, line: int) -> str | float | None:
        """The time as an event's `ts`. If it cannot be read, that is noted and the answer is None."""
        if text != self._last[0]:
            self._last = text, as_ts(self.seconds(text, line))
        if text and self._last[1] is None:
            self._source.note(line, "a time could not be read, so its message has none")
        return self._last[1]

    def seconds(self, text: str, line: int) -> float | None:
        if len(text) > 64:
            return None
        if text[4:5] == "-" == text[7:8]:
            # The usual spelling, which the standard library reads several times faster.
            try:
                moment = datetime.fromisoformat(text)
            except ValueError:
                pass
            else:
                return moment.timestamp() if moment.tzinfo else (moment - _EPOCH).total_seconds()
        clock = _CLOCK_PARTS.search(text)
        if not clock and _NUMBER.fullmatch(text):
            return self._from_number(float(text.replace(",", ".")))
        rest = f"{text[: clock.start()]} {text[clock.end() :]}" if clock else text
        time_of_day, offset = _time_of_day(clock) if clock else (0.0, 0)
        if rest.strip(" Z"):
            if not (day := self.day_in(rest, line)):
                return None
            self.set_day(day)
        elif not clock:
            return None
        elif time_of_day < self._time_of_day - _MIDNIGHT_STEP:
            self._midnight += _DAY
        self._time_of_day = time_of_day
        return self._midnight + time_of_day - offset

    def day_in(self, text: str, line: int) -> date | None:
        if self._day_first is None:
            self.learn_order([text])
            if self._day_first is None and (match := _TWO_WAY_DATE.search(text)) and int(match[1]) != int(match[2]):
                problem = f"the date {match[0]} can be read two ways; give --dates day-first or --dates month-first"
                raise self._source.error(problem, line)
        day = _parsed_day(text, bool(self._day_first), self._year)
        if day and (day.toordinal() - _EPOCH.toordinal() + 180) * _DAY < self._midnight:
            # A date with no year, such as January after December, is in the next one.
            return _parsed_day(text, bool(self._day_first), self._year + 1)
        return day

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
    return (
        f"{_spelled_minute(minutes)}:{rest / 1000:06.3f}Z"
        if rest % 1000
        else f"{_spelled_minute(minutes)}:{rest // 1000:02}Z"
    )


@lru_cache(256)
def _spelled_minute(minutes: int) -> str:
    return (_EPOCH + timedelta(minutes=minutes)).isoformat(timespec="minutes")


def _time_of_day(clock: re.Match[str]) -> tuple[float, int]:
    """Seconds since midnight, and the zone's offset."""
    hour, minute, second, half, sign, zone_hours, zone_minutes = clock.groups()
    hours = int(hour) % 12 + 12 * (half in "pP") if half else int(hour)
    offset = int(f"{sign}1") * (int(zone_hours) * 3600 + int(zone_minutes) * 60) if sign else 0
    return hours * 3600 + int(minute) * 60 + (float(second.replace(",", ".")) if second else 0.0), offset


@lru_cache(4096)
def _parsed_day(text: str, day_first: bool, year: int) -> date | None:
    from dateutil import parser

    if not (match := _ANY_DATE.search(text)):
        return None
    # Nobody writes the day second after a year, or the month first with dots.
    day_first = not match[0][:4].isdigit() and (day_first or "." in match[0])
    try:
        return parser.parse(match[0], default=datetime(year, 1, 1), dayfirst=day_first).date()
    except (ValueError, OverflowError):
        return None
