"""Splits the body of `POST /events` into events."""

import codecs
from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from .call import Refusal

MAX_EVENTS = 100_000

# Millions of tiny items would fill the memory before they were counted.
_MOST_COMMAS_AN_EVENT = 20
_MOST_LINES_AN_EVENT = 3
_decode_value = msgspec.json.Decoder(msgspec.Raw).decode
_decode_array = msgspec.json.Decoder(list[msgspec.Raw]).decode


class Body(NamedTuple):
    events: list[bytes]
    lines: Sequence[int] | None = None
    """Each event's line, if the body is JSON Lines."""


def split_events(body: bytes) -> Body:
    body = body.removeprefix(codecs.BOM_UTF8)
    if not (text := body.strip()):
        raise Refusal(400, "the body is empty; send one event, an array of events or JSON Lines")
    if _is_json(text):
        if not text.startswith(b"["):
            return Body([text])
        _check_count(text.count(b",") // _MOST_COMMAS_AN_EVENT)
        items = _decode_array(text)
        _check_count(len(items))
        return Body(list(map(bytes, items)))
    # A broken document that spans lines is rejected whole, since a few of its lines might pass for events.
    first = text.partition(b"\n")[0].rstrip()
    if first == b"{" or (first.startswith(b"[") and not _is_json(first)):
        return Body([text])
    _check_count(body.count(b"\n") // _MOST_LINES_AN_EVENT)
    lines = list(map(bytes.strip, body.rstrip().split(b"\n")))
    events = list(filter(None, lines))
    _check_count(len(events))
    if len(events) == len(lines):
        return Body(events, range(1, len(lines) + 1))
    return Body(events, [number for number, line in enumerate(lines, 1) if line])


def _is_json(text: bytes) -> bool:
    try:
        _decode_value(text)
    except (msgspec.DecodeError, RecursionError):
        return False
    return True


def _check_count(events: int) -> None:
    if events > MAX_EVENTS:
        raise Refusal(413, f"a request may hold at most {MAX_EVENTS:,} events; send them in several")
