"""Re-runs the analyzer over a game's history, for whatever needs more than the predictions show."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import msgspec

from ..schemas.codec import unix_time
from ..schemas.events import Event, Message
from ..schemas.predictions import Analysis, Private
from .analyzer.engine import Engine
from .analyzer.table import Table
from .base.model import Model


class _Counted(msgspec.Struct):
    n: int


_decode_echo = msgspec.json.Decoder(Event | Private).decode
_decode_n = msgspec.json.Decoder(_Counted).decode
decode_board: Callable[[Any], dict[str, float]] = msgspec.json.Decoder(dict[str, float]).decode
"""Reads a step's `suspicion` or `voted_out`, which the table gives as raw JSON."""

History = list[tuple[int, Event]]
"""One game's accepted public events, each with its `n`."""


class Step(NamedTuple):
    """`table` is the same object at every step, as it stands after `event`."""

    n: int
    event: Event
    table: Table
    analysis: Analysis


def read_history(predictions: Iterable[bytes]) -> History:
    """The public events echoed in one game's predictions."""
    echoes = ((_decode_n(prediction).n, _decode_echo(prediction)) for prediction in predictions)
    return [(n, event) for n, event in echoes if not isinstance(event, Private)]


def rerun(history: History, model: Model | Engine) -> Iterator[Step]:
    table = Table(model if isinstance(model, Engine) else model.derived(Engine))
    for n, event in history:
        analysis = Analysis(n, table.engine.model.version)
        if isinstance(event, Message):
            table.hear(event, unix_time(event.ts), analysis)
        else:
            table.observe(event, unix_time(event.ts), analysis)
        yield Step(n, event, table, analysis)
