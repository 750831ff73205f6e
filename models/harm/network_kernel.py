"""Scores a stretch of words.

Each word has a short vector. A channel fires where a word meets the right words before it, which fade at the channel's
own rate. A passage keeps each channel's peak, and a small layer weighs the peaks. Words and pairs also vote directly.
The passages are each sentence, and the whole stretch.
"""

from math import exp, sqrt
from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable

from ..base.compiled import kernel
from ..base.text.word_kernel import bucket, combine
from .spelling_kernel import LETTERS, STOP
from .vocabulary_kernel import letter_runs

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
FLOATS = 1024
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
    signals: np.ndarray = np.zeros((0, 2 * CHANNELS), np.float32)
    """What `channels` gives for the first and commonest words. It is worked out at the start, and not stored."""


@kernel
def logistic(log_odds: float) -> float:
    return 1 / (1 + exp(-log_odds))


@register_jitable
def pair_row(first: int, second: int) -> int:
    return bucket(combine(combine(first, 0), second), PAIR_BITS)


@register_jitable
def length_term(words: Any) -> Any:
    return np.log(words) / 2 - 1


@kernel
def _vector(network: Network, letters: np.ndarray, word: Any, runs: np.ndarray, vector: np.ndarray) -> None:
    row = word["row"]
    count = letter_runs(letters, word["first"], word["last"], runs) if row == 0 and word["kind"] >= LETTERS else 0
    vector[:WIDTH] = 0
    for index in range(count):
        run = network.runs[runs[index]]
        for place in range(WIDTH):
            vector[place] += run[place]
    share, own = np.float32(1 / sqrt(max(count, 1))), network.words[row]
    for place in range(WIDTH):
        vector[place] = (vector[place] * share + np.float32(own[place])) * UNIT


@kernel
def _project(values: np.ndarray, weights: np.ndarray, out: np.ndarray, inputs: int) -> None:
    """Adds `values @ weights` to `out`, four rows at a time, which saves most loads and stores."""
    for row in range(0, inputs, 4):
        a, b, c, d = values[row], values[row + 1], values[row + 2], values[row + 3]
        for place in range(len(out)):
            out[place] += (a * weights[row, place] + b * weights[row + 1, place]) + (
                c * weights[row + 2, place] + d * weights[row + 3, place]
            )


@kernel
def _weigh(network: Network, passage: np.ndarray, words: int, floats: np.ndarray, best: np.ndarray) -> None:
    """Raises `best` to the passage's probabilities. `passage` holds its peaks, then its votes."""
    hidden, scores = floats[:HIDDEN], floats[HIDDEN : HIDDEN + SCORES]
    length, share = np.float32(length_term(words)), np.float32(1 / sqrt(words))
    for place in range(HIDDEN):
        hidden[place] = network.hidden[CHANNELS, place] * length + network.hidden[CHANNELS + 1, place]
    _project(passage, network.hidden, hidden, CHANNELS)
    for place in range(HIDDEN):
        hidden[place] = max(hidden[place], np.float32(0))
    for place in range(SCORES):
        scores[place] = network.output[HIDDEN, place] + (passage[CHANNELS + place] * share if place <= HATE else 0)
    _project(hidden, network.output, scores, HIDDEN)
    rude = logistic(float(scores[RUDE]))
    best[RUDE] = max(best[RUDE], rude)
    for output in range(INSULT, len(OUTPUTS)):
        # Insult and hate are shares of what is rude, so the sources that judge only rudeness teach them too.
        best[output] = max(best[output], logistic(float(scores[output])) * (rude if output <= HATE else 1.0))


@kernel
def fill_signals(network: Network, vector: np.ndarray) -> None:
    """`network.signals` comes as zeros."""
    for row in range(len(network.signals)):
        for place in range(MEANING):
            vector[place] = np.float32(network.words[row, VOTES + place]) * UNIT
        _project(vector, network.channels, network.signals[row], MEANING)


@kernel
def _score_passages(
    network: Network, letters: np.ndarray, words: np.ndarray, runs: np.ndarray, floats: np.ndarray, best: np.ndarray
) -> None:
    sentence, whole, earlier = floats[:128], floats[128:256], floats[256:384]
    vector, own_signal, rest = floats[384:512], floats[512 : 512 + 2 * CHANNELS], floats[768:]
    floats[:384] = 0
    start = previous = 0
    for index in range(len(words)):
        word = words[index]
        row = word["row"]
        if 0 < row < len(network.signals):
            signal = network.signals[row]
            for place in range(VOTES):
                vector[place] = np.float32(network.words[row, place]) * UNIT
        else:
            signal = own_signal
            signal[:] = 0
            _vector(network, letters, word, runs, vector)
            _project(vector[VOTES:], network.channels, signal, MEANING)
        pair = pair_row(previous, row + 1)
        for place in range(VOTES):
            sentence[CHANNELS + place] += vector[place] + np.float32(network.pairs[pair, place]) * UNIT
        for place in range(CHANNELS):
            sentence[place] = max(sentence[place], signal[place] + earlier[place])
            earlier[place] = earlier[place] * FADING[place] + signal[CHANNELS + place]
        previous = row + 1
        if word["kind"] == STOP or index + 1 == len(words):
            _weigh(network, sentence, index + 1 - start, rest, best)
            for place in range(CHANNELS):
                whole[place] = max(whole[place], sentence[place])
            for place in range(CHANNELS, CHANNELS + VOTES):
                whole[place] += sentence[place]
            if start > 0 and index + 1 == len(words):
                _weigh(network, whole, len(words), rest, best)
            sentence[:], earlier[:] = 0, 0
            start, previous = index + 1, 0


@kernel
def score_stretch(
    network: Network, letters: np.ndarray, words: np.ndarray, runs: np.ndarray, floats: np.ndarray, best: np.ndarray
) -> None:
    """Fills `best[:SCORES]` with each output's highest probability in `words`. It works in as many more."""
    best[: 2 * SCORES] = 0
    _score_passages(network, letters, words, runs, floats, best)
    start, in_window = 0, best[SCORES:]
    for end in range(1, len(words) + 1):
        if end == len(words) or words[end - 1]["kind"] == STOP:
            for first in range(start, end - _WINDOW_STEP if end - start > _RUN_ON else start, _WINDOW_STEP):
                _score_passages(network, letters, words[first : min(first + _WINDOW, end)], runs, floats, in_window)
            start = end
    for output in range(len(OUTPUTS)):
        # A window may have lost a denial or a quotation mark, so it has to be surer.
        best[output] = max(best[output], in_window[output] ** 1.5)
