"""Gradient descent for the network, one line at a time."""

import math
from typing import NamedTuple

import numpy as np

from ..compiled import kernel
from .feature_kernel import SHOWS_WORD, SLOTS
from .kernel import sum_share


class Parameters(NamedTuple):
    """The network in floating point, with AdaGrad's sums of squared gradients."""

    rows: np.ndarray
    head: np.ndarray
    bias: np.ndarray
    row_squares: np.ndarray
    head_squares: np.ndarray


class Rates(NamedTuple):
    rows: float
    head: float
    word_dropout: float
    feature_dropout: float
    lane_dropout: float


class Buffers(NamedTuple):
    found: np.ndarray
    tokens: np.ndarray
    pooled: np.ndarray
    kept: np.ndarray
    back: np.ndarray
    step: np.ndarray
    scores: np.ndarray


@kernel
def _hide(found: np.ndarray, unknown: int, rates: Rates) -> None:
    """Treats some words, and some single features, as never seen before."""
    for at in range(0, len(found), SLOTS):
        if np.random.random() < rates.word_dropout:
            for token, slot in SHOWS_WORD:
                if 0 <= at + token * SLOTS < len(found):
                    found[at + token * SLOTS + slot] = unknown + slot
        for slot in range(SLOTS):
            if np.random.random() < rates.feature_dropout:
                found[at + slot] = unknown + slot


@kernel
def _forward(rows: np.ndarray, found: np.ndarray, tokens: np.ndarray, pooled: np.ndarray) -> None:
    width, count = rows.shape[1], len(found) // SLOTS
    peaks, sums, share = pooled[:width], pooled[width:], np.float32(sum_share(count))
    pooled[:] = 0
    for index in range(count):
        token = tokens[index]
        token[:] = 0
        for slot in range(SLOTS):
            row = rows[found[index * SLOTS + slot]]
            for lane in range(width):
                token[lane] += row[lane]
        for lane in range(width):
            value = max(token[lane], np.float32(0))
            peaks[lane] = max(peaks[lane], value)
            sums[lane] += share * value


@kernel
def _learn_head(net: Parameters, buffers: Buffers, target: np.ndarray, rate: float) -> None:
    """Updates the last layer and leaves the pooled vector's gradient in `back`."""
    pooled, kept, back, scores = buffers.pooled, buffers.kept, buffers.back, buffers.scores
    top = -math.inf
    for output in range(len(scores)):
        total = net.bias[output]
        for lane in range(len(pooled)):
            total += net.head[output, lane] * kept[lane] * pooled[lane]
        scores[output] = total
        top = max(top, total)
    mass = 0.0
    for output in range(len(scores)):
        mass += math.exp(scores[output] - top)
    back[:] = 0
    for output in range(len(scores)):
        error = np.float32(math.exp(scores[output] - top) / mass - target[output])
        net.head_squares[output] += error * error
        stride = np.float32(rate * error / math.sqrt(net.head_squares[output]))
        weights = net.head[output]
        for lane in range(len(pooled)):
            back[lane] += error * weights[lane] * kept[lane]
            weights[lane] -= stride * kept[lane] * pooled[lane]
        net.bias[output] -= stride


@kernel
def _learn_rows(net: Parameters, buffers: Buffers, found: np.ndarray, rate: float) -> None:
    width, count, step = net.rows.shape[1], len(found) // SLOTS, buffers.step
    peaks, to_peak, to_sum = buffers.pooled[:width], buffers.back[:width], buffers.back[width:]
    share, zero = np.float32(sum_share(count)), np.float32(0)
    for index in range(count):
        token = buffers.tokens[index]
        for lane in range(width):
            gradient = share * to_sum[lane] + (to_peak[lane] if token[lane] == peaks[lane] else zero)
            step[lane] = gradient if token[lane] > 0 else zero
        square = zero
        for lane in range(width):
            square += step[lane] * step[lane]
        for slot in range(SLOTS):
            place = found[index * SLOTS + slot]
            net.row_squares[place] += square
            stride, row = np.float32(rate / math.sqrt(net.row_squares[place])), net.rows[place]
            for lane in range(width):
                row[lane] -= stride * step[lane]


@kernel
def learn(
    net: Parameters,
    buffers: Buffers,
    places: np.ndarray,
    starts: np.ndarray,
    targets: np.ndarray,
    order: np.ndarray,
    rates: Rates,
    seed: int,
) -> None:
    """Learns from the lines in `order`, whose rows are `places[starts[i]:starts[i + 1]]`."""
    np.random.seed(seed)
    for line in order:
        found = buffers.found[: starts[line + 1] - starts[line]]
        for index in range(len(found)):
            found[index] = places[starts[line] + index]
        _hide(found, len(net.rows) - SLOTS, rates)
        _forward(net.rows, found, buffers.tokens, buffers.pooled)
        for lane in range(len(buffers.kept)):
            buffers.kept[lane] = (np.random.random() >= rates.lane_dropout) / (1 - rates.lane_dropout)
        _learn_head(net, buffers, targets[line], rates.head)
        _learn_rows(net, buffers, found, rates.rows)
