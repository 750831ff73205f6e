"""Unicode normalisation in linear time."""

import re
import unicodedata
from typing import Literal

# Putting a run of accents in order takes quadratic time, so a long text is taken a piece at a time.
_PIECE = re.compile(r"[\x00-\x7f]?[^\x00-\x7f]{1,64}")


def normalised(form: Literal["NFC", "NFKC"], text: str) -> str:
    if text.isascii():
        return text
    if len(text) <= 64:
        return unicodedata.normalize(form, text)
    return _PIECE.sub(lambda piece: unicodedata.normalize(form, piece[0]), text)
