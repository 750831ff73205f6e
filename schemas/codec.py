"""Turns bytes into events and back."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime

import msgspec

from .events import MAX_EVENT_BYTES, MAX_ID_LENGTH, Absent, Event, Message
from .predictions import Rejection
from .spellings import TYPES, respelled

# As seconds this is the year 5138, and as milliseconds 1973.
_MILLISECONDS_FROM = 1e11
_LAST_SECOND = datetime.max.replace(tzinfo=UTC).timestamp() - 1
_NOT_JSON = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)


class InvalidEvent(ValueError):
    """An event that cannot be accepted. The message names the field."""


class _Identity(msgspec.Struct):
    game: object = None
    type: object = None
    seq: object = None


_decode_message = msgspec.json.Decoder(Message).decode
_decode_tagged = msgspec.json.Decoder(Event).decode
_decode_identity = msgspec.json.Decoder(_Identity).decode
encode = msgspec.json.Encoder().encode


def decode_event(raw: bytes) -> Event:
    """Parses and validates one JSON event, or raises `InvalidEvent`."""
    if len(raw) > MAX_EVENT_BYTES:
        raise InvalidEvent(f"the event is over the limit of {MAX_EVENT_BYTES // 1024} KiB")
    try:
        try:
            return _decode_tagged(raw) if raw.find(b'"type"') >= 0 else _decode_message(raw)
        except msgspec.ValidationError:
            # Integer ids and synonyms are rare, and errors rarer, so only they pay for a second reading.
            return msgspec.convert(respelled(msgspec.json.decode(raw)), Event)
    except msgspec.ValidationError as error:
        raise InvalidEvent(str(error)) from None
    except _NOT_JSON as error:
        raise InvalidEvent(f"the event is not JSON: {error}") from None


def decode_all(raws: Sequence[bytes]) -> list[Event | Rejection]:
    """`decode_event` for each, with a rejection in place of an exception."""
    # Most publishers name every event's type, and send no bad ones.
    if len(raws) > 1 and max(map(len, raws)) <= MAX_EVENT_BYTES:
        with suppress(*_NOT_JSON):
            return list(map(_decode_tagged, raws))
    return list(map(_decode_or_reject, raws))


def _decode_or_reject(raw: bytes) -> Event | Rejection:
    try:
        return decode_event(raw)
    except InvalidEvent as error:
        return rejection(raw, error)


def rejection(event: Event | bytes, reason: object) -> Rejection:
    """Refuses an event, or bytes that may be none, naming its game, type and `seq` as far as they can be read."""
    if not isinstance(event, bytes):
        return Rejection(str(reason), event.game, str(event.__struct_config__.tag), event.seq)
    try:
        found = _decode_identity(event)
    except _NOT_JSON:
        return Rejection(str(reason))
    game = str(found.game) if type(found.game) in (str, int) else ""
    kind = "message" if found.type is None else found.type
    return Rejection(
        str(reason),
        game if 0 < len(game) <= MAX_ID_LENGTH else None,
        kind if isinstance(kind, str) and kind in TYPES else None,
        found.seq if type(found.seq) is int and found.seq.bit_length() < 64 else None,
    )


def unix_time(ts: str | float | Absent) -> float | None:
    """An event's `ts` in Unix seconds. A time with no offset is UTC. Raises `InvalidEvent` if it is no time."""
    if isinstance(ts, str):
        try:
            moment = datetime.fromisoformat(ts) if ts[4:5] == "-" else None
        except ValueError:
            moment = None
        if moment is None:
            return _unusual_time(ts)
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    if not isinstance(ts, int | float):
        return None
    if not 0 <= ts < _LAST_SECOND * 1000:
        raise InvalidEvent("`ts` is out of range for a Unix time in seconds or milliseconds")
    return ts / 1000 if ts >= _MILLISECONDS_FROM else float(ts)


def _unusual_time(ts: str) -> float | None:
    """A Unix time in quotes, a lower-case `z`, or a leap second."""
    if re.fullmatch(r"[0-9]{9,15}(\.[0-9]+)?", ts):
        return unix_time(float(ts))
    if (usual := re.sub(r"(?<=\d\d:\d\d):60", ":59", ts.upper())) != ts:
        return unix_time(usual)
    raise InvalidEvent("`ts` must be RFC 3339, such as 2027-01-02T15:04:05Z, or a Unix time")
