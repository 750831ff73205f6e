"""Splits the body of `POST /events` into events."""

import codecs
import re
from itertools import islice

import msgspec

from .call import Refusal

MAX_EVENTS = 100_000

_MOST_COMMAS_AN_EVENT = 20
_LINE = re.compile(rb"[^\s][^\n]*")
_decode_value = msgspec.json.Decoder(msgspec.Raw).decode
_decode_array = msgspec.json.Decoder(list[msgspec.Raw]).decode


def split_events(body: bytes) -> list[tuple[bytes, int | None]]:
    """Each event's bytes, with its line if the body is JSON Lines."""
    body = body.removeprefix(codecs.BOM_UTF8)
    first = _LINE.search(body)
    if not first:
        raise Refusal(400, "the body is empty; send one event, an array of events or JSON Lines")
    if _is_json(body):
        if not first[0].startswith(b"["):
            return [(body.strip(), None)]
        # Millions of tiny items would fill the memory before they were counted.
        _check_count(body.count(b",") // _MOST_COMMAS_AN_EVENT)
        items = _decode_array(body)
        _check_count(len(items))
        return [(bytes(item), None) for item in items]
    # A broken document that spans lines is rejected whole, since a few of its lines might pass for events.
    if first[0].strip() == b"{" or (first[0].startswith(b"[") and not _is_json(first[0])):
        return [(body.strip(), None)]
    events: list[tuple[bytes, int | None]] = []
    line, position = 1, 0
    for match in islice(_LINE.finditer(body), MAX_EVENTS + 1):
        line += body.count(b"\n", position, position := match.start())
        events.append((match[0].rstrip(), line))
    _check_count(len(events))
    return events


def _is_json(text: bytes) -> bool:
    try:
        _decode_value(text)
    except (msgspec.DecodeError, RecursionError):
        return False
    return True


def _check_count(events: int) -> None:
    if events > MAX_EVENTS:
        raise Refusal(413, f"a request may hold at most {MAX_EVENTS:,} events; send them in several")
