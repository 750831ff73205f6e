"""The record in which each component's kernel notes what it found in a line, for later kernels and for Python."""

import numpy as np

from .compiled import kernel

READING_FIELDS = [
    ("when", "<f8"),  # Unix seconds, or NaN
    ("speaker", "<i8"),  # a seat, or NOBODY
    ("scored", "<i8"),  # the speaker, or NOBODY if the line must move no score
    ("to", "<i8"),
    ("edit", "?"),  # the line replaces an earlier one, and must change no state at all
]


@kernel
def rounded(probability: float) -> float:
    return np.floor(probability * 1e6 + 0.5) / 1e6
