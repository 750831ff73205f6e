"""Writes JSON into an array of bytes. Each function takes where to write, and returns where it stopped."""

from collections.abc import Iterable

import numpy as np

from .compiled import kernel
from .layout import Arrays
from .native.memory import bytes_between, copy_bytes
from .native.vectors import load, store

_DIGITS = np.frombuffer(b"".join(b"%03d " % number for number in range(1000)), np.uint8).reshape(-1, 4).copy()
COMMA, COLON, END_ARRAY, END_OBJECT = b",:]}"
_ZERO, _POINT = b"0."
_TEXT_BYTES = 32


def texts(each: Iterable[str]) -> np.ndarray:
    """A table for `put_text`. A row has its text's length last."""
    rows = [text.encode().ljust(_TEXT_BYTES - 1) + bytes([len(text)]) for text in each]
    return np.frombuffer(b"".join(rows), np.uint8).reshape(len(rows), _TEXT_BYTES).copy()


@kernel
def put(out: np.ndarray, at: int, data: bytes) -> int:
    copy_bytes(out, at, data)
    return at + len(data)


@kernel
def put_text(out: np.ndarray, at: int, table: np.ndarray, row: int) -> int:
    store(out, at, load(table, (row, 0), _TEXT_BYTES))
    return at + table[row, _TEXT_BYTES - 1]


@kernel
def put_count(out: np.ndarray, at: int, count: int) -> int:
    end, rest = at + 1, count // 10
    while rest:
        end, rest = end + 1, rest // 10
    for place in range(end - 1, at - 1, -1):
        out[place], count = _ZERO + count % 10, count // 10
    return end


@kernel
def put_probability(out: np.ndarray, at: int, probability: float) -> int:
    """To six decimals. A comma follows, which the caller may write over."""
    millionths = np.uint32(min(probability, 1.0) * 1e6 + 0.5 if probability > 0.0 else 0.0)
    thousandths = millionths // np.uint32(1000)
    out[at], out[at + 1] = _ZERO + (thousandths == 1000), _POINT
    store(out, at + 2, load(_DIGITS, (thousandths % np.uint32(1000), 0), 4))
    store(out, at + 5, load(_DIGITS, (millionths % np.uint32(1000), 0), 4))
    out[at + 8] = COMMA
    return at + 8


@kernel
def put_player(out: np.ndarray, at: int, game: Arrays, seat: int, then: int) -> int:
    """The player's id, and then one more byte."""
    first = game.seats[seat - 1]["label_end"] if seat else 0
    at = put(out, at, bytes_between(game.labels, first, game.seats[seat]["label_end"]))
    out[at] = then
    return at + 1


@kernel
def close(out: np.ndarray, at: int, bracket: int) -> int:
    """Ends an array or an object whose every member was followed by a comma."""
    at -= out[at - 1] == COMMA
    out[at] = bracket
    return at + 1
