"""Runs every component's kernels over a queue of events, of any number of games, in one compiled call.

It takes the queue a chunk at a time. First it tokenizes the chunk's lines, and has one component after another scan
them all. Then it takes each event in turn: it updates the game, and writes the analysis as JSON.
"""

from collections import namedtuple
from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from ..base.compiled import kernel
from ..base.json_kernel import put, put_count
from ..base.layout import Arrays
from ..base.native.memory import bytes_between, copy_bytes, member, pinned_at, viewed
from ..base.reading_kernel import EDIT, GIVEN_FIELDS, READING_FIELDS
from ..base.text.name_kernel import tokenize
from ..base.text.quote_kernel import own_words
from ..base.text.token_kernel import MAX_TOKENS, NOBODY
from .components import COMPONENTS

COMPILED = [component for component in COMPONENTS if component.is_compiled()]
AllWeights = namedtuple("AllWeights", ["version", *(component.name for component in COMPILED)])
READING = np.dtype([*READING_FIELDS, *(field for each in COMPILED for field in each.reading_fields)], align=True)
CURSOR = np.dtype([(name, "<i8") for name in ("first", "count", "at", "step", "text_at", "written")], align=True)
"""The chunk's first event and its count of events; how far it is taken; and how far the texts and `out` are."""

DONE, OBSERVE, AFTER_LINE, TAKE_OUTPUT = range(4)
"""Why `advance` returned."""
CHUNK_EVENTS, CHUNK_TOKENS, CHUNK_OUTPUT = 512, 1 << 14, 1 << 18
"""A chunk ends once it has this much, and the output is handed over once it has this much."""
_NEW, _OBSERVED, _UPDATED = range(3)
_GIVEN_BYTES, _READING_BYTES = np.dtype(GIVEN_FIELDS).itemsize, READING.itemsize


class Memory(NamedTuple):
    cursor: np.ndarray
    readings: np.ndarray
    tokens: np.ndarray
    out: np.ndarray
    work: np.ndarray
    any_game: Arrays
    """It only gives the type of the games in the queue."""


@kernel
def _game_of(memory: Memory, reading: Any) -> Arrays:
    return pinned_at(reading["game"], memory.any_game)


@kernel
def _text_of(texts: bytes, reading: Any) -> bytes:
    return bytes_between(texts, reading["text_at"], reading["text_at"] + reading["text_size"])


@kernel
def _tokens_of(memory: Memory, reading: Any, own: int) -> np.ndarray:
    return memory.tokens[reading["tokens"][own, 0] : reading["tokens"][own, 1]]


def _chained(name: str, link: Callable[..., Callable[..., None]]) -> Callable[..., None]:
    """Numba cannot loop over functions that take different weights, so each link calls the one before it."""

    def start(weights: Any, memory: Memory, texts: bytes, reading: Any) -> None:
        pass

    def add(earlier: Callable[..., None], component: Any) -> Callable[..., None]:
        place, own = AllWeights._fields.index(component.name), int(component.skips_quotes)
        return kernel(link(earlier, getattr(component, name), place, own))

    return reduce(add, [component for component in COMPILED if getattr(component, name)], kernel(start))


def _scan_link(earlier: Any, scan: Any, place: int, own: int) -> Any:
    def scan_chunk(weights: Any, memory: Memory, texts: bytes, readings: np.ndarray) -> None:
        earlier(weights, memory, texts, readings)
        for it in readings:
            if it["type"] <= EDIT:
                line = _tokens_of(memory, it, own)
                scan(member(weights, place), _game_of(memory, it), _text_of(texts, it), line, it, memory.work)

    return scan_chunk


def _line_link(earlier: Any, read: Any, place: int, own: int) -> Any:
    def read_line(weights: Any, memory: Memory, texts: bytes, it: Any) -> None:
        earlier(weights, memory, texts, it)
        line = _tokens_of(memory, it, own)
        read(member(weights, place), _game_of(memory, it), _text_of(texts, it), line, it, memory.work)

    return read_line


