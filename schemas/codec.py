"""Turns bytes into events and back."""

import re
from datetime import UTC, datetime
from typing import Any, get_args

import msgspec

from .events import MAX_EVENT_BYTES, Absent, Event, Message

_ID_FIELDS = ("game", "channel", "player", "target", "object", "name", "winner")
_ID_LIST_FIELDS = ("players", "public")
_DEFAULTED_FIELDS = ("type", "kind", "cause")
_TYPES = tuple(kind.__struct_config__.tag for kind in get_args(Event))
# As seconds this is the year 5138, and as milliseconds 1973.
_MILLISECONDS_FROM = 1e11
_LAST_SECOND = datetime.max.replace(tzinfo=UTC).timestamp() - 1

_decode_message = msgspec.json.Decoder(Message).decode
_decode_tagged = msgspec.json.Decoder(Event).decode
encode = msgspec.json.Encoder().encode


class InvalidEvent(ValueError):
    """An event that cannot be accepted. The message names the field."""


def decode_event(raw: bytes) -> Event:
    """Parses and validates one JSON event, or raises `InvalidEvent`."""
    if len(raw) > MAX_EVENT_BYTES:
        raise InvalidEvent(f"the event is over the limit of {MAX_EVENT_BYTES // 1024} KiB")
    try:
        try:
            return _decode_tagged(raw) if b'"type"' in raw else _decode_message(raw)
        except msgspec.ValidationError:
            # Integer ids are rare, and errors rarer, so only they pay for a second reading.
            return msgspec.convert(_normalised(msgspec.json.decode(raw)), Event)
    except msgspec.ValidationError as error:
        raise InvalidEvent(str(error)) from None
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InvalidEvent(f"the event is not JSON: {error}") from None


def _normalised(fields: Any) -> dict[str, Any]:
    if not isinstance(fields, dict):
        raise InvalidEvent("the event is not a JSON object")
    for name in _DEFAULTED_FIELDS:
        if name in fields and fields[name] is None:
            del fields[name]
    if fields.setdefault("type", "message") not in _TYPES:
        raise InvalidEvent(f"`type` must be one of {', '.join(map(str, _TYPES))}")
    for name in _ID_FIELDS:
        if name in fields:
            fields[name] = _as_id(fields[name])
    for name in _ID_LIST_FIELDS:
        if isinstance(fields.get(name), list):
            fields[name] = [_as_id(item) for item in fields[name]]
    return fields


def _as_id(value: Any) -> Any:
    return str(value) if type(value) is int else value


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
