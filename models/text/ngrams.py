"""The n-gram kernel's features as a sparse matrix, for training."""

from collections.abc import Iterable

import numpy as np
from scipy.sparse import csr_array

from .ngram_kernel import MAX_NGRAMS, ngrams


def ngram_counts(lines: Iterable[tuple[bytes, np.ndarray]], bits: int, letters: bool = True) -> csr_array:
    """How often each of the 2**bits features occurs in each line. `lines` come from `tokens_of`."""
    out = np.empty(MAX_NGRAMS, np.int32)
    rows = [out[: ngrams(text, line, bits, letters, out)].copy() for text, line in lines]
    columns = np.concatenate([out[:0], *rows])
    starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    counts = csr_array((np.ones(len(columns), np.float32), columns, starts), shape=(len(rows), 1 << bits))
    counts.sum_duplicates()
    return counts
