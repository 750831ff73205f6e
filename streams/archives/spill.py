"""Lets a reader look ahead, even to the end of a file, in bounded memory."""

import pickle
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from tempfile import SpooledTemporaryFile
from typing import Generic, TypeVar

from ..files import READ_ERRORS

_CHUNK_ITEMS = 200
_IN_MEMORY_BYTES = 4 * 1024 * 1024

T = TypeVar("T")


def take(items: Iterator[T], count: int) -> tuple[list[T], Iterator[T]]:
    """The first items, and the rest. A fault in the file is held back until the items before it have been used."""
    taken: list[T] = []
    try:
        taken.extend(islice(items, count))
    except (ValueError, *READ_ERRORS) as fault:
        return taken, _raising(fault)
    return taken, items


class Lookahead(Generic[T]):
    """Items in order, with a view of those to come."""

    def __init__(self, items: Iterator[T]) -> None:
        self._rest = items
        self.waiting: deque[T] = deque()

    def __iter__(self) -> Iterator[T]:
        waiting = self.waiting
        while item := waiting.popleft() if waiting else next(self._rest, None):
            yield item

    def fill(self, count: int) -> list[T]:
        """Reads on until `count` items are waiting, and gives those that it added."""
        added, self._rest = take(self._rest, max(0, count - len(self.waiting)))
        self.waiting.extend(added)
        return added


def _raising(fault: Exception) -> Iterator:
    yield from ()
    raise fault


def spilled(items: Iterable[T], backwards: bool = False) -> Iterator[T]:
    """Reads all the items now, into a nameless temporary file, and gives them back later."""
    file = SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115
    starts = []
    chunk, rest = take(iter(items), _CHUNK_ITEMS)
    while chunk:
        starts.append(file.tell())
        pickle.dump(chunk[::-1] if backwards else chunk, file)
        chunk, rest = take(rest, _CHUNK_ITEMS)

    def again() -> Iterator[T]:
        with file:
            for start in reversed(starts) if backwards else starts:
                file.seek(start)
                yield from pickle.load(file)
        yield from rest

    return again()
