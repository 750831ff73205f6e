"""Splits a line into tokens."""

from typing import Any

import numpy as np

from ..compiled import kernel
from .word_kernel import SEED, mix

TOKEN = np.dtype(
    [
        ("word", "i8"),  # its hash; a player's name has the hash NAME, so that no weight belongs to a person
        ("start", "i4"),  # byte offsets in the prepared text
        ("end", "i4"),
        ("skeleton", "u4"),  # a word's first letter and its set of consonants, which most typos leave as they are
        ("seat", "i2"),  # the player it names, or NOBODY
        ("kind", "u1"),
        ("case", "u1"),
    ]
)
MAX_TOKENS = 1 << 18
NOBODY = -1
SPACE, WORD, NUMBER, MARK, EMOJI, BREAK = range(6)
LOWER, CAPITALISED, SHOUTED = range(3)

_APOSTROPHE, _HYPHEN = b"'-"
_SKELETON_BYTES = 12


def _byte_kinds() -> np.ndarray:
    kinds = np.full(256, WORD, np.uint8)
    kinds[:128] = [WORD if chr(b).isalpha() else NUMBER if chr(b).isdigit() else MARK for b in range(128)]
    kinds[[*range(33), 127, ord("_"), _APOSTROPHE]] = SPACE
    kinds[ord("\n")] = BREAK
    kinds[[0xE2, 0xF0]] = EMOJI  # the UTF-8 lead bytes of symbols and pictographs
    return kinds


KINDS = _byte_kinds()
LOWERED = np.frombuffer(bytes(range(256)).lower(), np.uint8).copy()
_CONSONANT_BITS = np.zeros(256, np.uint32)
_CONSONANT_BITS[list(b"bcdfghjklmnpqrstvwxyz")] = 1 << np.arange(8, 29)


@kernel
def _hash_byte(state: int, latest: int, byte: int) -> tuple[int, int]:
    """Adds a lower-case byte to a hash, unless it stretches a word. `latest` holds the two bytes before."""
    stretches = (latest == byte * 0x101) & (KINDS[byte] != NUMBER)
    return state if stretches else mix(state, byte), (latest & 0xFF) << 8 | byte


@kernel
def extend_hash(state: int, text: bytes, start: int, end: int) -> int:
    """Continues a hash over a token's bytes, as `word_hash` does."""
    latest = 0
    for position in range(start, end):
        if text[position] != _APOSTROPHE:
            state, latest = _hash_byte(state, latest, LOWERED[text[position]])
    return state


@kernel
def _unspaced(text: bytes, position: int) -> bool:
    """Whether a character of a script without spaces starts here: Chinese, Japanese, Thai, Lao, Burmese or Khmer."""
    if not 0xE0 <= text[position] <= 0xE9:
        return False
    block = text[position] << 8 | text[position + 1]
    return block >= 0xE380 or 0xE0B8 <= block <= 0xE0BB or block in (0xE180, 0xE181, 0xE182, 0xE19E, 0xE19F)


@kernel
def _read_word(text: bytes, start: int, token: Any) -> int:
    """Describes the word or number at `start` in one pass, and returns where it ends."""
    position, state = start, SEED
    latest = capitals = digits = consonants = 0
    while position < len(text):
        byte = text[position]
        kind, lower = KINDS[byte], LOWERED[byte]
        if WORD <= kind <= NUMBER and not _unspaced(text, position):
            state, latest = _hash_byte(state, latest, lower)
            capitals += byte != lower
            digits += kind == NUMBER
            consonants |= _CONSONANT_BITS[lower] * np.int64(position < start + _SKELETON_BYTES)
        elif not (byte == _APOSTROPHE and position + 1 < len(text) and KINDS[text[position + 1]] == WORD):
            break
        position += 1
    shouted = (capitals > 1) & (capitals >= position - start - digits - 1)
    token["word"], token["skeleton"] = state, consonants | LOWERED[text[start]]
    token["kind"] = NUMBER if digits == position - start else WORD
    token["case"] = SHOUTED if shouted else min(capitals, CAPITALISED)
    return position


@kernel
def split(text: bytes, tokens: np.ndarray) -> int:
    """Fills `tokens` with words, numbers, emoji, line breaks and runs of one mark. Returns their count.

    In a script without spaces each character is a word, so that pairs of words and names are still found.
    """
    count = position = 0
    while position < len(text) and count < len(tokens):
        start, byte = position, text[position]
        kind = np.int64(KINDS[byte])
        position += 1
        if kind == SPACE or (byte == _HYPHEN and count > 0 and tokens[count - 1]["end"] == start):
            continue
        token = tokens[count]
        if kind <= NUMBER and not _unspaced(text, start):
            position = _read_word(text, start, token)
        else:
            if kind == WORD:
                position = start + 3
                kind = MARK if byte == 0xE3 and text[start + 1] == 0x80 else WORD
            elif kind == EMOJI:
                position = min(len(text), start + (4 if byte == 0xF0 else 3))
            else:
                while position < len(text) and text[position] == byte:
                    position += 1
            token["word"] = extend_hash(SEED, text, start, start + 1 if kind == BREAK else position)
            token["skeleton"], token["kind"], token["case"] = byte, kind, LOWER
        token["start"], token["end"], token["seat"] = start, position, NOBODY
        count += 1
    return count
