"""Fits the model that `tone_kernel` scores."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from ..base.text.name_kernel import NAME
from ..base.text.token_kernel import WORD
from ..base.text.word_kernel import combine, hash_table
from .parts import quantised
from .tone_data import Example
from .tone_kernel import LETTER_BITS, MAX_LETTER_NGRAMS, TONES, Tones, length_term, spell

_MIN_WORD_COUNT = 2
_MIN_PAIR_COUNT = 3
_MIN_PAIR_WEIGHT = 0.04
# The maximum has no useful gradient at the start, so a soft one is sharpened in stages: (softness, steps).
_STAGES = ((1.0, 40), (0.25, 30))
_PENALTY = 1.0
# How freely each kind of weight may grow, relative to a word's own.
_PAIR_SCALE = 0.7
_LETTER_SCALE = 1.5
_combine_each: Any = combine


class _Corpus:
    """The examples' tokens, end to end, each with its rows in the vocabulary."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self.lengths = np.array([len(example.line[1]) for example in examples])
        self.line: Any = np.repeat(np.arange(len(examples)), self.lengths)
        raw = b"".join(example.line[1].tobytes() for example in examples)
        tokens = np.frombuffer(raw, examples[0].line[1].dtype)
        words = tokens["word"]
        first = np.diff(self.line, prepend=-1) != 0
        before = _combine_each(np.where(first, 0, np.roll(words, 1)), words)
        after = _combine_each(words, np.where(np.roll(first, -1), 0, np.roll(words, -1)))

        distinct, place, self.spelling, counts = np.unique_all(words)
        weight = np.array([example.weight for example in examples])[self.line]
        # A word or pair from a line of high weight is kept however rare it is.
        pairs, pair = np.unique(np.concatenate([after, before[first]]), return_inverse=True)
        pair_counts = np.bincount(pair, np.maximum(1, 2 * np.concatenate([weight, weight[first]])))
        known = (counts >= _MIN_WORD_COUNT) | (np.bincount(self.spelling, weight) > 1)
        common = (pair_counts >= _MIN_PAIR_COUNT) & ~np.isin(pairs, distinct) & (pairs != 0)
        self.keys = np.concatenate([[0], distinct[known], pairs[common]])
        self.counts = np.concatenate([[np.inf], counts[known], pair_counts[common]])
        self.known = np.flatnonzero(known)
        self.word, self.before, self.after = (self._rows(keys) for keys in (words, before, after))
        self.letters = _letters([(examples[self.line[index]].line[0], tokens[index]) for index in place])

    def _rows(self, keys: np.ndarray) -> np.ndarray:
        order = np.argsort(self.keys)
        rows = order[np.searchsorted(self.keys, keys, sorter=order) % len(order)]
        return np.where(self.keys[rows] == keys, rows, 0)


def fit_tones(examples: Sequence[Example], tones: Sequence[int] = range(TONES)) -> Tones:
    corpus = _Corpus(examples)
    weights = np.zeros((len(corpus.keys), TONES))
    letters = np.zeros((1 << LETTER_BITS, TONES))
    base = np.zeros((TONES, 2))
    for tone in tones:
        weights[:, tone], letters[:, tone], base[tone] = _fit_tone(corpus, examples, tone)
    words = slice(1, 1 + len(corpus.known))
    weights[words] += (corpus.letters @ letters)[corpus.known]
    kept = np.abs(weights).max(axis=1) >= _MIN_PAIR_WEIGHT
    kept[0] = kept[words] = True
    # The commonest come first, so that they share cache lines and are found at the first probe.
    rows = np.flatnonzero(kept)[np.argsort(-corpus.counts[kept], kind="stable")]
    return Tones(_row_table(corpus.keys[rows].tolist()), quantised(weights[rows]), quantised(letters), base)


