"""The tokenizer from Python, for training and explanations."""

import numpy as np

from ..scratch import scratch
from .name_kernel import empty_keys, tokenize
from .quote_kernel import own_words
from .word_kernel import prepare

_NO_NAMES = empty_keys(0)


def tokens_of(text: str, keys: np.ndarray = _NO_NAMES) -> tuple[bytes, np.ndarray]:
    """The prepared text and its tokens, exactly as the kernels get them. `keys` is a roster's `name_keys()`."""
    prepared = prepare(text)
    return prepared, scratch.tokens[: tokenize(prepared, keys, scratch.tokens)].copy()


def own_tokens_of(text: str, keys: np.ndarray = _NO_NAMES) -> tuple[bytes, np.ndarray]:
    """Like `tokens_of`, for a component that `skips_quotes`."""
    prepared, tokens = prepare(text), scratch.tokens
    start, stop = own_words(prepared, tokens, tokenize(prepared, keys, tokens))
    return prepared, tokens[start:stop].copy()
