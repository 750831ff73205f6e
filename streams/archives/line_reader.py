"""Reads a log by a row of `line_formats`."""

import html
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import NamedTuple

import msgspec
from msgspec import UNSET, UnsetType

from ...schemas.events import MAX_EVENT_BYTES
from .line_formats import NO_TEXT, UNKNOWN, LineFormat, LineKind, Rules
from .people import plain, quoted
from .source import Source
from .times import Clock, day_in_name

Time = str | float | UnsetType
_Matcher = Callable[[str, int], re.Match[str] | None]
_FEW_LINES = 20


class Said(msgspec.Struct, gc=False):
    """`styled` is the whole line with its bold marks. `acted` means /me."""

    line: int
    ts: Time
    nick: str
    text: str
    styled: str = ""
    operator: bool = False
    acted: bool = False
    channel: str | None = None
    to: str | None = None


class Renamed(NamedTuple):
    """`certain` is false where a player could have typed the line with /me. `old` is empty for the log's owner."""

    line: int
    ts: Time
    old: str
    new: str
    certain: bool


class Parsed(NamedTuple):
    stamp: str
    meaning: LineKind | str
    groups: dict[str, str]


class Grammar:
    def __init__(self, layout: LineFormat) -> None:
        self._stamp = re.compile(layout.stamp).match
        self._stamped, self._bare = _compiled(layout.stamped), _compiled(layout.bare)
        self._noise = re.compile(layout.noise) if layout.noise else None
        self.has_long_messages = any(meaning is LineKind.MORE for meaning, _ in layout.bare)

    def parse(self, styled: str) -> tuple[str, LineKind | str, dict[str, str]]:
        """The line's time stamp, its meaning, and its rule's groups."""
        text = plain(self._noise.sub(r"\1", styled) if self._noise and not styled.isascii() else styled)
        stamped = self._stamp(text)
        stamp, start, rules = (stamped["stamp"], stamped.end(), self._stamped) if stamped else ("", 0, self._bare)
        for meaning, match in rules:
            if found := match(text, start):
                return stamp, meaning, found.groupdict()
        return stamp, LineKind.LOST, {}

    def survey(self, lines: Iterable[str]) -> Iterator[Parsed]:
        return (Parsed(*self.parse(line.rstrip())) for line in lines)

    def speakers(self, lines: Iterable[str]) -> set[str]:
        return {
            groups["name"] for _, meaning, groups in self.survey(lines) if meaning is LineKind.SAID and groups["text"]
        }


grammar_of = cache(Grammar)


def _compiled(rules: Rules) -> list[tuple[LineKind | str, _Matcher]]:
    return [(meaning, re.compile(pattern).match) for meaning, pattern in rules]


def read_lines(source: Source, layout: LineFormat) -> Iterator[Said | Renamed]:
    grammar = grammar_of(layout)
    clock = Clock(source, lambda: (line.stamp for line in grammar.survey(source.lines_again())), dotted=True)
    if day := day_in_name(source):
        clock.set_day(day)
    held = _Held(source) if grammar.has_long_messages else None
    parse, line, unknown = grammar.parse, 0, 0
    said_rule = LineKind.SAID
    # One log can hold several encodings, because each speaker's client chose its own.
    for line, styled in source.lines(errors="strict" if held else "replace"):
        stamp, meaning, groups = parse(styled)
        if "\ufffd" in styled and not held:
            source.note(line, "bytes that are not UTF-8 were replaced; if the whole log is in another, give --encoding")
        if held and not stamp:
            held.follow(line, meaning, groups)
            continue
        if held and (complete := held.release()):
            yield complete
        if len(stamp := groups.get("stamp") or stamp) == 6 and stamp.isdigit():
            stamp = f"{stamp[:2]}:{stamp[2:4]}:{stamp[4:]}"
        ts = clock.ts(stamp, line) if stamp else None
        ts = UNSET if ts is None else ts
        if meaning is said_rule or meaning in (LineKind.ACTED, LineKind.ESCAPED):
            said = Said(line, ts, groups["name"], groups["text"].strip(), styled)
            if len(groups) > 2 or meaning is not said_rule:
                _add_details(said, meaning, groups)
            if held:
                held.said = said
            elif said.text:
                yield said
            else:
                source.skip(line, NO_TEXT)
        elif isinstance(meaning, str):
            unknown += meaning == UNKNOWN
            source.skip(line, meaning)
        elif meaning is LineKind.DATED:
            clock.seconds(f"{groups['day']} {groups.get('year', '')}", line)
            source.skip(line, "client's line, such as a join or a mode")
        elif meaning is LineKind.LOST:
            lacks = "no <nick>, but looks like talk" if stamp else "neither a time stamp nor a <nick>"
            source.reject(line, f"the line has {lacks}", styled)
        else:
            yield Renamed(line, ts, groups["old"], groups["new"], certain=meaning is LineKind.RENAMED)
    if held and (complete := held.release()):
        yield complete
    if unknown > max(_FEW_LINES, line / 2):
        raise source.error(f"{unknown:,} of {line:,} lines were not understood; expected {layout.expected}")


def _add_details(said: Said, meaning: LineKind | str, groups: dict[str, str]) -> None:
    said.operator = groups.get("mode", "").startswith(("~", "&", "@"))
    said.channel, said.to = groups.get("channel"), groups.get("to")
    if meaning is LineKind.ACTED:
        said.acted, said.styled = True, ""
    elif meaning is LineKind.ESCAPED:
        said.text = html.unescape(said.text)


class _Held:
    """A message that the next lines may go on with."""

    def __init__(self, source: Source) -> None:
        self.said: Said | None = None
        self._source = source
        self._state: LineKind | str = LineKind.MORE
        self._more: list[str] = []
        self._length = 0

    def follow(self, line: int, meaning: LineKind | str, groups: dict[str, str]) -> None:
        if not self.said:
            self._source.skip(line, "line that is part of no message")
        elif meaning is not LineKind.MORE:
            self._state = meaning
        # Past the limit the message will be rejected, so the rest need not be kept.
        elif self._state is not LineKind.END and self._length <= MAX_EVENT_BYTES:
            self._more.append(quoted(groups["text"]) if self._state is LineKind.QUOTE else groups["text"])
            self._length += len(groups["text"]) + 1

    def release(self) -> Said | None:
        said, self.said, self._state = self.said, None, LineKind.MORE
        if said and self._more:
            said.text = "\n".join([said.text, *self._more]).strip()
            self._more, self._length = [], 0
        if said and not said.text:
            self._source.skip(said.line, NO_TEXT)
            return None
        return said
