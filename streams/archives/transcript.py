"""Plain transcripts: `name: text`, perhaps after a time. A heading such as `Day 2` is a phase."""

import re
from collections.abc import Iterator
from itertools import groupby
from textwrap import dedent

from msgspec import UNSET, UnsetType

from ...schemas.events import MAX_EVENT_BYTES, Message, Phase
from .other_files import looks_like
from .people import TypedNames, name_key, plain
from .privacy import is_listed, sounds_public, sounds_secret
from .source import Entry, Source
from .times import STAMP, Clock

EXPECTED = "lines such as `ana: hello` or `[12:30] ana: hello`"
_STAMPED = re.compile(rf"{STAMP}(?: [-\u2013]|:)?\s+")
_SPOKEN = re.compile(
    r"(?:[-*>] |[\[(#]?\d{1,6}(?:[.)\]:] |\t))?(?:\*\*)?"
    r"(?P<name>[^\s:\uff1a,;\"{}<>=#*(\[][^:\uff1a,;\"{}<>=!?\t]{0,39}?)"
    rf"(?: (?=[\[(]){STAMP})?(?:\*\*)? ?(?:\uff1a|:(?!//|\\|(?<=\d:)\d))(?:\*\*(?=\s))?\s*(?P<text>.*)"
)
_BRACKETED_NAME = re.compile(r"\[([^\[\]:]{1,40})\]:|<([^<>:/]{1,40})>:? ")
_NAME_WITH_ASIDE = re.compile(r"(.+?) ?\(([^\W\d][^()]*)\)")
_WHISPERER = re.compile(r"(.+?) (whispers|whispered)(?: to .+)?")
_CHANNEL_FIRST = re.compile(r"[\[(]([^\W\d][^\[\]():]{0,30})[\])] ([^:]{1,40})(:.*)")
_PHASE_NUMBER = r"(?: ?\d{1,3}| (?:one|two|three|four|five|six))"
_HEADING = re.compile(rf"\W{{0,80}}(day|night){_PHASE_NUMBER}?\W{{0,80}}", re.IGNORECASE)
_NARRATED_HEADING = re.compile(rf"(day|night)(?= ){_PHASE_NUMBER}: +(\w.*)", re.IGNORECASE)
_ABOUT = re.compile(
    r"date|time|title|game|players|participants|roles|source|channel|location|notes?|transcript|export(ed)?( \w+)?",
    re.IGNORECASE,
)
_ASIDE_MARKS = (*"([*#=`_~", "--")
_MAX_NAME_WORDS = 4
_CODE = re.compile(r"^(?:def|class|if|else|elif|for|try|except|with|while|case|cdef) |^(?:else|try)$|^'|\w\(\)|::")
_MAX_STRANGERS = 30
_TURN_NUMBER = re.compile(r"[\[(#]?\d{1,6}[.)\]]? +(?=\[?\d\d?:\d\d)")


def recognises(source: Source) -> bool:
    """Most lines have a speaker, and unless there are very few, speakers take turns."""
    lines = dedent("".join(map(plain, source.head_lines))).splitlines()
    lines = [line.rstrip() for line in lines if line.strip() and not _HEADING.fullmatch(line)]
    unindented = [_spoken(line) for line in lines if not line[0].isspace()]
    talk = [
        (stamp, spoken["name"].lower()) for stamp, spoken in unindented if spoken and not _CODE.search(spoken["name"])
    ]
    if not talk or looks_like(source):
        return False
    # Where messages have times, one of them may run to many lines.
    if sum(bool(stamp) for stamp, _ in talk) >= 2 and any(map(all, unindented[:3])):
        return True
    turns = [name for name, _ in groupby(name for _, name in talk)]
    crowded = len(talk) >= 0.6 * len(lines)
    take_turns = len(turns) <= 2 < len(talk) or len(set(turns)) < len(turns) * (1 if crowded else 0.8)
    few = len(lines) - 1 <= len(talk) <= _MAX_STRANGERS
    return len(talk) >= max(0.4 * len(unindented), 0.2 * len(lines)) and (take_turns or few)


def read(source: Source) -> Iterator[Entry]:
    stamps = (_spoken(plain(line).strip())[0] for line in source.lines_again())
    clock, names = Clock(source, lambda: stamps, dotted=True), TypedNames(source)
    ahead = [_spoken(plain(line).strip()) for line in source.lines_at_hand()]
    all_timed = _all_timed(ahead)
    speakers = set(map(name_key, (*source.options.players, *(spoken["name"] for _, spoken in ahead if spoken))))
    # The last message is held, since the next line may go on with it.
    held: _Held | None = None
    begun = False
    last_line = 0
    for line, raw in source.lines():
        text = plain(raw).strip()
        stamp, spoken = _spoken(text)
        narrated = not stamp and _NARRATED_HEADING.fullmatch(text)
        heading = narrated or ((not spoken or not spoken["text"]) and _HEADING.fullmatch(text))
        follows, last_line = line == last_line + 1, line
        if held and not (heading or stamp) and held.goes_on(raw, _speaks(spoken, all_timed), follows):
            held.add(text)
            source.note(line, "a line with no speaker was joined to the message above it")
            continue
        if held:
            yield from held.released(source)
            held = None
        if heading:
            yield line, Phase(game=source.game, phase="day" if heading[1].lower() == "day" else "night")
            if narrated:
                yield line, Message(game=source.game, player=None, text=narrated[2])
        elif spoken and (begun or stamp or not _ABOUT.fullmatch(spoken["name"].strip())):
            begun = True
            name, channel = _speaker(source, line, spoken["name"].strip(), speakers)
            ts, player = clock.ts(stamp, line), (names.peek if channel else names.player)(name, line)
            held = _Held(
                line, Message(game=source.game, ts=UNSET if ts is None else ts, channel=channel, player=player, text="")
            )
            held.add(spoken["text"])
        else:
            source.skip(line, "line with no speaker" if begun else "title above the chat")
    if held:
        yield from held.released(source)


