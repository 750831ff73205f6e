"""Messages as the kernels see them, for training and for teaching."""

from collections.abc import Container, Iterator
from math import nan
from typing import NamedTuple

import numpy as np

from ...schemas.codec import unix_time
from ...schemas.events import Message
from .history import History
from .layout import Layout
from .table import GameTable
from .text.lines import tokens_of

_SEATS_ONLY = Layout()


class Said(NamedTuple):
    n: int
    text: str
    names: np.ndarray
    """The table of players' names at that moment."""
    speaker: int
    when: float

    def tokens(self) -> tuple[bytes, np.ndarray]:
        return tokens_of(self.text, self.names)


def said_in(history: History, only: Container[int] | None = None) -> Iterator[Said]:
    """The game's messages, or those whose `n` is in `only`."""
    table = GameTable(_SEATS_ONLY)
    for n, event in history:
        if not isinstance(event, Message):
            table.rearrange(event)
            table.dismiss(event)
            continue
        speaker = table.seat(event.player)
        if only is None or n in only:
            when = unix_time(event.ts)
            yield Said(n, event.text, table.arrays.keys, speaker, nan if when is None else when)
