"""Fits the attribute estimator.

A few hundred noisy ratings cannot teach 24 attributes from scratch. So the estimate starts from the attributes'
sketches, which need only two fitted numbers in all, and a ridge regression learns what those leave over.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, RegressorMixin

from .lexicon import Lexicon, tokens
from .sketches import directions
from .style import style
from .traits import TraitModel, word_weights

# Each kind of feature's share of the variance that the ridge sees, and the ridge's penalty on that scale.
_EMBEDDING, _STYLE, _WORDS, _PENALTY = 0.4, 0.1, 0.5, 6.0
_TRUST_IN_SKETCHES = 0.9
_MAX_WORDS = 3000


class TraitRegressor(RegressorMixin, BaseEstimator):
    """Takes a list of texts, and ratings with a column for each of `names`."""

    def __init__(self, names: Sequence[str], lexicon: Lexicon) -> None:
        self.names = names
        self.lexicon = lexicon

    def fit(self, texts: Sequence[str], ratings: np.ndarray) -> "TraitRegressor":
        counts = [Counter(tokens(text)) for text in texts]
        embedded = np.array([self.lexicon.embed(text) for text in texts])
        styles = np.array([style(count) for count in counts])
        words, idf, tfidf = _tfidf(counts)
        mean, spread = ratings.mean(axis=0), _spread(ratings)
        targets = (ratings - mean) / spread

        features = np.hstack([embedded, styles])
        centre, word_centre = features.mean(axis=0), np.asarray(tfidf.mean(axis=0)).ravel()
        prior = np.zeros((features.shape[1], len(self.names)))
        prior[: self.lexicon.size] = self._sketched(embedded - embedded.mean(axis=0), targets)
        variances = np.concatenate(
            [
                np.full(self.lexicon.size, _EMBEDDING / (embedded.var(axis=0).sum() or 1)),
                _STYLE / styles.shape[1] / _spread(styles) ** 2,
            ]
        )
        centred = features - centre
        word_kernel = _centred((tfidf @ tfidf.T).toarray())
        word_variance = _WORDS / max(word_kernel.diagonal().mean(), 1e-9)
        kernel = (centred * variances) @ centred.T + word_variance * word_kernel
        dual = np.linalg.solve(kernel + _PENALTY * np.eye(len(texts)), targets - centred @ prior)

        by_feature = (prior + variances[:, None] * (centred.T @ dual)) * spread
        by_word = word_variance * (tfidf.T @ dual) * spread
        intercept = mean - centre @ by_feature - word_centre @ by_word
        summary = np.array([ratings.min(axis=0), mean, ratings.max(axis=0)])
        self.model_ = TraitModel(self.names, self.lexicon, words, idf, by_word, by_feature, intercept, summary)
        return self

    def predict(self, texts: Sequence[str]) -> np.ndarray:
        return np.array([self.model_.estimate(text) for text in texts])

    def _sketched(self, embedded: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Weights on the embedding: each attribute's own direction, plus those of the attributes that go with it."""

        def standard(weights: np.ndarray) -> np.ndarray:
            return weights / _spread(embedded @ weights)

        by_sentences, by_words = directions(self.names, self.lexicon.embed)
        own = standard(standard(by_sentences.T) + 0.5 * standard(by_words.T))
        related = standard(own @ (targets.T @ targets))
        scores = np.column_stack([(embedded @ weights).ravel() for weights in (own, related)])
        slopes = np.linalg.lstsq(scores, targets.ravel(), rcond=1e-6)[0]
        return _TRUST_IN_SKETCHES * (slopes[0] * own + slopes[1] * related)


def _tfidf(counts: list[Counter[str]]) -> tuple[list[str], np.ndarray, Any]:
    """A word that only one writer used is left out: it teaches little, and could identify them."""
    writers = Counter(word for count in counts for word in count)
    words = sorted(word for word, times in writers.most_common(_MAX_WORDS) if times > 1)
    idf = 1 + np.log((1 + len(counts)) / (1 + np.array([writers[word] for word in words])))
    rows = {word: row for row, word in enumerate(words)}
    found, weights = zip(*(word_weights(count, rows, idf) for count in counts), strict=True)
    starts = np.cumsum([0, *map(len, found)])
    columns = np.concatenate(found).astype(int)
    return words, idf, sparse.csr_array((np.concatenate(weights), columns, starts), shape=(len(counts), len(words)))


def _spread(columns: np.ndarray) -> np.ndarray:
    spread = columns.std(axis=0)
    return np.where(spread > 1e-12, spread, 1.0)


def _centred(kernel: np.ndarray) -> np.ndarray:
    return kernel - kernel.mean(axis=0) - kernel.mean(axis=1, keepdims=True) + kernel.mean()
