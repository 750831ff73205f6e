"""What each character is read as. The table is stored with the weights, so a newer Unicode changes no prediction."""

import re
import unicodedata

import numpy as np

from .spelling_kernel import ALONE, CHARACTERS, DIGIT, FOREIGN, INVISIBLE, KIND_SHIFT, LATIN, MARK, SPACE, STOP

_TWINS = dict(zip("аеорсухіѕјԁһкԛԝӏαεικορυχνսօոհɑɡı", "aeopcyxisjdhkqwlaeikopuxvuonhagi", strict=True))
_QUOTES = dict.fromkeys("“”„«»「」", '"')
_BLANKS = "'`´\u2018\u2019\u115f\u1160\u3164\uffa0\u2800"  # noqa: RUF001
_DECORATED_LATIN = re.compile(r"(?:LATIN .*LETTER|INDICATOR SYMBOL LETTER)(?: SMALL CAPITAL)? ([A-Z])(?: WITH .*)?$")
_WITHOUT_SPACES = ("CJK", "HIRAGANA", "KATAKANA")


def alphabet() -> np.ndarray:
    """For each code point, its kind and its plain form, xor-ed with the code point so that the table compresses."""
    entries = (_read(chr(point)) for point in range(CHARACTERS))
    return np.array([kind << KIND_SHIFT | ord(plain) ^ point for point, (kind, plain) in enumerate(entries)], np.int32)


def _read(character: str) -> tuple[int, str]:
    if character in "\n.!?。":
        return STOP, character
    if character in _BLANKS:
        return INVISIBLE, character
    if character.isspace() or character == "_":
        return SPACE, character
    if unicodedata.category(character) in ("Mn", "Me", "Cf", "Cc", "Cs", "Sk"):
        return INVISIBLE, character
    bare = [part for part in unicodedata.normalize("NFKD", character) if not unicodedata.combining(part)]
    if len(bare) == 1 and bare[0] != character:
        return _read(bare[0])
    name = unicodedata.name(character, "")
    if latin := _DECORATED_LATIN.search(name):
        return LATIN, latin[1].lower()
    if name.startswith(_WITHOUT_SPACES) or unicodedata.category(character) == "So":
        return ALONE, character
    if character.isdecimal():
        return DIGIT, str(int(character))
    if unicodedata.category(character)[0] in "LM":
        lower = character.casefold()[0]
        return FOREIGN, _TWINS.get(lower, lower)
    return MARK, _QUOTES.get(character, character)