def _speaks(spoken: re.Match[str] | None, all_timed: bool) -> bool:
    """Whether a line with no time has a speaker of its own. A whisper never joins a public message."""
    if not spoken or spoken["name"] in ("VOTE", "UNVOTE"):
        return False
    return not all_timed or bool((aside := _aside(spoken["name"])) and sounds_secret(aside[2]))


def _aside(name: str) -> re.Match[str] | None:
    """A name and the remark that follows it."""
    return _NAME_WITH_ASIDE.fullmatch(name) if name[-1] == ")" else _WHISPERER.fullmatch(name) if " " in name else None


def _speaker(source: Source, line: int, name: str, speakers: set[str]) -> tuple[str, str | UnsetType]:
    """The name without a remark such as `(to bo)`, and the private channel that the remark names, if it does."""
    if not (aside := _aside(name)):
        return name, UNSET
    if sounds_secret(aside[2]) and not is_listed(source, aside[2]):
        source.note(line, "lines marked as whispers or a team's chat are private; if they are not, give --public")
        return aside[1], aside[2]
    if name_key(aside[1]) in speakers or sounds_public(aside[2]) or sounds_secret(aside[2]):
        source.note(line, "words in brackets after a speaker's name were left out")
        return aside[1], UNSET
    return name, UNSET


def _all_timed(lines: list[tuple[str, re.Match[str] | None]]) -> bool:
    """Whether every message has a time, so that `Bo: wolf` without one is part of the message above.

    Where only some have, the lines between are a conversation, in which somebody soon speaks twice.
    """
    spoken = [(stamp, match["name"]) for stamp, match in lines if match and not _ABOUT.fullmatch(match["name"])]
    timed = sum(bool(stamp) for stamp, _ in spoken)
    untimed = ([name for _, name in run] for has_time, run in groupby(spoken, lambda it: bool(it[0])) if not has_time)
    if not (timed >= 2 or (timed and spoken[0][0])):
        return False
    return 2 * timed >= len(spoken) or all(len(set(names)) == len(names) for names in untimed)


def _spoken(text: str) -> tuple[str, re.Match[str] | None]:
    """The line's time stamp, and its speaker and text if it has them."""
    stamped = _STAMPED.match(text) or ((turn := _TURN_NUMBER.match(text)) and _STAMPED.match(text, turn.end()))
    body = text[stamped.end() :] if stamped else text
    if (tagged := _CHANNEL_FIRST.fullmatch(body)) and (
        sounds_secret(chat := f"{tagged[1]} chat") or sounds_public(chat)
    ):
        body = f"{tagged[2]} ({tagged[1] if sounds_secret(tagged[1]) else chat}){tagged[3]}"
    elif bracketed := _BRACKETED_NAME.match(body):
        body = f"{bracketed[1] or bracketed[2]}: {body[bracketed.end() :]}"
    spoken = _SPOKEN.match(body)
    if spoken and spoken["name"].count(" ") >= _MAX_NAME_WORDS and not _aside(spoken["name"]):
        spoken = None
    return (stamped["stamp"] if stamped else (spoken and spoken["stamp"]) or ""), spoken


class _Held:
    """A message whose text may not be complete yet."""

    def __init__(self, line: int, message: Message) -> None:
        self._line = line
        self._message = message
        self._texts: list[str] = []
        self._length = 0

    def goes_on(self, raw: str, has_speaker: bool, follows: bool) -> bool:
        """Of a line with no time. Where messages have times, that alone is a strong sign."""
        timed, indented = self._message.ts is not UNSET, raw[0].isspace()
        if has_speaker or raw.startswith("```"):
            return timed and indented
        return timed or indented or not self._length or (follows and not raw.startswith(_ASIDE_MARKS))

    def add(self, text: str) -> None:
        # Past the limit the message will be rejected, so the rest need not be kept.
        if text and self._length <= MAX_EVENT_BYTES:
            self._texts.append(text)
            self._length += len(text) + 1

    def released(self, source: Source) -> Iterator[Entry]:
        if self._texts:
            self._message.text = "\n".join(self._texts)
            yield self._line, self._message
        else:
            source.skip(self._line, "message with no text")
