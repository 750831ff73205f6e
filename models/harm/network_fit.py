"""Fits the network that `network_kernel` scores, by gradient descent on batches of lines."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import expit

from . import network_kernel as net
from .network_corpus import Batch, Corpus
from .network_kernel import CHANNELS, HATE, HIDDEN, INSULT, MEANING, OUTPUTS, RUDE, VOTES, WIDTH, Network
from .training_kernel import blame_signals, descend, find_peaks
from .vocabulary_kernel import LETTER_BITS

_EPOCHS = 3
_BATCH_LINES = 192
_MATRIX_RATE, _MEANING_RATE, _VOTE_RATE, _PAIR_RATE = 4e-3, 0.15, 0.22, 0.2
_FIRST_SQUARE = 0.5
_WORDS_FORGOTTEN, _MEANING_DROPPED, _PEAKS_DROPPED, _VOTES_DROPPED = 0.15, 0.03, 0.1, 0.15
_NEVER_FORGOTTEN = 5
"""Uses in one batch."""


class _Table:
    """Rows that are learned one at a time, by AdaGrad."""

    def __init__(self, rows: int, rates: np.ndarray) -> None:
        self.values = np.zeros((rows, len(rates)), np.float32)
        self._squares, self._rates = np.full(rows, _FIRST_SQUARE, np.float32), rates.astype(np.float32)

    def learn(self, uses: Any, blame: np.ndarray, pace: float) -> None:
        starts, rows = uses.indptr.astype(np.int32), uses.indices.astype(np.int32)
        descend(self.values, self._squares, starts, rows, uses.data, blame, self._rates * np.float32(pace))

    def stored(self, values: np.ndarray | None = None) -> np.ndarray:
        return np.rint((self.values if values is None else values) / net.UNIT).clip(-127, 127).astype(np.int8)


class _Matrix:
    """Weights that are learned all at once, by Adam."""

    def __init__(self, rng: np.random.Generator, rows: int, columns: int, scale: float) -> None:
        self.values = rng.normal(0, scale / rows**0.5, (rows, columns)).astype(np.float32)
        self._mean, self._square, self._steps = np.zeros_like(self.values), np.zeros_like(self.values), 0

    def learn(self, gradient: np.ndarray, pace: float) -> None:
        self._steps += 1
        self._mean += 0.1 * (gradient - self._mean)
        self._square += 0.01 * (gradient**2 - self._square)
        rate = _MATRIX_RATE * pace * min(1, self._steps / 30) * (1 - 0.99**self._steps) ** 0.5
        self.values -= rate * self._mean / (np.sqrt(self._square) + 1e-6)


class _Trainee:
    def __init__(self, runs: Any, traits: np.ndarray, rng: np.random.Generator) -> None:
        self._runs_of, self._traits, self._rng = runs, traits, rng
        rates = np.repeat([_VOTE_RATE, _MEANING_RATE], [VOTES, MEANING])
        self._words, self._runs = _Table(len(traits), rates), _Table(1 << LETTER_BITS, rates)
        self._pairs = _Table(1 << net.PAIR_BITS, np.full(VOTES, _PAIR_RATE))
        self._from_traits = _Matrix(rng, traits.shape[1], WIDTH, 0.5)
        self._channels = _Matrix(rng, MEANING, 2 * CHANNELS, 1.0)
        self._hidden, self._output = _Matrix(rng, CHANNELS + 2, HIDDEN, 1.0), _Matrix(rng, HIDDEN + 1, net.SCORES, 0.5)
        self._from_traits.values[:, :VOTES] = 0
        self._channels.values[:, CHANNELS:] *= 0.5
        self._output.values[-1] = [-1, 0, -1, -4, -4, -4, -4, 0]

    def network(self) -> Network:
        rows = np.arange(len(self._traits))
        tables = self._words.stored(self._vectors(rows, self._runs_of[rows])), self._runs.stored(), self._pairs.stored()
        return Network(*tables, self._channels.values, self._hidden.values, self._output.values)

    def learn(self, batch: Batch, pace: float) -> None:
        # Now and then a known word is read by its letters alone, as an unknown one will be.
        remembered = (self._rng.random(len(batch.counts)) > _WORDS_FORGOTTEN) | (batch.counts >= _NEVER_FORGOTTEN)
        rows = np.where(remembered & (batch.spellings < len(self._traits)), batch.spellings, 0)
        runs, sentences = self._runs_of[batch.spellings], len(batch.bounds) - 1
        vectors = self._vectors(rows, runs)
        kept_meaning = self._kept(len(rows), MEANING, _MEANING_DROPPED)
        meaning = vectors[:, VOTES:] * kept_meaning
        peaks, at = np.zeros((sentences + 1, CHANNELS), np.float32), np.full((sentences, CHANNELS), -1, np.int32)
        find_peaks(meaning @ self._channels.values, batch.words, batch.bounds, peaks, at)
        peaks = batch.with_stretches(peaks[:-1], np.maximum)
        words, pairs = batch.in_sentences(batch.words, len(rows)), batch.in_sentences(batch.pairs, 1 << net.PAIR_BITS)
        votes = batch.with_stretches(words @ vectors[:, :VOTES].copy() + pairs @ self._pairs.values, np.add)

        peak_blame, vote_blame = self._learn_weighing(batch, peaks, votes, pace)
        of_stretch = sentences + batch.stretch_of_sentence
        peak_blame = peak_blame[:sentences] + peak_blame[of_stretch] * (peaks[:sentences] == peaks[of_stretch])
        vote_blame = vote_blame[:sentences] + vote_blame[of_stretch]
        signal_blame = np.zeros((len(rows) + 1, 2 * CHANNELS), np.float32)
        blame_signals(peak_blame, batch.words, batch.bounds, at, signal_blame)
        blame = np.hstack([words.T @ vote_blame, signal_blame[:-1] @ self._channels.values.T * kept_meaning])
        own = sparse.csr_array((np.ones(len(rows), np.float32), rows, np.arange(len(rows) + 1)))
        self._channels.learn(meaning.T @ signal_blame[:-1], pace)
        self._from_traits.learn(self._traits[rows].T @ blame, pace)
        self._words.learn(own, blame, pace)
        self._runs.learn(runs, blame, pace)
        self._pairs.learn(pairs, vote_blame, pace)

    def _learn_weighing(self, batch: Batch, peaks: np.ndarray, votes: np.ndarray, pace: float) -> tuple[Any, Any]:
        """Trains the last two layers. Returns the gradients of the passages' peaks and votes."""
        kept = self._kept(len(batch.targets), CHANNELS, _PEAKS_DROPPED)[batch.line_of_passage]
        # Some lines go without their votes, as in effect a phrase does when it is buried in a long sentence.
        voting = (self._rng.random((len(batch.targets), 1)) > _VOTES_DROPPED) & (np.arange(VOTES) <= HATE)
        ones, share = np.ones_like(batch.lengths), voting[batch.line_of_passage] * batch.lengths**-0.5
        inputs = np.hstack([peaks * kept, net.length_term(batch.lengths), ones])
        hidden = np.hstack([np.maximum(inputs @ self._hidden.values, 0), ones])
        scores = hidden @ self._output.values
        scores[:, :VOTES] += votes * share
        blame = _blame(scores, batch)
        hidden_blame = blame @ self._output.values[:-1].T * (hidden[:, :-1] > 0)
        peak_blame = hidden_blame @ self._hidden.values[:CHANNELS].T * kept
        self._output.learn(hidden.T @ blame, pace)
        self._hidden.learn(inputs.T @ hidden_blame, pace)
        return peak_blame, blame[:, :VOTES] * share

    def _vectors(self, rows: np.ndarray, runs: Any) -> np.ndarray:
        return self._words.values[rows] + runs @ self._runs.values + self._traits[rows] @ self._from_traits.values

    def _kept(self, rows: int, columns: int, dropped: float) -> np.ndarray:
        return (self._rng.random((rows, columns), np.float32) > dropped) / np.float32(1 - dropped)


