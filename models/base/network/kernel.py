"""Runs a trained network over one line.

A token's vector is the sum of its features' rows, cut off at zero. The line's vector is the largest value of each
lane over the tokens, beside each lane's scaled sum. One linear layer turns that into scores. All sums are of integers.
"""

import math
from typing import NamedTuple

import numpy as np

from ..compiled import kernel
from ..native.memory import viewed
from ..native.vectors import Vector, load, maximum, store, total, widened, zeros
from ..text.word_kernel import bucket
from .feature_kernel import MAX_FEATURES, SLOTS, describe

LANES = 32
"""A network is a multiple of this wide."""
MAX_WIDTH = 128
MAX_HEAD = 255
"""The largest weight of the last layer, so that its sums fit 32 bits."""
_FOUND, _POOLED = MAX_FEATURES, 2 * MAX_FEATURES


class Network(NamedTuple):
    checks: np.ndarray
    """For each bucket, the low 16 bits of the one feature that owns it."""
    rows: np.ndarray
    """Each bucket's vector, then one per slot for features that own none."""
    head: np.ndarray
    """Each score's weights for the largest values and then for the sums."""
    bias: np.ndarray
    """Each score's offset and, last, the size of one integer step."""


@kernel
def _find_rows(checks: np.ndarray, features: np.ndarray, found: np.ndarray) -> None:
    for index in range(len(features)):
        feature = features[index]
        place = np.uint32(bucket(feature, 32) * len(checks) >> 32)
        # Arithmetic, since a branch here would often be mispredicted.
        unknown = len(checks) + (index & SLOTS - 1)
        found[index] = unknown + (np.int64(place) - unknown) * (checks[place] == feature & 0xFFFF)


@kernel
def sum_share(tokens: int) -> float:
    return 1 / math.sqrt(tokens + 1)


@kernel
def _pool(rows: np.ndarray, found: np.ndarray, pooled: np.ndarray) -> None:
    """Fills `pooled` with each lane's largest value, and then with each lane's sum."""
    width = rows.shape[1]
    for lane in range(0, width, LANES):
        peaks = sums = zeros(LANES, np.int16)
        for first in range(0, len(found), SLOTS):
            token = _row_pair(rows, found, first, lane) + _row_pair(rows, found, first + 2, lane)
            token = maximum(token + _row_pair(rows, found, first + 4, lane) + _row_pair(rows, found, first + 6, lane), 0)
            peaks, sums = maximum(peaks, token), sums + token
        store(pooled, lane, peaks)
        store(pooled, width + lane, sums)


@kernel
def _row_pair(rows: np.ndarray, found: np.ndarray, first: int, lane: int) -> Vector:
    one, other = load(rows, (found[first], lane), LANES), load(rows, (found[first + 1], lane), LANES)
    return widened(one, np.int16) + widened(other, np.int16)


@kernel
def _dot(weights: np.ndarray, pooled: np.ndarray, first: int, end: int) -> int:
    result = 0
    for lane in range(first, end, LANES):
        result += total(widened(load(weights, lane, LANES), np.int32) * widened(load(pooled, lane, LANES), np.int32))
    return result


@kernel
def score(network: Network, features: np.ndarray, scores: np.ndarray, work: np.ndarray) -> None:
    """Fills `scores` for a line with these features."""
    head, bias, width = network.head, network.bias, network.rows.shape[1]
    found = viewed(work[_FOUND:], np.uint32)[: len(features)]
    _find_rows(network.checks, features, found)
    _pool(network.rows, found, viewed(work[_POOLED:], np.int16))
    # A sum may have passed 2**15, but never 2**16.
    pooled, share = viewed(work[_POOLED:], np.uint16), sum_share(len(features) // SLOTS)
    for output in range(len(head)):
        steps = _dot(head[output], pooled, 0, width) + share * _dot(head[output], pooled, width, 2 * width)
        scores[output] = bias[output] + bias[len(head)] * steps


@kernel
def features_in(work: np.ndarray, text: bytes, line: np.ndarray) -> np.ndarray:
    """The line's features, in a part of `work` that `score` leaves alone."""
    features = viewed(work, np.uint32)
    return features[: describe(text, line, features)]


@kernel
def add_cues(table: np.ndarray, cues: np.ndarray, scores: np.ndarray) -> None:
    """Adds each cue's row of a table from `fit_context`."""
    for cue in range(len(table)):
        row = table[cue, cues[cue]]
        for output in range(len(scores)):
            scores[output] += row[output]
