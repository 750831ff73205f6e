"""Plain transcripts: `name: text`, perhaps after a time. A heading such as `Day 2` is a phase."""

import re
from collections.abc import Iterator

from msgspec import UNSET

from ...schemas.events import MAX_EVENT_BYTES, Message, Phase
from .people import TypedNames, plain
from .source import Entry, Source
from .times import STAMP, Clock

EXPECTED = "lines such as `ana: hello` or `[12:30] ana: hello`"
_STAMPED = re.compile(rf"{STAMP}(?: -|:)?\s+")
_SPOKEN = re.compile(
    r"(?:[-*>] |\d{1,4}[.)] )?(?:\*\*)?(?P<name>[^\s:\uff1a,;\"{}<>=#*(\[][^:\uff1a,;\"{}<>=!?\t]{0,39}?)"
    rf"(?: (?=[\[(]){STAMP})?(?:\*\*)? ?(?:\uff1a|:(?!//|\\|(?<=\d:)\d))(?:\*\*(?=\s))?\s*(?P<text>.*)"
)
_HEADING = re.compile(r"\W{0,80}(day|night)(?: ?\d{1,3}| (?:one|two|three|four|five|six))?\W{0,80}", re.IGNORECASE)
_ABOUT = re.compile(
    r"date|time|title|game|players|participants|roles|source|channel|location|notes?|transcript|export(ed)?( \w+)?",
    re.IGNORECASE,
)
_ASIDE_MARKS = (*"([*#=`_~", "--")
_MAX_NAME_WORDS = 4


def recognises(source: Source) -> bool:
    """Most lines have a speaker, and unless there are very few, somebody speaks twice."""
    lines = [plain(line).rstrip() for line in source.head_lines]
    lines = [line for line in lines if not _HEADING.fullmatch(line)]
    names = [spoken["name"].lower() for line in lines if (spoken := _spoken(line.strip())[1])]
    unindented = sum(not line[:1].isspace() for line in lines)
    return len(names) >= max(1, 0.4 * unindented) and (len(set(names)) < len(names) or len(names) >= len(lines) - 1)


def read(source: Source) -> Iterator[Entry]:
    clock, names = Clock(source), TypedNames(source)
    clock.learn_order(stamp for line in source.lines_at_hand() if (stamp := _spoken(plain(line).strip())[0]))
    # The last message is held, since the next line may go on with it.
    held: tuple[int, Message] | None = None
    begun = timed = False
    last_line = 0
    for line, raw in source.lines():
        text = plain(raw).strip()
        stamp, spoken = _spoken(text)
        heading = _HEADING.fullmatch(text)
        follows = line == last_line + 1
        last_line = line
        if held and not heading and _goes_on(raw, stamp, spoken, follows, timed, held[1]):
            if len(held[1].text) <= MAX_EVENT_BYTES:
                held[1].text = f"{held[1].text}\n{text}".lstrip()
            source.note(line, "a line with no speaker was joined to the message above it")
            continue
        if held:
            yield from _released(source, *held)
            held = None
        if heading:
            yield line, Phase(game=source.game, phase="day" if heading[1].lower() == "day" else "night")
        elif spoken and (begun or stamp or not _ABOUT.fullmatch(spoken["name"].strip())):
            begun, timed = True, bool(stamp)
            ts = clock.ts(stamp, line)
            player = names.player(spoken["name"], line)
            held = line, Message(game=source.game, ts=UNSET if ts is None else ts, player=player, text=spoken["text"])
        else:
            source.skip(line, "line with no speaker" if begun else "title above the chat")
    if held:
        yield from _released(source, *held)


def _spoken(text: str) -> tuple[str, re.Match[str] | None]:
    """The line's time stamp, and its speaker and text if it has them."""
    stamped = _STAMPED.match(text)
    spoken = _SPOKEN.match(text, stamped.end() if stamped else 0)
    if spoken and spoken["name"].count(" ") >= _MAX_NAME_WORDS:
        spoken = None
    return (stamped["stamp"] if stamped else (spoken and spoken["stamp"]) or ""), spoken


def _goes_on(raw: str, stamp: str, spoken: re.Match[str] | None, follows: bool, timed: bool, last: Message) -> bool:
    """Where messages have times, any line without one goes on with the last. Elsewhere it must have no speaker."""
    if stamp or raw.startswith("```"):
        return False
    if spoken:
        return timed and spoken["name"] != last.player and raw[0].isspace()
    return timed or not last.text or raw[0].isspace() or (follows and not raw.startswith(_ASIDE_MARKS))


def _released(source: Source, line: int, message: Message) -> Iterator[Entry]:
    if message.text:
        yield line, message
    else:
        source.skip(line, "message with no text")
