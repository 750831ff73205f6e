"""Examples as arrays, and batches of them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from .network_kernel import OUTPUTS, pair_row
from .sources import Example
from .speller import Speller
from .spelling_kernel import LETTERS, STOP, WORD
from .vocabulary import Vocabulary
from .vocabulary_kernel import LETTER_BITS, MAX_RUNS, letter_runs

_PRESUMED_WEIGHT = 0.4


class Corpus:
    """The examples' words end to end, each as the number of its spelling. A known word's is its row."""

    def __init__(self, examples: Sequence[Example], speller: Speller, vocabulary: Vocabulary) -> None:
        spellings = [vocabulary.spellings.get(key, "") for key in vocabulary.keys]
        numbers: dict[str, int] = {}
        stretches, lines, unknown = [], [], []
        for line, example in enumerate(examples):
            for words in speller.stretches(example.text, vocabulary.table):
                stretches.append(words.tobytes())
                lines.append(line)
                for word in () if words["row"].all() else words[words["row"] == 0]:
                    spelling = speller.spelling(word["first"], word["last"]) if word["kind"] >= LETTERS else ""
                    unknown.append(numbers.setdefault(spelling, len(spellings) + len(numbers)))
        words = np.frombuffer(b"".join(stretches), WORD)
        self.words = words["row"].copy()
        self.words[self.words == 0] = unknown
        self.runs = _letter_runs([*spellings, *numbers])

        stretch_ends = np.cumsum([len(stretch) // WORD.itemsize for stretch in stretches])
        last = words["kind"] == STOP
        last[stretch_ends - 1] = True
        # Where each sentence starts among the words, each stretch among the sentences, and each line among those.
        self.sentences = np.concatenate([[0], np.flatnonzero(last) + 1])
        self.stretches = np.searchsorted(self.sentences, np.concatenate([[0], stretch_ends]))
        self.lines = np.searchsorted(lines, np.arange(len(examples) + 1))
        rows: Any = words["row"].astype(np.int64) + 1
        before: Any = np.where(np.roll(last, 1), 0, np.roll(rows, 1))
        self.pairs = np.asarray(pair_row(before, rows), np.int32)
        self.targets, self.weights = _labels(examples)


class Batch:
    """Some lines. Its passages are all their sentences, and then all their stretches."""

    def __init__(self, corpus: Corpus, lines: np.ndarray) -> None:
        stretches, stretches_in_line = _members(corpus.lines, lines)
        sentences, sentences_in_stretch = _members(corpus.stretches, stretches)
        places, sizes = _members(corpus.sentences, sentences)
        self.spellings, self.words, self.counts = np.unique(
            corpus.words[places], return_inverse=True, return_counts=True
        )
        self.pairs = corpus.pairs[places]
        self.bounds = np.concatenate([[0], np.cumsum(sizes)])
        self.first_sentences = np.cumsum(sentences_in_stretch) - sentences_in_stretch
        self.stretch_of_sentence = np.repeat(np.arange(len(stretches)), sentences_in_stretch)
        line_of_stretch = np.repeat(np.arange(len(lines)), stretches_in_line)
        self.line_of_passage = np.concatenate([line_of_stretch[self.stretch_of_sentence], line_of_stretch])
        self.lengths = self.with_stretches(sizes.astype(np.float32)[:, None], np.add)
        self.targets, self.weights = corpus.targets[lines], corpus.weights[lines]

    def with_stretches(self, of_sentences: np.ndarray, combine: np.ufunc) -> np.ndarray:
        """A row for each passage."""
        return np.vstack([of_sentences, combine.reduceat(of_sentences, self.first_sentences)])

    def in_sentences(self, columns: np.ndarray, width: int) -> Any:
        """How often each sentence has each column, given one for each word."""
        return sparse.csr_array(
            (np.ones(len(columns), np.float32), columns, self.bounds), (len(self.bounds) - 1, width)
        )


def _members(starts: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """All the members of the groups, and how many each has."""
    sizes = starts[groups + 1] - starts[groups]
    return np.repeat(starts[groups] - np.cumsum(sizes) + sizes, sizes) + np.arange(sizes.sum()), sizes


def _labels(examples: Sequence[Example]) -> tuple[np.ndarray, np.ndarray]:
    targets = [[known.get(name, presumed.get(name, 0)) for name in OUTPUTS] for _, known, presumed, _ in examples]
    weights = [
        [weight * (name in known or _PRESUMED_WEIGHT * (name in presumed)) for name in OUTPUTS]
        for _, known, presumed, weight in examples
    ]
    return np.array(targets, np.float32), np.array(weights, np.float32)


def _letter_runs(spellings: Sequence[str]) -> Any:
    """A row for each spelling, with the share of each run of letters in it."""
    letters = np.frombuffer(bytearray("".join(spellings).encode("utf-32-le")), np.int32)
    ends, out = np.cumsum([len(spelling) for spelling in spellings]).tolist(), np.empty(MAX_RUNS, np.int32)
    runs = [out[: letter_runs(letters, start, end, out)].copy() for start, end in zip([0, *ends], ends, strict=False)]
    counts = np.array([len(run) for run in runs])
    values = np.repeat(np.maximum(counts, 1) ** -0.5, counts).astype(np.float32)
    return sparse.csr_array((values, np.concatenate(runs), np.cumsum([0, *counts])), (len(runs), 1 << LETTER_BITS))
