"""The line grammars of irssi, WeeChat, ZNC, HexChat and mIRC, which differ only in their marks."""

import html
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from msgspec import UNSET, UnsetType

from .people import plain
from .source import Source
from .times import STAMP, Clock

_MODES = "~&@%+!\u2022 "
_STAMPED = re.compile(rf"{STAMP}(?P<gap>\s*)")
_SAID = re.compile(r"<[~&@%+!\u2022 ]{0,20}([^\s<>:]{1,64})(?::\S+?)?\s{0,20}>(?:[ \t]|$|(?=\S))")
_WEECHAT_NICK = re.compile(r"[\w\[\]\\^{}|`][\w\[\]\\^{}|`.@/-]{0,63}")
_OTHER_LAYOUT = re.compile(rf"[~&@%+]?{_WEECHAT_NICK.pattern}(?::| \|) +\S")
_RENAMED = re.compile(r"[~&@%+]?(\S{1,64}) is now known as (\S{1,64})")
_OWN_RENAME = re.compile(
    r"(?:-!-|--|\*{1,3})\s(?:You are now known as|You're now known as|Your nick is now) (\S{1,64})"
)
_SYSTEM_MARK = re.compile(r"(?:-!-|\*\*\*|--+|-=-|-@-|=!=|-->|<--|<->)\s+")
_NOTICE = re.compile(r"-\S+-\s|\*\S+\*\s|>\S+<\s|\[[^\s(]+\([^\s)]*\)\]\s|-> [*-]\S+[*-]\s")
# HexChat and mIRC mark these as they mark /me.
_STARRED_SYSTEM = re.compile(
    r"\S+ [(\[][^\s@]+@\S+[)\]]|\S+ (?:has quit(?: IRC)?(?: \(.*)?$|Quit \(|has (?:joined|left) [#&]|sets mode"
    r"|(?:gives|removes) (?:voice|channel)|(?:sets|removes) ban|was kicked by|has kicked \S+ from|changes topic to"
    r"|has changed the topic)|(?:Now talking|Topic (?:for|is|set)|Set by|Joins:|Parts:|Quits:|Disconnected|Loaded log"
    r"|You have left|Attempting to rejoin|Rejoined channel|Channel \S+ (?:modes|created|url)|Retrieving )"
)
_SESSION = re.compile(r"--- \w|\*{3,4} |Session (?:Start|Time|Ident|Close)|(?:Start|End) of \S+ buffer")
_SESSION_DATE = re.compile(r"\b([A-Z][a-z]{2}) +(\d\d?)(?: [\d:]{8})? (\d{4})")
_DATE_IN_NAME = re.compile(r"(?<!\d)((?:19|20)\d\d)[-_.]?(\d\d)[-_.]?(\d\d)(?!\d)")

Time = str | float | UnsetType


class Said(NamedTuple):
    """`styled` is the whole line with its bold marks. `acted` means /me."""

    line: int
    ts: Time
    nick: str
    text: str
    styled: str = ""
    operator: bool = False
    acted: bool = False


class Renamed(NamedTuple):
    """`certain` is false where a player could have typed the line with /me. `old` is empty for the log's owner."""

    line: int
    ts: Time
    old: str
    new: str
    certain: bool


def is_irc(text: str) -> bool:
    text = plain(text).replace("&lt;", "<").replace("&gt;", ">")
    stamped = _STAMPED.match(text)
    body = text[stamped.end() :] if stamped else text
    marked = stamped and ("\t" in stamped["gap"] or _SYSTEM_MARK.match(body) or body.startswith(("* ", "*\t")))
    return bool(marked or (_SAID.match(body) and (stamped or "</" not in body)) or _SESSION.match(text))


def speakers_in(lines: list[str]) -> Iterator[str]:
    for text in map(plain, lines):
        stamped = _STAMPED.match(text)
        found = _parsed(0, UNSET, stamped and stamped["gap"], text[stamped.end() if stamped else 0 :].rstrip(), "")
        if isinstance(found, Said):
            yield found.nick


