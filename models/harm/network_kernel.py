"""Scores a stretch of words.

Each word has a short vector. A channel fires where a word meets the right words before it, which fade at the channel's
own rate. A passage keeps each channel's peak, and a small layer weighs the peaks. Words and pairs also vote directly.
The passages are each sentence, and the whole stretch.
"""

from math import exp, sqrt
from typing import Any, NamedTuple

import numpy as np

from ..base.compiled import also_in_kernels, kernel
from ..base.native.vectors import Vector, load, maximum, store, widened, zeros
from ..base.text.word_kernel import bucket, combine
from .spelling_kernel import LETTERS, STOP
from .vocabulary_kernel import MAX_FOUND, letter_runs

OUTPUTS = ("rude", "insult", "hate", "threat", "sexual", "self_harm", "personal_data")
RUDE, INSULT, HATE, THREAT, SEXUAL, SELF_HARM, PERSONAL_DATA = range(len(OUTPUTS))
SCORES = 8
"""Room for the outputs."""
VOTES = 4
"""Words vote only on the first three outputs, which have many labels. On the others, votes would be rash."""
MEANING = 28
WIDTH = VOTES + MEANING
"""A word's vector: its votes, then its meaning."""
CHANNELS = 96
HIDDEN = 48
PAIR_BITS = 18
UNIT = np.float32(1 / 32)
"""What one step of a stored vector stands for."""
FADING = np.repeat(np.array([0.0, 0.4, 0.65, 0.85], np.float32), CHANNELS // 4)
_RUN_ON, _WINDOW, _WINDOW_STEP = 36, 12, 6
"""A sentence of more words than the first could drown a phrase, so it is also read in overlapping windows."""
_VECTOR = 2 * CHANNELS
SIGNAL = _VECTOR + WIDTH
"""A word's signal: what it adds to each channel now, what it leaves for later words, and then its vector."""
_SCORES_TWICE = 2 * SCORES
FLOATS = (1 + MAX_FOUND) * SIGNAL
"""The working memory that `score_stretch` needs."""


class Network(NamedTuple):
    words: np.ndarray
    """A vector for each row of the vocabulary. A known word's includes its letters'."""
    runs: np.ndarray
    """Vectors of hashed runs of letters, which make up an unknown word's."""
    pairs: np.ndarray
    """The votes of hashed pairs of rows."""
    channels: np.ndarray
    """From a meaning to what the word adds to each channel now, and what it leaves for later words."""
    hidden: np.ndarray
    """From the peaks. The last two rows are for the passage's length, and the bias."""
    output: np.ndarray
    """From the hidden layer. The last row is the bias."""
    signals: np.ndarray = np.zeros((0, SIGNAL), np.float32)
    """Those of the first and commonest words. They are worked out at the start, and not stored."""


@kernel
def logistic(log_odds: float) -> float:
    return 1 / (1 + exp(-log_odds))


@also_in_kernels
def pair_row(first: int, second: int) -> int:
    return bucket(combine(combine(first, 0), second), PAIR_BITS)


@also_in_kernels
def length_term(words: Any) -> Any:
    return np.log(words) / 2 - 1


@kernel
def _project(values: np.ndarray, weights: np.ndarray, inputs: int, column: int, result: Vector) -> Vector:
    """`result + values @ weights`, for as many columns as it has lanes."""
    for row in range(0, inputs, 4):
        first = load(weights, (row, column), len(result)) * values[row]
        first += load(weights, (row + 1, column), len(result)) * values[row + 1]
        second = load(weights, (row + 2, column), len(result)) * values[row + 2]
        second += load(weights, (row + 3, column), len(result)) * values[row + 3]
        result += first + second
    return result


@kernel
def _find_signal(network: Network, row: int, runs: np.ndarray, signal: np.ndarray) -> None:
    """For a row of the vocabulary, plus these runs of letters."""
    letters = zeros(WIDTH, np.int16)
    for run in runs:
        letters += widened(load(network.runs, (run, 0), WIDTH), np.int16)
    own = widened(load(network.words, (row, 0), WIDTH), np.float32)
    store(signal, _VECTOR, (widened(letters, np.float32) * (1 / sqrt(max(len(runs), 1))) + own) * UNIT)
    for column in range(0, 2 * CHANNELS, CHANNELS):
        blank = zeros(CHANNELS, np.float32)
        store(signal, column, _project(signal[_VECTOR + VOTES :], network.channels, MEANING, column, blank))


@kernel
def fill_signals(network: Network, no_runs: np.ndarray) -> None:
    for row in range(len(network.signals)):
        _find_signal(network, row, no_runs, network.signals[row])


@kernel
def _weigh(network: Network, peaks: Vector, votes: Vector, words: int, floats: np.ndarray, best: np.ndarray) -> None:
    """Raises `best` to the probabilities of a passage."""
    store(floats, 0, peaks)
    hidden = load(network.hidden, (CHANNELS, 0), HIDDEN) * length_term(words)
    hidden = _project(floats, network.hidden, CHANNELS, 0, hidden + load(network.hidden, (CHANNELS + 1, 0), HIDDEN))
    store(floats, 0, maximum(hidden, 0))
    scores = floats[HIDDEN:]
    store(scores, 0, votes * (1 / sqrt(words)))
    for output in range(SCORES):
        scores[output] = network.output[HIDDEN, output] + (scores[output] if output <= HATE else np.float32(0))
    store(scores, 0, _project(floats, network.output, HIDDEN, 0, load(scores, 0, SCORES)))
    rude = logistic(np.float64(scores[RUDE]))
    best[RUDE] = max(best[RUDE], rude)
    for output in range(INSULT, len(OUTPUTS)):
        # Insult and hate are shares of what is rude, so the sources that judge only rudeness teach them too.
        best[output] = max(best[output], logistic(np.float64(scores[output])) * (rude if output <= HATE else 1.0))


@kernel
def _is_common(network: Network, row: int) -> bool:
    return (row > 0) & (row < len(network.signals))


@kernel
def _score_passages(network: Network, words: np.ndarray, floats: np.ndarray, best: np.ndarray) -> None:
    fading, all_peaks, all_votes = load(FADING, 0, CHANNELS), zeros(CHANNELS, np.float32), zeros(VOTES, np.float32)
    end = sentences = 0
    while end < len(words):
        peaks = earlier = zeros(CHANNELS, np.float32)
        votes, start, previous = zeros(VOTES, np.float32), end, 0
        while end < len(words):
            word = words[end]
            row = word["row"]
            signal = network.signals[row] if _is_common(network, row) else floats[word["signal"] :]
            pair = widened(load(network.pairs, (pair_row(previous, row + 1), 0), VOTES), np.float32)
            votes += load(signal, _VECTOR, VOTES) + pair * UNIT
            peaks = maximum(peaks, load(signal, 0, CHANNELS) + earlier)
            earlier = earlier * fading + load(signal, CHANNELS, CHANNELS)
            previous, end = row + 1, end + 1
            if word["kind"] == STOP:
                break
        _weigh(network, peaks, votes, end - start, floats, best)
        all_peaks, all_votes, sentences = maximum(all_peaks, peaks), all_votes + votes, sentences + 1
    if sentences > 1:
        _weigh(network, all_peaks, all_votes, len(words), floats, best)


@kernel
def score_stretch(
    network: Network, letters: np.ndarray, words: np.ndarray, runs: np.ndarray, floats: np.ndarray, best: np.ndarray
) -> None:
    """Fills `best[:SCORES]` with each output's highest probability in `words`. It works in as many more."""
    free = SIGNAL
    for word in words:
        if not _is_common(network, word["row"]):
            spelled_out = word["row"] == 0 and word["kind"] >= LETTERS
            count = letter_runs(letters, word["first"], word["last"], runs) if spelled_out else 0
            _find_signal(network, word["row"], runs[:count], floats[free:])
            word["signal"], free = free, free + SIGNAL
    store(best, 0, zeros(_SCORES_TWICE, np.float64))
    _score_passages(network, words, floats, best)
    start, in_window = 0, best[SCORES:]
    for end in range(1, len(words) + 1 if len(words) > _RUN_ON else 0):
        if end == len(words) or words[end - 1]["kind"] == STOP:
            for first in range(start, end - _WINDOW_STEP if end - start > _RUN_ON else start, _WINDOW_STEP):
                _score_passages(network, words[first : min(first + _WINDOW, end)], floats, in_window)
            start = end
    for output in range(len(OUTPUTS)):
        # A window may have lost a denial or a quotation mark, so it has to be surer.
        best[output] = max(best[output], in_window[output] * sqrt(in_window[output]))
