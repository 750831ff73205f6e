"""The part of a queue that the kernels are at work on: a reading for each event, and the tokens of each line."""

from collections import namedtuple
from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from ..base.compiled import kernel
from ..base.layout import Arrays
from ..base.native.memory import bytes_between, copy_bytes, pinned_at, viewed
from ..base.native.vectors import prefetch
from ..base.reading_kernel import EDIT, GIVEN_FIELDS, READING_FIELDS
from ..base.text.token_kernel import MAX_TOKENS, NOBODY
from .components import COMPONENTS

COMPILED = [component for component in COMPONENTS if component.is_compiled()]
AllWeights = namedtuple("AllWeights", ["version", *(component.name for component in COMPILED)])
READING = np.dtype([*READING_FIELDS, *(field for each in COMPILED for field in each.reading_fields)], align=True)
_CURSOR_FIELDS = (
    "first",  # the chunk's first event
    "count",
    "lines",
    "text_at",  # where the next chunk's texts start
    "at",  # the event whose turn it is
    "step",
    "written",  # the bytes in `out`
    "outputs",  # the predictions in it
)
CURSOR = np.dtype([(name, "<i8") for name in _CURSOR_FIELDS], align=True)

CHUNK_EVENTS, _CHUNK_BYTES = 1024, 128 << 10
"""A chunk ends once it has this many events, or this much text."""
CHUNK_TOKENS = 2 * _CHUNK_BYTES + MAX_TOKENS
"""A byte is at most one token, and that may be copied once, among the speaker's own words."""
_GIVEN_BYTES, _READING_BYTES = np.dtype(GIVEN_FIELDS).itemsize, READING.itemsize
_MOST_FETCHED = 8 << 10

Link = Callable[..., None]


class Memory(NamedTuple):
    cursor: np.ndarray
    readings: np.ndarray
    lines: np.ndarray
    """The places of the readings that are lines."""
    tokens: np.ndarray
    out: np.ndarray
    work: np.ndarray
    halves: np.ndarray
    """Of `work`, for the two lines that are being scanned."""
    any_game: Arrays
    """It only gives the type of the games in the queue."""


@kernel
def game_of(memory: Memory, reading: Any) -> Arrays:
    return pinned_at(reading["game"], memory.any_game)


@kernel
def text_of(texts: bytes, reading: Any) -> bytes:
    return bytes_between(texts, reading["text_at"], reading["text_at"] + reading["text_size"])


@kernel
def tokens_of(memory: Memory, reading: Any, own: int) -> np.ndarray:
    return memory.tokens[reading["tokens"][own, 0] : reading["tokens"][own, 1]]


@kernel
def fetch_all(array: np.ndarray) -> None:
    """Prefetches an array, or the start of a long one."""
    space = viewed(array, np.uint8)
    for place in range(0, min(len(space), _MOST_FETCHED), 64):
        prefetch(space, place)


@kernel
def game_ahead(memory: Memory, at: int) -> bool:
    """Whether the event after this one is another game's, whose state may be far from the processor by now."""
    readings = memory.readings
    return at + 1 < memory.cursor[0]["count"] and readings[at + 1]["game"] != readings[at]["game"]


@kernel
def note_if_scored(game: Arrays, reading: Any) -> None:
    speaker = reading["speaker"]
    in_play = speaker != NOBODY and game.seats[speaker]["alive"] and not game.room[0]["ended"]
    reading["scored"] = speaker if in_play and reading["type"] != EDIT else NOBODY


@kernel
def take_chunk(memory: Memory, given: bytes) -> None:
    """Makes the readings of the events after the last chunk's."""
    cursor, space = memory.cursor[0], viewed(memory.readings, np.uint8)
    first, count, lines, size = cursor["first"] + cursor["count"], 0, 0, 0
    while (first + count) * _GIVEN_BYTES < len(given) and count < CHUNK_EVENTS and size < _CHUNK_BYTES:
        for place in range(count * _READING_BYTES, (count + 1) * _READING_BYTES):
            space[place] = 0
        start = (first + count) * _GIVEN_BYTES
        copy_bytes(space, count * _READING_BYTES, bytes_between(given, start, start + _GIVEN_BYTES))
        reading = memory.readings[count]
        reading["text_at"] = cursor["text_at"]
        cursor["text_at"] += reading["text_size"] + reading["echo_size"]
        memory.lines[lines] = count
        count, lines, size = count + 1, lines + (reading["type"] <= EDIT), size + reading["text_size"]
    cursor["first"], cursor["count"], cursor["lines"], cursor["at"] = first, count, lines, 0


def chained(name: str, link: Callable[[Link, Any, int, int], Link]) -> Link:
    """One kernel that runs each component's of that name.

    Numba cannot loop over functions that take different weights, so each link calls the one before. `link` makes one
    from that, the component, the place of its weights, and whether it gets only the speaker's own words.
    """

    def add(earlier: Link, component: Any) -> Link:
        return kernel(link(earlier, component, AllWeights._fields.index(component.name), int(component.skips_quotes)))

    return reduce(add, [component for component in COMPILED if getattr(component, name)], _first_link)


@kernel
def _first_link(weights: Any, memory: Memory, texts: bytes, reading: Any) -> None:
    pass