def day_in_name(source: Source) -> date | None:
    """ZNC keeps the date only in the file's name."""
    with suppress(ValueError):
        if named := _DATE_IN_NAME.search(source.path.name):
            return date(*map(int, named.groups()))  # type: ignore[call-arg]
    return None


def irc_lines(source: Source) -> Iterator[Said | Renamed]:
    clock = Clock(source)
    clock.learn_order(stamped["stamp"] for text in source.lines_at_hand() if (stamped := _STAMPED.match(plain(text))))
    if day := day_in_name(source):
        clock.set_day(day)
    # One log can hold several encodings, because each speaker's client chose its own.
    for line, styled in source.lines(errors="replace"):
        text = plain(styled)
        if "\ufffd" in text:
            source.note(line, "bytes that are not UTF-8 were replaced; if the whole log is in another, give --encoding")
        stamped = _STAMPED.match(text)
        body = text[stamped.end() :] if stamped else text.lstrip()
        if body.startswith("&lt;"):
            body = html.unescape(body)
        if not stamped and _SESSION.match(text) and " now known as " not in text:
            if (dated := _SESSION_DATE.search(text)) and (day := clock.day_in(" ".join(dated.groups()), line)):
                clock.set_day(day)
            source.skip(line, "client's line, such as a join or a mode")
            continue
        ts = clock.ts(_with_colons(stamped["stamp"]), line) if stamped else None
        found = _parsed(line, UNSET if ts is None else ts, stamped["gap"] if stamped else None, body, styled)
        if isinstance(found, str):
            source.skip(line, found)
        elif found:
            yield found
        else:
            lacks = "no <nick>, but looks like talk" if stamped else "neither a time stamp nor a <nick>"
            source.reject(line, f"the line has {lacks}", styled)


def _with_colons(stamp: str) -> str:
    return f"{stamp[:2]}:{stamp[2:4]}:{stamp[4:]}" if len(stamp) == 6 and stamp.isdigit() else stamp


def _parsed(line: int, ts: Time, gap: str | None, body: str, styled: str) -> Said | Renamed | str | None:
    """What the line holds, or why it is skipped. `gap` is the space after its time stamp, if it has one."""
    if (said := _SAID.match(body)) and not body.startswith(("<--", "<->")):
        text = body[said.end() :].strip()
        return Said(line, ts, said[1], text, styled, body[1] in "~&@") if text else "message with no text"
    if own := _OWN_RENAME.fullmatch(body):
        return Renamed(line, ts, "", own[1], certain=False)
    if system := _SYSTEM_MARK.match(body):
        if renamed := _RENAMED.fullmatch(body[system.end() :]):
            return Renamed(line, ts, renamed[1], renamed[2], certain=True)
    elif body.startswith(("* ", "*\t")):
        action = body[2:].lstrip(_MODES)
        # irssi and WeeChat put an extra space before the star of a /me, and never use it for anything else.
        if gap is None or len(gap) < 2:
            if renamed := _RENAMED.fullmatch(action):
                return Renamed(line, ts, renamed[1], renamed[2], certain=False)
            action = "" if _STARRED_SYSTEM.match(action) else action
        nick, _, text = action.partition(" ")
        if text.strip():
            return Said(line, ts, nick, text.strip(), acted=True)
    elif _NOTICE.match(body):
        return "notice or private message"
    elif gap and "\t" in gap:
        prefix, _, text = body.partition("\t")
        if _WEECHAT_NICK.fullmatch(nick := prefix.lstrip(_MODES)) and gap.count("\t") == 1:
            return Said(line, ts, nick, text.strip(), styled, prefix[0] in "~&@") if text else "message with no text"
    elif gap is not None and _OTHER_LAYOUT.match(body):
        return None
    elif gap is None:
        return "client's line, such as a join or a mode" if body.startswith("```") or not body.strip("-= ") else None
    return "client's line, such as a join or a mode"
