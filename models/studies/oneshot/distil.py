"""Makes the lexicon: word vectors whose sum imitates what a sentence encoder gives for a sentence."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from .lexicon import Lexicon, tokens
from .sketches import directions, sketched_attributes

Encode = Callable[[Sequence[str]], np.ndarray]
"""Gives a unit vector for each text."""

SIZE = 96
_MIN_SENTENCES = 3
_PULL_TO_WORD_ALONE = 1.5
_STEPS = 12


def distil(encode: Encode, sentences: Sequence[str], more_words: Iterable[str], size: int = SIZE) -> Lexicon:
    """`more_words` get a vector even if the sentences lack them. No rated text is used."""
    bags = [sorted(set(tokens(sentence))) for sentence in sentences]
    uses = Counter(word for bag in bags for word in bag)
    words = sorted({word for word, times in uses.items() if times >= _MIN_SENTENCES}.union(more_words))
    presence, frequency = _presence(bags, words), np.array([uses[word] for word in words]) + _MIN_SENTENCES
    targets, alone = (vectors - vectors.mean(axis=0) for vectors in (encode(sentences), encode(words)))

    # A word starts from the encoder's vector for it alone, shortened if it is common. Sentences then correct it.
    alone *= np.log(len(bags) / frequency).clip(min=0)[:, None] ** 1.5
    sums = presence @ alone
    alone *= (sums * targets).sum() / (sums * sums).sum()
    vectors = alone + _ridge(presence, targets - presence @ alone)
    return Lexicon.quantised(words, vectors @ _basis(words, vectors, frequency, size))


def _presence(bags: list[list[str]], words: list[str]) -> Any:
    columns = {word: column for column, word in enumerate(words)}
    known = [[columns[word] for word in bag if word in columns] for bag in bags]
    lengths = np.array([len(row) for row in known])
    weights = np.repeat(lengths.clip(min=1) ** -0.5, lengths).astype(np.float32)
    parts = weights, [column for row in known for column in row], np.cumsum([0, *lengths])
    return sparse.csr_array(parts, shape=(len(bags), len(words)))


def _ridge(rows: Any, targets: np.ndarray) -> np.ndarray:
    """Preconditioned conjugate gradients on every column at once; scipy's solver takes one column at a time."""
    diagonal = ((rows * rows).sum(axis=0) + _PULL_TO_WORD_ALONE)[:, None]
    residual = rows.T @ targets
    solution, direction = np.zeros_like(residual), residual / diagonal
    for _ in range(_STEPS):
        pushed = rows.T @ (rows @ direction) + _PULL_TO_WORD_ALONE * direction
        error = (residual**2 / diagonal).sum(axis=0) + 1e-20
        step = error / ((direction * pushed).sum(axis=0) + 1e-20)
        solution += step * direction
        residual -= step * pushed
        direction = residual / diagonal + (residual**2 / diagonal).sum(axis=0) / error * direction
    return solution


def _basis(words: list[str], vectors: np.ndarray, frequency: np.ndarray, size: int) -> np.ndarray:
    """The attributes' directions and the main axes, rotated so that rounding harms every direction alike."""
    full = Lexicon(words, vectors, np.ones(len(words)))
    by_sentences, by_words = (
        rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(min=1e-9)
        for rows in directions(sketched_attributes(), full.embed)
    )
    axes = np.linalg.eigh((vectors * np.sqrt(frequency)[:, None]).T @ vectors)[1][:, ::-1]
    basis = np.linalg.qr(np.column_stack([(by_sentences + 0.5 * by_words).T, axes])[:, :size])[0]
    return basis @ np.linalg.qr(np.random.default_rng(0).normal(size=(size, size)))[0]
