"""Splits text into plainly spelled words: no case, accents, invisible characters, look-alikes or digits for letters.

Text is read a stretch at a time, so memory is fixed and time is linear.
"""

from typing import Any

import numpy as np

from ..base.compiled import kernel
from ..base.text.word_kernel import SEED, mix

SPACE, INVISIBLE, MARK, STOP, ALONE, DIGIT, LATIN, FOREIGN = range(8)
"""Kinds of character. One that is ALONE, such as an emoji or a Chinese character, is a word by itself."""
NUMBER, LETTERS, SPACED = DIGIT, LATIN, FOREIGN + 1
"""Kinds of word, beside MARK, STOP and ALONE. A SPACED word is one letter of something s p e l l e d out."""
CHARACTERS = 0x20000
KIND_SHIFT = 24

WORD = np.dtype(
    [
        ("key", "i8"),  # the hash of its plain spelling
        ("row", "i4"),  # in the vocabulary, or 0
        ("start", "i4"),  # bytes of the text
        ("end", "i4"),
        ("first", "i4"),  # places in `letters`
        ("last", "i4"),
        ("stem", "i4"),  # where any digits at its end begin
        ("signal", "i4"),  # where the network has put its signal, unless it is a common word
        ("kind", "i2"),
        ("stretched", "i2"),
    ],
    align=True,
)
MAX_WORDS = 128
MAX_LETTERS = 40
_OVERLAP = 24
_MIN_SPACED = 3

_DOLLAR, _AT, _STAR, _BANG, _BAR, _ZERO, _ONE, _I, _L = b"$@*!|01il"


def _stand_ins() -> np.ndarray:
    table = np.arange(0x500, dtype=np.int32)
    for sign, letter in zip("013456789@$!|внтмпигβητμ", "oieasgtbgasiibhtmnurbntu", strict=True):
        table[ord(sign)] = ord(letter)
    return table


_STAND_INS = _stand_ins()


@kernel
def key_of(letters: np.ndarray, first: int, last: int, state: int, squeezed: bool) -> int:
    """Continues a hash over letters. A run of one letter counts as two, or as one if `squeezed`."""
    previous = before = -1
    for place in range(first, last):
        letter = int(letters[place])
        if letter != previous or (letter != before and not squeezed):
            state = mix(state, letter)
        previous, before = letter, previous
    return state


@kernel
def _code_point(text: bytes, position: int) -> tuple[int, int]:
    """Of the character of several bytes at `position`, and where the next one starts."""
    point = np.int64(text[position])
    size = 2 + (point >= 0xE0) + (point >= 0xF0)
    point, after = point & (0x7F >> size), min(position + size, len(text))
    for place in range(position + 1, after):
        point = point << 6 | text[place] & 0x3F
    return point, after


@kernel
def _character(alphabet: np.ndarray, text: bytes, position: int) -> tuple[int, int, int]:
    """The kind and plain form of the UTF-8 character at `position`, and where the next one starts."""
    if position >= len(text):
        return SPACE, 0, position
    point, after = np.int64(text[position]), position + 1
    if point >= 0xC0:
        point, after = _code_point(text, position)
        if point >= CHARACTERS:
            return (ALONE if point < 0xE0000 else INVISIBLE), point, after
    entry = np.int64(alphabet[point])
    return entry >> KIND_SHIFT, entry & ((1 << KIND_SHIFT) - 1) ^ point, after


@kernel
def _stands_for_letter(alphabet: np.ndarray, text: bytes, sign: int, after: int, size: int) -> bool:
    """Whether a sign that follows `size` letters is one too, as in $hip, w@ll, k!ng and d**k but not @bo or *hi*."""
    if sign == _DOLLAR:
        return True
    if sign not in (_AT, _STAR, _BANG, _BAR):
        return False
    kind, letter, after = _character(alphabet, text, after)
    if size == 0:
        second = _character(alphabet, text, after)[1]
        return sign == _AT and letter == second and letter < 128 and _STAND_INS[letter] == _STAND_INS[_DOLLAR]
    for _ in range(4):
        if letter == sign == _STAR:
            kind, letter, after = _character(alphabet, text, after)
    return (kind >= DIGIT or letter == _DOLLAR) and (sign != _BANG or size < 5)


