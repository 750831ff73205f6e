"""Messages as the kernels see them, for training and for teaching."""

from collections.abc import Container, Iterator
from math import nan
from typing import NamedTuple

import numpy as np

from ...schemas.codec import unix_time
from ...schemas.events import Alias, GameEnd, GameStart, Join, Message
from ..base.model import Model
from ..base.text.lines import tokens_of
from ..base.text.token_kernel import NOBODY
from ..history import History, rerun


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
    speakers: set[str | None] = set()
    # Only the events that can change the roster are analysed again.
    seating: History = []
    for n, event in history:
        if isinstance(event, GameStart | Join | Alias | GameEnd):
            seating.append((n, event))
        elif isinstance(event, Message) and event.player not in speakers:
            speakers.add(event.player)
            seating.append((n, event))
    steps, changes, table = rerun(seating, Model.shipped()), {n for n, _ in seating}, None
    for n, event in history:
        if n in changes:
            table = next(steps).table
        if table and isinstance(event, Message) and (only is None or n in only):
            when = unix_time(event.ts)
            speaker = table.roster.seat_of.get(event.player, NOBODY)
            yield Said(n, event.text, table.arrays.keys, speaker, nan if when is None else when)