def _fit_tone(corpus: _Corpus, examples: Sequence[Example], tone: int) -> list[np.ndarray]:
    """The tone's column, letter weights and base."""
    labelled = np.array([tone in example.targets for example in examples])
    target = np.array([example.targets[tone] for example in examples if tone in example.targets])
    weight = np.array([example.weight for example in examples])[labelled]
    slack = np.array([example.slack for example in examples])[labelled]
    lengths, chosen = corpus.lengths[labelled], labelled[corpus.line]
    starts, line = np.cumsum(lengths) - lengths, np.repeat(np.arange(len(lengths)), lengths)
    word, before, after = (
        _one_hot(rows[chosen], len(corpus.keys)) for rows in (corpus.word, corpus.before, corpus.after)
    )
    whole_line = np.column_stack([np.ones(len(lengths)), [length_term(length) for length in lengths.tolist()]])
    features: Any = word + (before + after) * _PAIR_SCALE
    features.eliminate_zeros()
    spelling, letters = corpus.spelling[chosen], corpus.letters * _LETTER_SCALE
    used, used_letters = np.unique(features.indices), np.unique(letters[np.unique(spelling)].indices)
    features, letters = features[:, used], letters[:, used_letters]
    cuts = [len(used), len(used) + len(used_letters)]

    def loss(parameters: np.ndarray, softness: float) -> tuple[Any, np.ndarray]:
        by_row, by_letters, base = np.split(parameters, cuts)
        scores = features @ by_row + (letters @ by_letters)[spelling]
        highest = np.maximum.reduceat(scores, starts)
        shares = np.exp((scores - highest[line]) / softness)
        totals = np.add.reduceat(shares, starts)
        log_odds = highest + softness * np.log(totals) + whole_line @ base - slack
        error = weight * (expit(log_odds) - target)
        blame = shares * (error / totals)[line]
        shrunk = parameters[:-2]
        gradient = np.concatenate([blame @ features, np.bincount(spelling, blame, letters.shape[0]) @ letters])
        value = weight @ (np.logaddexp(0, log_odds) - target * log_odds) + _PENALTY / 2 * shrunk @ shrunk
        return value, np.concatenate([gradient + _PENALTY * shrunk, error @ whole_line])

    # Common features have far steeper gradients than rare ones. Evening them out saves most of the steps.
    mass = (weight / lengths)[line]
    spelling_mass = np.bincount(spelling, mass, letters.shape[0])
    curvature = np.concatenate([mass @ features.power(2), spelling_mass @ letters.power(2), weight @ whole_line**2])
    step = (_PENALTY + 0.02 * curvature) ** -0.5

    def stepped(point: np.ndarray, softness: float) -> tuple[Any, np.ndarray]:
        value, gradient = loss(point * step, softness)
        return value, gradient * step

    point = np.zeros(len(step))
    for softness, steps in _STAGES:
        point = minimize(stepped, point, (softness,), "L-BFGS-B", True, options={"maxiter": steps, "maxcor": 6}).x
    rows, runs = np.zeros(len(corpus.keys)), np.zeros(1 << LETTER_BITS)
    rows[used], runs[used_letters], base = np.split(point * step, cuts)
    row_scale = np.where(np.arange(len(corpus.keys)) <= len(corpus.known), 1, _PAIR_SCALE)
    return [rows * row_scale, runs * _LETTER_SCALE, base]


def _one_hot(rows: np.ndarray, size: int) -> sparse.csr_array:
    return sparse.csr_array(((rows != 0).astype(float), rows, np.arange(len(rows) + 1)), shape=(len(rows), size))


def _letters(words: list[tuple[bytes, Any]]) -> Any:
    """A row of letter runs for each distinct word."""
    out = np.empty(2 * MAX_LETTER_NGRAMS, np.int32)
    runs = [
        out[: spell(text, token["start"], token["end"], out)].copy()
        if token["kind"] == WORD and token["word"] != NAME
        else out[:0]
        for text, token in words
    ]
    counts = np.array([len(run) for run in runs])
    values = np.repeat(np.maximum(counts, 1) ** -0.5, counts)
    return sparse.csr_array((values, np.concatenate(runs), np.cumsum([0, *counts])), (len(runs), 1 << LETTER_BITS))


def _row_table(keys: list[int]) -> np.ndarray:
    return hash_table({key: row for row, key in enumerate(keys[1:], 1)})
