"""Remembers each `seq` of a game: a digest, to tell a retry from a reused id, and who could read a message."""

from collections.abc import Iterable, Iterator
from math import inf
from struct import Struct
from typing import NamedTuple

_ENTRY = Struct("<qII")
# An unfinished chunk is written again at each save, so chunks are small.
_CHUNK_BYTES = 128 * _ENTRY.size


class Entry(NamedTuple):
    digest: int
    audience: int


class Ledger:
    __slots__ = ("_entries", "_index", "_saved", "highest")

    def __init__(self, chunks: Iterable[bytes] = ()) -> None:
        self._entries = bytearray().join(chunks)
        self._index: dict[int, int] | None = None
        self._saved = len(self._entries)
        self.highest: float = max(_ENTRY.iter_unpack(self._entries))[0] if self._entries else -inf
        """Any `seq` above this is new."""

    def __len__(self) -> int:
        return len(self._entries) // _ENTRY.size

    def find(self, seq: int) -> Entry | None:
        if self._index is None:
            # Only a game that has had a retry, a late event or an edit pays for an index.
            self._index = {entry[0]: place for place, entry in enumerate(_ENTRY.iter_unpack(self._entries))}
        place = self._index.get(seq)
        return None if place is None else Entry(*_ENTRY.unpack_from(self._entries, place * _ENTRY.size)[1:])

    def add(self, seq: int, digest: int, audience: int) -> None:
        if self._index is not None:
            self._index[seq] = len(self)
        self._entries += _ENTRY.pack(seq, digest, audience)
        if seq > self.highest:
            self.highest = seq

    @property
    def chunk_count(self) -> int:
        return -(-len(self._entries) // _CHUNK_BYTES)

    def chunks(self, first: int = 0) -> Iterator[tuple[int, bytes]]:
        for number in range(first, self.chunk_count):
            yield number, bytes(self._entries[_CHUNK_BYTES * number : _CHUNK_BYTES * (number + 1)])

    def take_unsaved(self) -> list[tuple[int, bytes]]:
        """The chunks that changed since the last call."""
        saved, self._saved = self._saved, len(self._entries)
        return list(self.chunks(saved // _CHUNK_BYTES)) if saved < self._saved else []
