"""The spelling kernels from Python."""

from collections.abc import Iterator

import numpy as np

from ..base.text.word_kernel import SEED, prepare
from .spelling_kernel import key_of, spell
from .vocabulary_kernel import BUFFERS_END, SQUEEZED, Spellings, buffers_in, find_words


def key(spelling: str, squeezed: bool = False) -> int:
    letters = np.frombuffer(bytearray(spelling.encode("utf-32-le")), np.int32)
    return key_of(letters, 0, len(letters), SQUEEZED if squeezed else SEED, squeezed)


class Speller:
    """What it gives is valid until its next call."""

    def __init__(self, alphabet: np.ndarray) -> None:
        self._alphabet = alphabet
        self.buffers = buffers_in(np.zeros(BUFFERS_END))

    def stretches(self, text: str, rows: Spellings | None = None) -> Iterator[np.ndarray]:
        """The words of each stretch: as spelled, or as found in a vocabulary's `rows`."""
        data, position, buffers = prepare(text), 0, self.buffers
        while position < len(data):
            count, position = spell(self._alphabet, data, position, buffers.letters, buffers.spelled)
            if count:
                yield buffers.spelled[:count] if rows is None else buffers.found[: find_words(rows, buffers, count)]

    def plain(self, text: str) -> list[str]:
        """Its words, plainly spelled. Marks are empty."""
        return [
            self.spelling(first, last)
            for words in self.stretches(text)
            for first, last in words[["first", "last"]].tolist()
        ]

    def spelling(self, first: int, last: int) -> str:
        return self.buffers.letters[first:last].tobytes().decode("utf-32-le")
