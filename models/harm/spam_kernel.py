"""Floods and repeats."""

import numpy as np

from ..base.compiled import kernel
from ..base.text.word_kernel import SEED

_REMEMBERED = 5
_COPIES_ALLOWED = 3
_FORGET_AFTER_SECONDS = 60.0
_BURST_ALLOWED = 6.0
_SECONDS_PER_LINE = 2.0
_ECHOES_ALLOWED = 24
_LONGEST_ECHO = 8

HABITS = [("recent_lines", "<u4", (_REMEMBERED,)), ("burst", "<f4"), ("burst_at", "<f8")]


@kernel
def echoes(words: np.ndarray) -> bool:
    """Whether a word or a short phrase is said over and over."""
    for period in range(1, _LONGEST_ECHO + 1 if len(words) > _ECHOES_ALLOWED else 0):
        needed, start = max(_ECHOES_ALLOWED, 5 * period), period
        while start + needed <= len(words):
            # From the run's end, so that the first word that is no echo rules out the most.
            index = start + needed - 1
            while index >= start and words[index]["key"] == words[index - period]["key"]:
                index -= 1
            if index < start:
                return True
            start = index + 1
    return False


@kernel
def floods(speakers: np.ndarray, speaker: int, fingerprint: int, when: float) -> bool:
    """Notes a line in its speaker's HABITS, and tells whether it is one too many. `when` may be NaN.

    A line with no words has the fingerprint SEED.
    """
    habits = speakers[speaker]
    recent, fast = habits["recent_lines"], False
    if not np.isnan(when):
        pause = abs(when - habits["burst_at"])
        if pause > _FORGET_AFTER_SECONDS and habits["burst_at"] != 0:
            for place in range(_REMEMBERED):
                recent[place] = 0
        # Many logs give only the minute, and then lines with the same time may be far apart.
        line = 1.0 if when % 60 else 0.4
        habits["burst"] = min(max(0.0, habits["burst"] - pause / _SECONDS_PER_LINE) + line, 2 * _BURST_ALLOWED)
        habits["burst_at"], fast = when, habits["burst"] > _BURST_ALLOWED
    copies = 0
    for place in range(_REMEMBERED - 1, -1, -1):
        copies += recent[place] == fingerprint
        recent[place] = recent[place - 1] if place else fingerprint
    return fast or (copies >= _COPIES_ALLOWED and fingerprint != SEED)
