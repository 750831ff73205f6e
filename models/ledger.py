"""Remembers each `seq` of a game with a digest of its event, to tell a retry from a reused id."""

from array import array
from collections.abc import Iterable, Iterator

import numpy as np

# An unfinished chunk is written again at each save, so chunks are small.
_CHUNK_ENTRIES = 128
_STORED = np.dtype("<i8")


class Ledger:
    __slots__ = ("_entries", "_highest", "_index", "_saved")

    def __init__(self, chunks: Iterable[bytes] = ()) -> None:
        self._entries = array("q")
        for chunk in chunks:
            self._entries.extend(np.frombuffer(chunk, _STORED).tolist())
        self._highest: float = max(self._entries[::2], default=-float("inf"))
        self._index: dict[int, int] | None = None
        self._saved = len(self)

    def __len__(self) -> int:
        return len(self._entries) // 2

    def digest_of(self, seq: int) -> int | None:
        if seq > self._highest:
            return None
        if self._index is None:
            # Only a game that has had a retry or a late event pays for an index.
            self._index = dict(zip(self._entries[::2], self._entries[1::2], strict=True))
        return self._index.get(seq)

    def add(self, seq: int, digest: int) -> None:
        self._entries.append(seq)
        self._entries.append(digest)
        if seq > self._highest:
            self._highest = seq
        if self._index is not None:
            self._index[seq] = digest

    @property
    def chunk_count(self) -> int:
        return -(-len(self) // _CHUNK_ENTRIES)

    def chunks(self, first: int = 0) -> Iterator[tuple[int, bytes]]:
        for number in range(first, self.chunk_count):
            entries = self._entries[2 * _CHUNK_ENTRIES * number : 2 * _CHUNK_ENTRIES * (number + 1)]
            yield number, np.asarray(entries, _STORED).tobytes()

    def take_unsaved(self) -> list[tuple[int, bytes]]:
        """The chunks that changed since the last call."""
        saved, self._saved = self._saved, len(self)
        return list(self.chunks(saved // _CHUNK_ENTRIES)) if saved < len(self) else []
