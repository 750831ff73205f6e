"""The arrays that kernels work on, and how the components' fields are laid out in them."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.lib.format import descr_to_dtype

Fields = Sequence[tuple[Any, ...]]
"""NumPy's `(name, type)` or `(name, type, shape)`, little-endian. Every field starts at zero."""

_SEAT_FIELDS: Fields = [
    ("alive", "?"),
    ("outsider", "?"),  # spoke before a late roster that leaves them out
    ("joined", "?"),
    ("label_end", "<i4"),  # where the player's id ends in `labels`
]
_ROOM_FIELDS: Fields = [("werewolf", "?"), ("restaurant", "?"), ("ended", "?")]


class Arrays(NamedTuple):
    """One game. Its state is three arrays of fixed records, which kernels change in place and never own or resize."""

    seats: np.ndarray
    room: np.ndarray
    pairs: np.ndarray
    """A record for each seat and each other seat, indexed [from, to]."""
    # The rest is not saved, since it follows from the state and the roster.
    keys: np.ndarray
    """Where names are looked up."""
    labels: np.ndarray
    """The players' ids as JSON, one after another."""
    roles: np.ndarray
    """Where the spellings of the setup's roles are looked up."""
    counts: np.ndarray
    """The weight of each size of the hidden team."""
    bonds: np.ndarray
    """How much likelier a team is for having both of two players."""

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self)


class Layout:
    """The records of a seat, a room and a pair. Saved arrays go with `described`, and are restored by field name."""

    def __init__(self, seat: Fields = (), room: Fields = (), pair: Fields = ()) -> None:
        self.seat = np.dtype([*_SEAT_FIELDS, *seat], align=True)
        self.room = np.dtype([*_ROOM_FIELDS, *room], align=True)
        self.pair = np.dtype([*pair], align=True)
        self.described = msgspec.msgpack.encode([self.seat.descr, self.room.descr, self.pair.descr])
        # Copying these bytes is much cheaper than having NumPy fill in a record's fields.
        self.new_seat, self.new_room = _blank(self.seat, "alive"), _blank(self.room, "werewolf")

    def restore(self, described: bytes, *saved: bytes) -> list[np.ndarray]:
        """The seats, room and pairs, flat, from bytes that were saved under any layout."""
        layouts = zip(saved, _records_of(described), (self.seat, self.room, self.pair), strict=True)
        return [_converted(data, old, new) for data, old, new in layouts]


def _blank(record: np.dtype, flag: str) -> bytes:
    blank = np.zeros(1, record)
    blank[flag] = True
    return blank.tobytes()


@lru_cache(maxsize=16)
def _records_of(described: bytes) -> list[np.dtype]:
    return [descr_to_dtype([tuple(field) for field in fields]) for fields in msgspec.msgpack.decode(described)]


def _converted(data: bytes, old: np.dtype, new: np.dtype) -> np.ndarray:
    """A field that is new, or has another shape, starts at zero."""
    if old == new:
        return np.frombuffer(bytearray(data), new)
    saved = np.frombuffer(data, old)
    records = np.zeros(len(saved), new)
    for name in set(old.names or ()) & set(new.names or ()):
        if old[name].shape == new[name].shape:
            records[name] = saved[name]
    return records
