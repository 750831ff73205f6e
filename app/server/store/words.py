"""Text as searches compare it: without letter case, accents or invisible characters."""

import unicodedata

# Letters that Unicode does not split into a base and an accent.
_PLAIN = dict(zip("øłđðħıæœþ", ["o", "l", "d", "d", "h", "i", "ae", "oe", "th"], strict=True))
# Thai and Lao, Myanmar, Khmer, kana, Han and Hangul. Their words are not set apart, so each character counts as one.
_UNSPACED = (
    (0x0E00, 0x0EFF),
    (0x1000, 0x109F),
    (0x1780, 0x17FF),
    (0x3040, 0x30FF),
    (0x3400, 0x9FFF),
    (0xAC00, 0xD7A3),
    (0x20000, 0x323AF),
)
_REMEMBERED = 50_000


class _Folding(dict[int, str]):
    """A character at a time, because normalising a whole text is quadratic in a run of accents."""

    def __missing__(self, code: int) -> str:
        parts = unicodedata.normalize("NFKD", chr(code)).casefold()
        kept = (part for part in parts if not unicodedata.combining(part) and unicodedata.category(part) != "Cf")
        folded = "".join(_PLAIN.get(part, part) for part in kept)
        if any(first <= code <= last for first, last in _UNSPACED):
            folded = f" {folded} "
        if len(self) < _REMEMBERED:
            self[code] = folded
        return folded


_FOLDING = _Folding()


def fold(text: str) -> str:
    return text.lower() if text.isascii() else text.translate(_FOLDING)
