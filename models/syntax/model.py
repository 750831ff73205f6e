"""The syntax model, as the stream runs it."""

import math
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from typing import Self

import msgspec

from .parser import clipped, load_parser, parse

FILE = "weights.json"
FORMAT = 1
ANY_LINE = "line"
_REMEMBERED_LINES = 8192


class Saved(msgspec.Struct):
    format: int
    weights: dict[str, float] = {}
    held_out_auc: float | None = None
    """Among the players of one game, on games that the weights had not seen. It is for the reader alone."""


def line_features(counts: Counter[str]) -> dict[str, float]:
    """Scaled to unit length, so that no one line can outweigh a player's others."""
    length = math.hypot(*counts.values())
    return {ANY_LINE: 1.0} | {name: count / length for name, count in counts.items()}


class SyntaxModel:
    def __init__(self, weights: Mapping[str, float]) -> None:
        load_parser()  # Now, so that a missing parser stops a command before it reads any event.
        self._weights = weights
        # Chat repeats itself, and each explanation re-reads a whole game.
        self._remembered = lru_cache(_REMEMBERED_LINES)(self._weigh)

    @classmethod
    def from_files(cls, files: Mapping[str, bytes]) -> Self:
        """Reads what `train.fit` wrote. Raises `ValueError` if it is damaged or spaCy's model is missing."""
        try:
            saved = msgspec.json.decode(files.get(FILE, b""), type=Saved)
        except msgspec.DecodeError as error:
            raise ValueError(f"the syntax model's {FILE} is missing or damaged: {error}") from None
        if saved.format != FORMAT:
            raise ValueError(f"the syntax model has format {saved.format}; this release reads {FORMAT}")
        return cls(saved.weights)

    def evidence(self, text: str) -> float:
        """The line's log-odds for its speaker being a wolf. It is parsed alone, so no other line can change it."""
        return self._remembered(clipped(text))

    def _weigh(self, line: str) -> float:
        features = line_features(parse([line])[0])
        return math.fsum(self._weights.get(name, 0.0) * value for name, value in features.items())
