"""What fitting needs from a finished game. An example holds no text and no names, and depends on no weights."""

import zlib
from typing import Any, NamedTuple

import msgspec
import numpy as np

from ..base.features import reordered
from .size_kernel import Headcount
from .sums_kernel import CONDUCT_FEATURES, PAIR_FEATURES

_FORMAT = 1
UNKNOWN, WOLF, VILLAGE, NEUTRAL = range(4)


class Talk(NamedTuple):
    """How often each row of a text table came up for one seat, between two moments or days."""

    day: int
    seat: int
    rows: np.ndarray
    counts: np.ndarray


class Moment(msgspec.Struct):
    """The table at a time when suspicion is judged. Arrays have a row for each seat, or for each of `linked`."""

    day: int
    pace: int
    headcount: Headcount
    talk: tuple[int, int]
    """How many of the own and the about `Talk`s had been recorded by then."""
    scales: tuple[np.ndarray, np.ndarray]
    teams: np.ndarray
    alive: np.ndarray
    known: np.ndarray
    conduct: np.ndarray
    linked: np.ndarray
    """The pairs of seats that have any feature."""
    pairs: np.ndarray

    @property
    def hidden(self) -> np.ndarray:
        """The living whose team had not been shown, and was told at the end."""
        return self.alive & (self.known == 0) & (self.teams != UNKNOWN)


class Ballot(NamedTuple):
    """The living players' forecast features just after a vote, and which of them went on to be voted out."""

    pace: int
    features: np.ndarray
    voted_out: int


class GameExample(msgspec.Struct):
    talk: tuple[list[Talk], list[Talk]] = msgspec.field(default_factory=lambda: ([], []))
    """The own and the about text."""
    moments: list[Moment] = []
    ballots: list[Ballot] = []


class _Stored(msgspec.Struct):
    format: int
    conduct_features: list[str]
    pair_features: list[str]
    example: GameExample


def encode_example(example: GameExample) -> bytes:
    """Without the ballots, since the forecast is not refitted."""
    stored = _Stored(_FORMAT, [*CONDUCT_FEATURES], [*PAIR_FEATURES], GameExample(example.talk, example.moments))
    return zlib.compress(msgspec.msgpack.encode(stored, enc_hook=_from_array))


def decode_example(data: bytes) -> GameExample:
    stored = msgspec.msgpack.decode(zlib.decompress(data), type=_Stored, dec_hook=_to_array)
    if stored.format != _FORMAT:
        raise ValueError(f"a stored deception example has format {stored.format}; this release reads {_FORMAT}")
    for moment in stored.example.moments:
        moment.conduct = reordered(moment.conduct, stored.conduct_features, CONDUCT_FEATURES)
        moment.pairs = reordered(moment.pairs, stored.pair_features, PAIR_FEATURES)
    return stored.example


def _from_array(array: np.ndarray) -> tuple[str, tuple[int, ...], bytes]:
    return array.dtype.str, array.shape, array.tobytes()


def _to_array(kind: type, saved: Any) -> np.ndarray:
    dtype, shape, data = saved
    return np.frombuffer(data, dtype).reshape(shape).copy()