def _event_link(earlier: Any, read: Any, place: int, own: int) -> Any:
    def read_event(weights: Any, memory: Memory, texts: bytes, it: Any) -> None:
        earlier(weights, memory, texts, it)
        read(member(weights, place), _game_of(memory, it), it, memory.work)

    return read_event


def _output_link(earlier: Any, write: Any, place: int, own: int) -> Any:
    def write_outputs(weights: Any, memory: Memory, texts: bytes, it: Any) -> None:
        earlier(weights, memory, texts, it)
        cursor, game = memory.cursor[0], _game_of(memory, it)
        cursor["written"] = write(member(weights, place), game, it, memory.out, cursor["written"], memory.work)

    return write_outputs


_scan_chunk, _read_line = _chained("scan_kernel", _scan_link), _chained("line_kernel", _line_link)
_read_event, _write_outputs = _chained("event_kernel", _event_link), _chained("output_kernel", _output_link)


@kernel
def _note_if_scored(game: Arrays, reading: Any) -> None:
    speaker = reading["speaker"]
    in_play = speaker != NOBODY and game.seats[speaker]["alive"] and not game.room[0]["ended"]
    reading["scored"] = speaker if in_play and reading["type"] != EDIT else NOBODY


@kernel
def _take_chunk(memory: Memory, given: bytes, texts: bytes) -> None:
    """Makes the next readings, and tokenizes their lines."""
    cursor, space = memory.cursor[0], viewed(memory.readings, np.uint8)
    first, count, used = cursor["first"] + cursor["count"], 0, 0
    while (first + count) * _GIVEN_BYTES < len(given) and count < CHUNK_EVENTS and used < CHUNK_TOKENS:
        for place in range(count * _READING_BYTES, (count + 1) * _READING_BYTES):
            space[place] = 0
        start = (first + count) * _GIVEN_BYTES
        copy_bytes(space, count * _READING_BYTES, bytes_between(given, start, start + _GIVEN_BYTES))
        reading, count = memory.readings[count], count + 1
        if reading["type"] <= EDIT:
            reading["text_at"] = cursor["text_at"]
            cursor["text_at"] += reading["text_size"]
            game, text, tokens = _game_of(memory, reading), _text_of(texts, reading), memory.tokens[used:][:MAX_TOKENS]
            _note_if_scored(game, reading)
            size = tokenize(text, game.keys, tokens)
            start, stop = own_words(text, tokens, size)
            spans = reading["tokens"]
            spans[0, 0], spans[0, 1], spans[1, 0], spans[1, 1] = used, used + size, used + start, used + stop
            used += stop
    cursor["first"], cursor["count"], cursor["at"] = first, count, 0


@kernel
def _write(weights: Any, memory: Memory, texts: bytes, reading: Any) -> None:
    """A line that starts with a comma, so that it can follow the echoed event."""
    cursor, out = memory.cursor[0], memory.out
    at = put_count(out, put(out, cursor["written"], b',"n":'), reading["n"])
    cursor["written"] = put(out, put(out, at, b',"model":'), bytes_between(weights.version, 0, len(weights.version)))
    _write_outputs(weights, memory, texts, reading)
    cursor["written"] = put(out, cursor["written"], b"}\n")


@kernel
def advance(weights: Any, memory: Memory, given: bytes, texts: bytes) -> int:
    """Goes on from the cursor until the queue is done, or Python is needed. `given` has each event's GIVEN_FIELDS."""
    cursor = memory.cursor[0]
    while cursor["written"] < CHUNK_OUTPUT:
        if cursor["at"] == cursor["count"]:
            _take_chunk(memory, given, texts)
            if cursor["count"] == 0:
                return DONE
            _scan_chunk(weights, memory, texts, memory.readings[: cursor["count"]])
        reading = memory.readings[cursor["at"]]
        if cursor["step"] == _NEW:
            _note_if_scored(_game_of(memory, reading), reading)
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
