"""Estimates a writer's attributes from a text."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from .lexicon import Lexicon, tokens
from .style import style

# A text with fewer known words than this says less about its writer, and is pulled towards the average.
_FULL_TEXT = 60


def word_weights(counts: Counter[str], rows: Mapping[str, int], idf: np.ndarray) -> tuple[list[int], np.ndarray]:
    """A text's tf-idf vector, of length one: the rows of its known words, and their weights."""
    known = [word for word in counts if word in rows]
    found = [rows[word] for word in known]
    weights = (1 + np.log([counts[word] for word in known])) * idf[found]
    return found, weights / (np.sqrt((weights * weights).sum()) or 1)


@dataclass
class TraitModel:
    """Linear in a text's embedding, its style and its words. Each array has a column per attribute."""

    names: Sequence[str]
    lexicon: Lexicon
    words: Sequence[str]
    idf: np.ndarray
    by_word: np.ndarray
    by_feature: np.ndarray
    intercept: np.ndarray
    summary: np.ndarray
    """The lowest, the mean and the highest rating seen in training."""

    def __post_init__(self) -> None:
        self._rows = {word: row for row, word in enumerate(self.words)}

    def estimate(self, text: str) -> np.ndarray:
        counts = Counter(tokens(text))
        features = np.concatenate([self.lexicon.embed(text), style(counts)])
        found, weights = word_weights(counts, self._rows, self.idf)
        # Summed row by row, since a BLAS product can differ in its last bits from call to call.
        estimate = (features[:, None] * self.by_feature).sum(axis=0) + self.intercept
        estimate += (weights[:, None] * self.by_word[found]).sum(axis=0)
        low, mean, high = self.summary
        evidence = min(1, sum(times for word, times in counts.items() if word in self.lexicon) / _FULL_TEXT) ** 0.5
        return np.clip(mean + evidence * (estimate - mean), low, high)
