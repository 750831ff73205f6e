"""Gives lines back to their speakers and times, where a relay bot or a bouncer passed them on."""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterator

from ...schemas.codec import unix_time
from .line_reader import Renamed, Said
from .nicks import folded
from .source import Source
from .spill import Lookahead
from .times import as_ts

_RELAYED = re.compile(r"(?P<network>[\[(][\w .#-]{1,30}[\])] ?)?<[~&@%+]?(?P<name>[^<>]{1,64})>:? (?P<text>.+)")
_RELAY_NICK = re.compile(r"relay|bridge|discord|telegram|matrix|slack|bot[\d_]*$")
_REPLAYED = re.compile(r"\[(\d\d):(\d\d)(?::(\d\d))?\] (.+)")
_LINES_AHEAD = 1_000
_NICKS_KEPT = 100_000
_DAY = 86400


def without_bouncer(source: Source, lines: Iterator[Said | Renamed]) -> Iterator[Said | Renamed]:
    """ZNC speaks as `***` or `*module`, and writes the real time into each line that it plays back."""
    playing = False
    for said in lines:
        if type(said) is Said and said.nick[0] == "*":
            playing = said.text.startswith("Buffer Playback") if said.nick == "***" else playing
            source.skip(said.line, "bouncer's line")
            continue
        if playing and type(said) is Said and (replayed := _REPLAYED.match(said.text)):
            hours, minutes, seconds, said.text = replayed.groups("0")
            now = unix_time(said.ts) or 0
            then = now - now % _DAY + int(hours) * 3600 + int(minutes) * 60 + int(seconds)
            # A log's own stamps may lack seconds, so a line can seem up to a minute later than its playback.
            said.ts = as_ts(then - _DAY if then >= now + 60 and now >= _DAY else then) or said.ts
        yield said


def without_relays(source: Source, lines: Iterator[Said | Renamed]) -> Iterator[Said | Renamed]:
    relays = dict.fromkeys(map(folded, source.options.relays), True)
    verdicts: dict[str, bool] = {}
    for said in (ahead := Lookahead(lines)):
        if type(said) is Said and not said.acted:
            nick = folded(said.nick)
            if "<" in said.text and (relayed := _RELAYED.match(said.text)):
                if nick not in relays:
                    # Everyone in view is judged at once, so that no line is looked at more than a few times.
                    if nick not in verdicts:
                        ahead.fill(0 if source.trickling else _LINES_AHEAD)
                        verdicts = _relays_among([said, *ahead.waiting], relays)
                    relays[nick] = verdicts[nick] and not source.options.relays
                if relays[nick]:
                    source.note(
                        said.line, f"{said.nick} is taken to be a relay; if not, name the right one with --relay"
                    )
                    # Like a /me, a relayed line can be no announcement of the game's bot.
                    name = relayed["name"].replace("\u200b", "").strip() or said.nick
                    said = Said(said.line, said.ts, name, relayed["text"].strip(), acted=True)
            elif nick not in relays and len(relays) < _NICKS_KEPT and not _RELAY_NICK.search(nick):
                relays[nick] = False
        yield said


def _relays_among(lines: list[Said | Renamed], seen: Container[str]) -> dict[str, bool]:
    by_nick: dict[str, list[re.Match[str] | None]] = defaultdict(list)
    for said in lines:
        if type(said) is Said:
            by_nick[folded(said.nick)].append(_RELAYED.match(said.text))
    return {
        nick: _is_relay(nick, own, lambda name: name in by_nick or name in seen)
        for nick, own in by_nick.items()
        if any(own)
    }


def _is_relay(nick: str, own: list[re.Match[str] | None], is_present: Callable[[str], bool]) -> bool:
    """A relay says little of its own, and speaks for people who are not in the channel. A player pastes quotes."""
    absent = [it["name"] for it in own if it and not is_present(folded(it["name"]))]
    if _RELAY_NICK.search(nick) or all(it and it["network"] for it in own):
        return bool(absent or "relay" in nick or "bridge" in nick) and 2 * sum(map(bool, own)) >= len(own)
    return len(absent) >= 3 and len(set(absent)) > 1 and 5 * len(absent) >= 4 * len(own)
