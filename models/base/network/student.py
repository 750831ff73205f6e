"""Trains the network, deterministically and without a deep-learning library."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any, NamedTuple, Self

import numpy as np

from ..scratch import scratch
from ..text.word_kernel import bucket
from .feature_kernel import MAX_FEATURES, SLOTS, WORD_SLOT, describe
from .kernel import MAX_HEAD, Network, score
from .learn_kernel import Buffers, Parameters, Rates, learn

_FIRST_SQUARE = 0.1
_ROW_STEP = 1 / 96


def features_of(text: bytes, line: np.ndarray) -> np.ndarray:
    """The features of a line from `tokens_of`."""
    out = np.empty(MAX_FEATURES, np.uint32)
    return out[: describe(text, line, out)].copy()


def buckets_of(features: Any, bits: int) -> np.ndarray:
    """`bucket` over an array."""
    return np.asarray(bucket(features, bits))


def scores_of(network: Network, lines: Sequence[np.ndarray]) -> np.ndarray:
    """A row of scores for each line's features, as the serving kernel computes them."""
    scores = np.empty((len(lines), len(network.head)))
    for features, out in zip(lines, scores, strict=True):
        score(network, features, out, scratch.work)
    return scores


class Examples(NamedTuple):
    """Lines as rows of one student's table, each with its chances for every class."""

    places: np.ndarray
    starts: np.ndarray
    targets: np.ndarray


class Student:
    def __init__(self, checks: np.ndarray, rows: np.ndarray, head: np.ndarray, bias: np.ndarray, seed: int = 0) -> None:
        self.checks = checks
        self.rng = np.random.default_rng(seed)
        squares = (np.full(len(layer), _FIRST_SQUARE, np.float32) for layer in (rows, head))
        self.net = Parameters(rows.astype(np.float32), head.astype(np.float32), bias.astype(np.float32), *squares)

    @classmethod
    def untrained(cls, lines: Sequence[np.ndarray], outputs: int, bits: int, width: int, seed: int = 0) -> Self:
        """Gives each of 2**bits buckets to the most frequent of the lines' features that falls in it."""
        seen = np.concatenate([np.empty(0, np.uint32), *lines])
        features, counts = np.unique(seen, return_counts=True)
        # A word's own row matters more than its rows as a neighbour, which are as frequent.
        worth = counts * np.where(np.isin(features, np.unique(seen[WORD_SLOT::SLOTS])), 4, 1)
        ranked = features[np.argsort(-worth, kind="stable")[: np.count_nonzero(counts > 1)]].astype(np.int64)
        owned, first = np.unique(buckets_of(ranked, bits), return_index=True)
        checks = np.zeros(1 << bits, np.uint16)
        checks[owned] = ranked[first] & 0xFFFF
        rng = np.random.default_rng(seed)
        rows = np.zeros((len(checks) + SLOTS, width))
        rows[-SLOTS:] = rng.normal(0, 0.02, (SLOTS, width))
        frequent = owned[first < len(checks) // 16]
        rows[frequent] = rng.normal(0, 0.03, (len(frequent), width))
        return cls(checks, rows, rng.normal(0, 0.1, (outputs, 2 * width)), np.zeros(outputs), seed)

    def copy(self) -> Self:
        return deepcopy(self)

    def loosen(self, share: float) -> None:
        """Keeps only this share of AdaGrad's memory, so that well-worn rows can move again on new material."""
        for squares in (self.net.row_squares, self.net.head_squares):
            squares[:] = squares * share + _FIRST_SQUARE

    def examples(self, lines: Sequence[np.ndarray], targets: np.ndarray) -> Examples:
        features = np.concatenate([np.empty(0, np.uint32), *lines]).reshape(-1, SLOTS)
        places = buckets_of(features, len(self.checks).bit_length() - 1)
        unknown = len(self.checks) + np.arange(SLOTS, dtype=np.uint32)
        places = np.where(self.checks[places] == features.astype(np.uint16), places, unknown)
        starts = np.cumsum([0, *map(len, lines)])
        return Examples(places.ravel(), starts, targets.astype(np.float32))

    def study(self, examples: Examples, lines: np.ndarray, epochs: int, rates: Rates) -> None:
        """Goes over the examples numbered in `lines`, at rates that fall to zero."""
        outputs, lanes = self.net.head.shape
        shapes = ((MAX_FEATURES // SLOTS, lanes // 2), lanes, lanes, lanes, lanes // 2, outputs)
        buffers = Buffers(np.empty(MAX_FEATURES, np.uint32), *(np.empty(shape, np.float32) for shape in shapes))
        stages = np.array_split(np.concatenate([self.rng.permutation(lines) for _ in range(epochs)]), 20)
        for stage, order in enumerate(stages):
            left = 1 - stage / len(stages)
            now = rates._replace(rows=rates.rows * left, head=rates.head * left)
            learn(self.net, buffers, *examples, order, now, int(self.rng.integers(1 << 31)))

    def network(self) -> Network:
        """What has been learned, rounded to integers."""
        head_step = float(np.abs(self.net.head).max()) / MAX_HEAD
        return Network(
            checks=self.checks,
            rows=np.rint(self.net.rows / _ROW_STEP).clip(-127, 127).astype(np.int8),
            head=np.rint(self.net.head / head_step).astype(np.int16),
            bias=np.append(self.net.bias.astype(np.float64), head_step * _ROW_STEP),
        )
