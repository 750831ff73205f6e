"""The loops of training that NumPy cannot do well."""

from math import sqrt

import numpy as np

from ..base.compiled import kernel
from .network_kernel import CHANNELS, FADING


@kernel
def find_peaks(signals: np.ndarray, words: np.ndarray, bounds: np.ndarray, peaks: np.ndarray, at: np.ndarray) -> None:
    """For each sentence between `bounds`, its channels' peaks and the places of the words at which they came.

    `peaks` comes as zeros, with a spare last row to work in.
    """
    earlier = peaks[-1]
    for sentence in range(len(bounds) - 1):
        earlier[:] = 0
        peak, place = peaks[sentence], at[sentence]
        for index in range(bounds[sentence], bounds[sentence + 1]):
            signal = signals[words[index]]
            for channel in range(CHANNELS):
                value = signal[channel] + earlier[channel]
                place[channel] = index if value > peak[channel] else place[channel]
                peak[channel] = max(value, peak[channel])
                earlier[channel] = earlier[channel] * FADING[channel] + signal[CHANNELS + channel]


@kernel
def blame_signals(blame: np.ndarray, words: np.ndarray, bounds: np.ndarray, at: np.ndarray, out: np.ndarray) -> None:
    """Adds to `out` the gradient of the signals, given that of the peaks. `out` has a spare last row to work in."""
    later = out[-1]
    for sentence in range(len(bounds) - 1):
        later[:] = 0
        owed, place = blame[sentence], at[sentence]
        for index in range(bounds[sentence + 1] - 1, bounds[sentence] - 1, -1):
            signal = out[words[index]]
            for channel in range(CHANNELS):
                own = owed[channel] if place[channel] == index else np.float32(0)
                signal[channel] += own
                signal[CHANNELS + channel] += later[channel]
                later[channel] = later[channel] * FADING[channel] + own


@kernel
def descend(
    table: np.ndarray,
    squares: np.ndarray,
    starts: np.ndarray,
    rows: np.ndarray,
    values: np.ndarray,
    blame: np.ndarray,
    rates: np.ndarray,
) -> None:
    """One AdaGrad step for the rows of `table`, where `blame` is the gradient of a sparse matrix times `table`."""
    for item in range(len(starts) - 1):
        gradient = blame[item]
        size = np.float32(0)
        for place in range(len(gradient)):
            size += gradient[place] * gradient[place]
        for entry in range(starts[item], starts[item + 1] if size > 1e-8 else 0):
            row, value = rows[entry], values[entry]
            squares[row] += size * value * value
            step, weights = np.float32(value / sqrt(squares[row])), table[row]
            for place in range(len(gradient)):
                weights[place] -= step * rates[place] * gradient[place]
