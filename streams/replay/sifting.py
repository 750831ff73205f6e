"""Sorts events and outcomes: by game, and what was accepted from what must be reported."""

from typing import TYPE_CHECKING, cast

import msgspec

from ...schemas.codec import InvalidEvent, decode_event, encode, rejection, unix_time
from ...schemas.events import MAX_PLAYERS
from ...schemas.predictions import Rejection, Repeat
from ..archives.source import Batch
from ..archives.tally import Tally

if TYPE_CHECKING:
    from ...models.analyzer.analyzer import Outcome


class _Keyed(msgspec.Struct, gc=False):
    game: str | int


_decode_keyed = msgspec.json.Decoder(_Keyed).decode
_UNREADABLE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)


def games_of(raws: list[bytes]) -> list[str]:
    """The game of each event or prediction, or "" if it has none."""
    try:
        return [str(keyed.game) for keyed in map(_decode_keyed, raws)]
    except _UNREADABLE:
        return list(map(_game_of, raws))


def _game_of(raw: bytes) -> str:
    try:
        return str(_decode_keyed(raw).game)
    except _UNREADABLE:
        return ""


def accepted(batch: Batch, outcomes: "list[Outcome]", tally: Tally) -> Batch:
    """The batch with its outcomes in place of its events. Repeats and rejections go to the tally."""
    if set(map(type, outcomes)) == {bytes}:
        return batch._replace(events=cast(list[bytes], outcomes))
    lines, records = [], []
    for line, raw, outcome in zip(batch.lines, batch.events, outcomes, strict=True):
        if isinstance(outcome, Rejection):
            tally.reject(batch.file, line, str(outcome), raw)
            if batch.converted and f"{MAX_PLAYERS} players" in outcome.reason:
                tally.note(batch.file, line, "for a chat room give --kind chat, or for many games --game-column")
        elif isinstance(outcome, Repeat):
            tally.skip(batch.file, line, "repeat of an earlier event")
        else:
            lines.append(line)
            records.append(outcome)
    return batch._replace(lines=lines, events=records)


def well_formed(batch: Batch, tally: Tally) -> Batch:
    """The events that are valid taken one by one, in their canonical form. No game's rules are applied."""
    return accepted(batch, list(map(_canonical, batch.events)), tally)


def _canonical(raw: bytes) -> bytes | Rejection:
    try:
        event = decode_event(raw)
        unix_time(event.ts)
    except InvalidEvent as error:
        return rejection(raw, error)
    return encode(event)