@kernel
def _unmask(letters: np.ndarray, first: int, last: int, latin: bool) -> None:
    """Replaces stand-ins with letters. Those from other scripts are replaced only among Latin letters."""
    for place in range(first, last):
        letter = letters[place]
        if letter == _ONE and place > first:
            doubled = place + 1 < last and letters[place + 1] == _ONE and letters[place - 1] in (97, 101, 111, 117)
            letters[place] = _L if doubled or letters[place - 1] in (_I, _L) else _I
        elif letter < (len(_STAND_INS) if latin else 128):
            letters[place] = _STAND_INS[letter]


@kernel
def _read_word(alphabet: np.ndarray, text: bytes, letters: np.ndarray, word: Any) -> None:
    position, first = int(word["start"]), int(word["first"])
    last = stem = first
    seen = repeats = 0
    key, previous = SEED, -1
    while last - first < MAX_LETTERS:
        kind, letter, after = _character(alphabet, text, position)
        if kind != INVISIBLE:
            if kind < DIGIT and not _stands_for_letter(alphabet, text, letter, after, last - first):
                break
            seen |= 1 << kind
            repeats, previous = (repeats + 1) * (letter == previous), letter
            if repeats < 2 or kind == DIGIT:
                letters[last], key = letter, mix(key, letter)
                last += 1
            else:
                word["stretched"] = True
            stem = stem if kind == DIGIT else last
        position = after
    word["end"], word["last"], word["stem"] = position, last, stem
    word["kind"], word["key"] = LETTERS if seen >> LATIN else NUMBER, key
    if seen != 1 << LATIN:
        if seen >> LATIN:
            _unmask(letters, first, last, seen & 1 << LATIN != 0)
        word["key"] = key_of(letters, first, last, SEED, False)


@kernel
def _is_single(word: Any) -> bool:
    return word["last"] - word["first"] == 1 and word["kind"] >= NUMBER


@kernel
def _mark_spaced(letters: np.ndarray, words: np.ndarray, count: int) -> None:
    start = lettered = 0
    for index in range(count + 1):
        if index < count and _is_single(words[index]):
            lettered += words[index]["kind"] == LETTERS
            continue
        if index - start >= _MIN_SPACED and lettered >= 2:
            _unmask(letters, words[start]["first"], words[index - 1]["last"], False)
            for word in words[start:index]:
                word["kind"], word["key"] = SPACED, mix(SEED, int(letters[word["first"]]))
        start, lettered = index + 1, 0


@kernel
def _whole_sentences(words: np.ndarray, count: int) -> tuple[int, int]:
    """How many words of a full stretch to keep, and where the next starts. Without a sentence's end, they overlap."""
    for kept in range(count, count // 2, -1):
        if words[kept - 1]["kind"] == STOP:
            return kept, int(words[kept - 1]["end"])
    return count, int(words[count - _OVERLAP]["start"])


@kernel
def spell(alphabet: np.ndarray, text: bytes, position: int, letters: np.ndarray, words: np.ndarray) -> tuple[int, int]:
    """Reads one stretch from `position`. Returns its number of words, and where the next stretch starts."""
    count = used = 0
    while position < len(text) and count < MAX_WORDS:
        kind, letter, after = _character(alphabet, text, position)
        if kind <= INVISIBLE:
            position = after
            continue
        word = words[count]
        word["start"], word["first"], word["row"], word["stretched"] = position, used, 0, False
        if kind >= DIGIT or _stands_for_letter(alphabet, text, letter, after, 0):
            _read_word(alphabet, text, letters, word)
            if count > 1 and _is_single(word) and words[count - 1]["kind"] <= STOP and _is_single(words[count - 2]):
                count -= 1
                words[count] = word
        else:
            key = mix(SEED, letter)
            if kind != ALONE and count > 0 and words[count - 1]["key"] == key:
                count -= 1
                word = words[count]
            letters[used] = letter
            word["key"], word["end"], word["last"] = key, after, used + (kind == ALONE)
            inside_word = letter != 10 and after < len(text) and 32 < text[after] < 128
            word["kind"] = MARK if kind == STOP and inside_word else kind
        position, used = int(word["end"]), int(word["last"])
        count += 1
    if position < len(text):
        count, position = _whole_sentences(words, count)
    _mark_spaced(letters, words, count)
    return count, position