def fit_network(corpus: Corpus, traits: np.ndarray) -> Network:
    """`traits` is what is known of each word in the vocabulary beforehand."""
    rng, lines = np.random.default_rng(0), np.flatnonzero(np.diff(corpus.lines))
    trainee, each_epoch = _Trainee(corpus.runs, traits, rng), len(lines) // _BATCH_LINES + 1
    batches = [batch for _ in range(_EPOCHS) for batch in np.array_split(rng.permutation(lines), each_epoch)]
    for step, batch in enumerate(batches):
        trainee.learn(Batch(corpus, batch), pace=min(1.0, 1.6 * (1 - step / len(batches))))
    return trainee.network()


def _blame(scores: np.ndarray, batch: Batch) -> np.ndarray:
    """The gradient of the log loss. For each output, a line is as harmful as its worst passage."""
    line = batch.line_of_passage
    shares = expit(scores[:, : len(OUTPUTS)].clip(-14, 14))
    chances = shares.copy()
    chances[:, INSULT : HATE + 1] *= shares[:, [RUDE]]
    order = np.argsort(line, kind="stable")
    starts = np.searchsorted(line[order], np.arange(len(batch.targets)))
    worst = chances == np.maximum.reduceat(chances[order], starts)[line]
    ties = np.add.reduceat(worst[order].astype(np.float32), starts)
    error = worst * (batch.weights / ties)[line] * (chances - batch.targets[line]) / (1 - chances)
    blame = np.zeros_like(scores)
    blame[:, : len(OUTPUTS)] = error * (1 - shares)
    blame[:, RUDE] += error[:, INSULT : HATE + 1].sum(axis=1) * (1 - shares[:, RUDE])
    return blame
