"""Splits a line into tokens."""

import numpy as np

from ..compiled import kernel
from .word_kernel import SEED, mix

TOKEN = np.dtype(
    [
        ("word", "i8"),  # its hash; a player's name has the hash NAME, so that no weight belongs to a person
        ("start", "i4"),  # byte offsets in the prepared text
        ("end", "i4"),
        ("seat", "i4"),  # the player it names, or NOBODY
        ("kind", "i2"),
        ("case", "i2"),
    ]
)
MAX_TOKENS = 1 << 18
NOBODY = -1
SPACE, WORD, NUMBER, MARK, EMOJI, BREAK = range(6)
LOWER, CAPITALISED, SHOUTED = range(3)

_APOSTROPHE, _HYPHEN = b"'-"


def _byte_kinds() -> np.ndarray:
    kinds = np.full(256, WORD, np.uint8)
    kinds[:128] = [WORD if chr(b).isalpha() else NUMBER if chr(b).isdigit() else MARK for b in range(128)]
    kinds[[*range(33), 127, ord("_"), _APOSTROPHE]] = SPACE
    kinds[ord("\n")] = BREAK
    kinds[[0xE2, 0xF0]] = EMOJI  # the UTF-8 lead bytes of symbols and pictographs
    return kinds


KINDS = _byte_kinds()
LOWERED = np.frombuffer(bytes(range(256)).lower(), np.uint8).copy()


@kernel
def extend_hash(state: int, text: bytes, start: int, end: int) -> int:
    """Continues a hash over a token's bytes, as `word_hash` does."""
    last, before_last = 0, 0
    for position in range(start, end):
        byte = int(LOWERED[text[position]])
        if byte != _APOSTROPHE:
            if byte != last or byte != before_last or KINDS[byte] == NUMBER:
                state = mix(state, byte)
            last, before_last = byte, last
    return state


@kernel
def _unspaced(text: bytes, position: int) -> bool:
    """Whether a character of a script without spaces starts here: Chinese, Japanese, Thai, Lao, Burmese or Khmer."""
    if not 0xE0 <= text[position] <= 0xE9:
        return False
    block = text[position] << 8 | text[position + 1]
    return block >= 0xE380 or 0xE0B8 <= block <= 0xE0BB or block in (0xE180, 0xE181, 0xE182, 0xE19E, 0xE19F)


@kernel
def _word_end(text: bytes, position: int) -> tuple[int, int, int]:
    """Where the word at `position` ends, and how many capitals and digits it has."""
    capitals = digits = 0
    while position < len(text):
        byte = text[position]
        if _unspaced(text, position):
            break
        if KINDS[byte] == WORD:
            capitals += byte != LOWERED[byte]
        elif KINDS[byte] == NUMBER:
            digits += 1
        elif not (byte == _APOSTROPHE and position + 1 < len(text) and KINDS[text[position + 1]] == WORD):
            break
        position += 1
    return position, capitals, digits


@kernel
def split(text: bytes, tokens: np.ndarray) -> int:
    """Fills `tokens` with words, numbers, emoji, line breaks and runs of one mark. Returns their count.

    In a script without spaces each character is a word, so that pairs of words and names are still found.
    """
    count = position = 0
    while position < len(text) and count < len(tokens):
        start, byte = position, text[position]
        kind, case = int(KINDS[byte]), LOWER
        position += 1
        if kind == SPACE or (byte == _HYPHEN and count > 0 and tokens[count - 1]["end"] == start):
            continue
        if _unspaced(text, start):
            position = start + 3
            kind = MARK if byte == 0xE3 and text[start + 1] == 0x80 else WORD
        elif kind in (WORD, NUMBER):
            position, capitals, digits = _word_end(text, start)
            kind = NUMBER if digits == position - start else WORD
            if capitals > 0:
                case = SHOUTED if capitals > 1 and capitals >= position - start - digits - 1 else CAPITALISED
        elif kind == EMOJI:
            position = min(len(text), start + (4 if byte == 0xF0 else 3))
        else:
            while position < len(text) and text[position] == byte:
                position += 1
        token = tokens[count]
        token["word"] = extend_hash(SEED, text, start, start + 1 if kind == BREAK else position)
        token["start"] = start
        token["end"] = position
        token["seat"] = NOBODY
        token["kind"] = kind
        token["case"] = case
        count += 1
    return count
