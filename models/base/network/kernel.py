"""Runs a trained network over one line.

A token's vector is the sum of its features' rows, cut off at zero. The line's vector is the largest value of each
lane over the tokens, beside each lane's scaled sum. One linear layer turns that into scores. All sums are of integers.
"""

import math
from typing import NamedTuple

import numpy as np

from ..compiled import kernel
from ..text.word_kernel import bucket
from .feature_kernel import MAX_FEATURES, SLOTS, describe
from .vector_kernel import LANES, dot, pool_token

MAX_WIDTH = 128
MAX_HEAD = 255
"""The largest weight of the last layer, so that its sums fit 32 bits."""
FEATURES, _FOUND, _POOLED = (64 + part * MAX_FEATURES for part in range(3))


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
def score(network: Network, features: np.ndarray, work: np.ndarray) -> None:
    """Puts the scores of a line with these features at the start of `work`."""
    width, outputs = network.rows.shape[1], len(network.head)
    found = work[_FOUND:].view(np.uint32)[: len(features)]
    pooled = work[_POOLED:].view(np.uint16)
    _find_rows(network.checks, features, found)
    peaks, sums = pooled[:width], pooled[width : 2 * width]
    for lane in range(2 * width):
        pooled[lane] = 0
    for first in range(0, len(features), SLOTS):
        for lane in range(0, width, LANES):
            pool_token(network.rows, found, first, lane, peaks, sums)
    share = sum_share(len(features) // SLOTS)
    for output in range(outputs):
        of_peaks = of_sums = 0
        for lane in range(0, width, LANES):
            of_peaks += dot(network.head, 2 * output * width + lane, peaks, lane)
            of_sums += dot(network.head, (2 * output + 1) * width + lane, sums, lane)
        total = of_peaks + share * of_sums
        work[output] = network.bias[output] + network.bias[outputs] * total


@kernel
def run(network: Network, text: bytes, line: np.ndarray, work: np.ndarray) -> int:
    """Puts the line's scores at the start of `work` and its features at FEATURES. Returns the count of features."""
    features = work[FEATURES:].view(np.uint32)
    count = describe(text, line, features)
    score(network, features[:count], work)
    return count


@kernel
def add_cues(table: np.ndarray, cues: np.ndarray, scores: np.ndarray) -> None:
    """Adds each cue's row of a table from `fit_context`."""
    for cue in range(len(table)):
        row = table[cue, cues[cue]]
        for output in range(len(scores)):
            scores[output] += row[output]
