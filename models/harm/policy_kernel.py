"""Finds a policy's own words and phrases among spelled words."""

import numpy as np

from ..base.compiled import kernel
from ..base.text.word_kernel import SEED, look_up, mix, word_hash
from .spelling_kernel import ALONE, SPACED, STOP, key_of
from .vocabulary_kernel import SQUEEZED

LISTED, ALLOWED = 1, 2
MAX_PHRASE_LETTERS = 60
_NEUTRAL = word_hash("player")


@kernel
def _longest_phrase(phrases: np.ndarray, letters: np.ndarray, words: np.ndarray, start: int) -> tuple[int, int]:
    """The rule for the longest phrase that begins at `start`, or 0, and the place after it."""
    plain, squeezed, stretched = SEED, SQUEEZED, False
    rule, end, gap = 0, start + 1, False
    for index in range(start, len(words)):
        word = words[index]
        if word["last"] - words[start]["first"] > MAX_PHRASE_LETTERS:
            break
        gap |= index > start and word["start"] > words[index - 1]["end"]
        if word["kind"] > STOP:
            if gap and not word["kind"] == words[index - 1]["kind"] == SPACED:
                plain, squeezed = mix(plain, 32), mix(squeezed, 32)
            plain = key_of(letters, word["first"], word["last"], plain, False)
            squeezed = key_of(letters, word["first"], word["last"], squeezed, True)
            stretched, gap = stretched or word["stretched"] != 0, False
            if found := look_up(phrases, plain) or (look_up(phrases, squeezed) if stretched else 0):
                rule, end = found, index + 1
    return rule, end


@kernel
def apply_phrases(phrases: np.ndarray, letters: np.ndarray, words: np.ndarray) -> bool:
    """Puts a neutral word in place of each allowed one. Returns whether any phrase is listed."""
    listed, start = False, 0
    while start < len(words):
        rule, end = _longest_phrase(phrases, letters, words, start) if words[start]["kind"] > STOP else (0, start + 1)
        listed |= rule == LISTED
        for word in words[start : end if rule == ALLOWED else start]:
            word["kind"], word["key"] = ALONE, _NEUTRAL
        start = end
    return listed
