"""Tokenizes a line once and runs every component's kernel over it, in one compiled call."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from ..base.compiled import inlined, kernel
from ..base.layout import Arrays
from ..base.reading_kernel import READING_FIELDS
from ..base.text.name_kernel import tokenize
from ..base.text.quote_kernel import own_words
from ..base.text.token_kernel import NOBODY
from .components import COMPONENTS

COMPILED = [component for component in COMPONENTS if component.kernel]
READING = np.dtype([*READING_FIELDS, *(field for each in COMPILED for field in each.reading_fields)], align=True)


def _followed_by(earlier: Callable[..., None], place: int) -> Callable[..., None]:
    """Numba cannot loop over functions that take different weights, so the calls are chained."""
    read: Any = COMPILED[place].kernel
    which = int(COMPILED[place].skips_quotes)

    def both(weights: tuple, game: Arrays, text: bytes, lines: tuple, reading: Any, work: np.ndarray) -> None:
        earlier(weights, game, text, lines, reading, work)
        read(weights[place], game, text, lines[which], reading, work)

    return inlined(both)


_read_all = reduce(_followed_by, range(len(COMPILED)), inlined(lambda weights, game, text, lines, reading, work: None))


@kernel
def read_line(
    weights: tuple,
    game: Arrays,
    text: bytes,
    speaker: int,
    to: int,
    when: float,
    edit: bool,
    tokens: np.ndarray,
    readings: np.ndarray,
    work: np.ndarray,
) -> None:
    """Updates the game and fills `readings[0]`. `readings[1]` stays blank, and `weights` are those of COMPILED."""
    readings[0] = readings[1]
    reading = readings[0]
    in_play = speaker != NOBODY and game.seats[speaker]["alive"] and not (edit or game.room[0]["ended"])
    reading["when"] = when
    reading["speaker"] = speaker
    reading["scored"] = speaker if in_play else NOBODY
    reading["to"] = to
    reading["edit"] = edit
    count = tokenize(text, game.keys, tokens)
    start, stop = own_words(text, tokens, count)
    _read_all(weights, game, text, (tokens[:count], tokens[start:stop]), reading, work)
