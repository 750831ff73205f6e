"""Takes a queue's events in turn: updates each one's game, and writes its prediction.

The output is a MessagePack array of the predictions' JSON, which one call takes apart five times sooner than lines.
"""

from typing import Any

import numpy as np

from ..base.compiled import kernel
from ..base.json_kernel import put, put_count
from ..base.layout import Arrays
from ..base.native.memory import bytes_between, member
from ..base.reading_kernel import EDIT, ELIMINATION, END
from ..base.text.token_kernel import NOBODY
from .chunk_kernel import (
    Link,
    Memory,
    chained,
    fetch_all,
    game_ahead,
    game_of,
    note_if_scored,
    take_chunk,
    text_of,
    tokens_of,
)

OBSERVE, AFTER_LINE, SCAN, TAKE_OUTPUT = range(4)
"""What `advance` needs done before it is called again."""
OUTPUT_BYTES = 256 << 10
"""The output is handed over once it has this much."""
_ARRAY, _BYTES, _HEAD_BYTES = 0xDD, 0xC6, 5
_NEW, _OBSERVED, _UPDATED = range(3)


def _line_link(earlier: Link, component: Any, place: int, own: int) -> Link:
    read = component.line_kernel

    def read_line(weights: Any, memory: Memory, texts: bytes, reading: Any) -> None:
        earlier(weights, memory, texts, reading)
        game, text, tokens = game_of(memory, reading), text_of(texts, reading), tokens_of(memory, reading, own)
        read(member(weights, place), game, text, tokens, reading, memory.work)

    return read_line


def _event_link(earlier: Link, component: Any, place: int, own: int) -> Link:
    read = component.event_kernel

    def read_event(weights: Any, memory: Memory, texts: bytes, reading: Any) -> None:
        earlier(weights, memory, texts, reading)
        read(member(weights, place), game_of(memory, reading), reading, memory.work)

    return read_event


def _output_link(earlier: Link, component: Any, place: int, own: int) -> Link:
    write = component.output_kernel

    def write_outputs(weights: Any, memory: Memory, texts: bytes, reading: Any) -> None:
        earlier(weights, memory, texts, reading)
        cursor, game = memory.cursor[0], game_of(memory, reading)
        cursor["written"] = write(member(weights, place), game, reading, memory.out, cursor["written"], memory.work)

    return write_outputs


_read_line = chained("line_kernel", _line_link)
_read_event = chained("event_kernel", _event_link)
_write_outputs = chained("output_kernel", _output_link)


@kernel
def _fetch_state(game: Arrays) -> None:
    fetch_all(game.seats)
    fetch_all(game.room)
    fetch_all(game.bonds)
    fetch_all(game.counts)
    fetch_all(game.labels)


@kernel
def _update_table(game: Arrays, reading: Any) -> None:
    """What the event changes of the table itself, but for its seats and names."""
    note_if_scored(game, reading)
    room = game.room[0]
    reading["ended"] = room["ended"] = room["ended"] or reading["type"] == END
    if reading["type"] == ELIMINATION and reading["scored"] != NOBODY:
        game.seats[reading["scored"]]["alive"] = False


@kernel
def _put_head(out: np.ndarray, kind: int, length: int) -> None:
    out[0], out[1], out[2], out[3], out[4] = kind, length >> 24, length >> 16, length >> 8, length


@kernel
def _write(weights: Any, memory: Memory, texts: bytes, reading: Any) -> None:
    cursor, out, echo_at = memory.cursor[0], memory.out, reading["text_at"] + reading["text_size"]
    start = max(cursor["written"], _HEAD_BYTES) + _HEAD_BYTES
    at = put(out, start, bytes_between(texts, echo_at, echo_at + reading["echo_size"] - 1))
    at = put_count(out, put(out, at, b',"n":'), reading["n"])
    cursor["written"] = put(out, put(out, at, b',"model":'), bytes_between(weights.version, 0, len(weights.version)))
    _write_outputs(weights, memory, texts, reading)
    cursor["written"], cursor["outputs"] = put(out, cursor["written"], b"}"), cursor["outputs"] + 1
    _put_head(out[start - _HEAD_BYTES :], _BYTES, cursor["written"] - start)
    _put_head(out, _ARRAY, cursor["outputs"])


@kernel
def advance(weights: Any, memory: Memory, given: bytes, texts: bytes) -> int:
    """Goes on from the cursor until something is needed. At the queue's end, that is to take the output.

    For each event, `given` has its GIVEN_FIELDS, and `texts` has its prepared text and then its JSON.
    """
    cursor = memory.cursor[0]
    while cursor["written"] < OUTPUT_BYTES:
        if cursor["at"] == cursor["count"]:
            take_chunk(memory, given)
            if cursor["count"] == 0:
                break
            if cursor["lines"]:
                return SCAN
        reading = memory.readings[cursor["at"]]
        if cursor["step"] == _NEW:
            if game_ahead(memory, cursor["at"]):
                _fetch_state(game_of(memory, memory.readings[cursor["at"] + 1]))
            _update_table(game_of(memory, reading), reading)
            cursor["step"] = _OBSERVED
            if reading["observed"]:
                return OBSERVE
        if cursor["step"] == _OBSERVED:
            cursor["step"] = _UPDATED
            if reading["type"] > EDIT:
                _read_event(weights, memory, texts, reading)
            else:
                _read_line(weights, memory, texts, reading)
                if reading["wanted"]:
                    return AFTER_LINE
        _write(weights, memory, texts, reading)
        cursor["at"], cursor["step"] = cursor["at"] + 1, _NEW
    return TAKE_OUTPUT
