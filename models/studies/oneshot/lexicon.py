"""Word vectors small enough to ship, which stand in for a sentence encoder."""

import re
from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np

from ...base.model import pack_arrays
from ..coding.stored import read_arrays

LEXICON = "lexicon.npz"
_TOKEN = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)?|[!?]")
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+|\n+")
_LEVELS = 7


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(text.lower().replace("\u2019", "'"))


def sentences(text: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_BREAK.split(text) if sentence.strip()]


class Lexicon:
    """A word's vector is a row of small integers times that word's scale."""

    def __init__(self, words: Sequence[str], levels: np.ndarray, scales: np.ndarray) -> None:
        if not len(words) == len(levels) == len(scales):
            raise ValueError("the word vectors do not match their words")
        self._rows = {word: row for row, word in enumerate(words)}
        self._levels, self._scales = levels, scales
        self.size: int = levels.shape[1]

    @classmethod
    def quantised(cls, words: Sequence[str], vectors: np.ndarray) -> Self:
        scales = (np.abs(vectors).max(axis=1) / _LEVELS).astype(np.float16).clip(min=np.finfo(np.float16).tiny)
        return cls(words, np.rint(vectors / scales[:, None]).astype(np.int8), scales)

    @classmethod
    def from_files(cls, files: Mapping[str, bytes]) -> Self:
        arrays = read_arrays(files, LEXICON, words=(None,), levels=(None, None), scales=(None,))
        return cls(arrays["words"].tobytes().decode().split("\n"), arrays["levels"], arrays["scales"])

    def files(self) -> dict[str, bytes]:
        words = np.frombuffer("\n".join(self._rows).encode(), np.uint8)
        return {LEXICON: pack_arrays(words=words, levels=self._levels, scales=self._scales)}

    def __contains__(self, word: str) -> bool:
        return word in self._rows

    def embed(self, text: str) -> np.ndarray:
        """The mean of the sentences' unit vectors; zero if no word is known."""
        rows, starts = [], []
        for sentence in sentences(text):
            if known := sorted({self._rows[word] for word in tokens(sentence) if word in self._rows}):
                starts.append(len(rows))
                rows += known
        if not rows:
            return np.zeros(self.size)
        sums = np.add.reduceat(self._levels[rows] * self._scales[rows, None].astype(float), starts)
        return (sums / np.sqrt((sums * sums).sum(axis=1, keepdims=True)).clip(min=1e-9)).mean(axis=0)
