"""Working memory for the kernels, one set per thread."""

import threading

import numpy as np

from ...schemas.events import MAX_PLAYERS
from .native.memory import aligned_zeros
from .text.token_kernel import MAX_TOKENS, TOKEN

MAX_SEATS = 2 * MAX_PLAYERS
"""Those who spoke before a late roster keep their seats, as outsiders."""


class _Scratch(threading.local):
    def __init__(self) -> None:
        self.tokens = np.empty(MAX_TOKENS, TOKEN)
        self.work = aligned_zeros(((MAX_SEATS + 24) ** 2,), np.float64)


scratch = _Scratch()
