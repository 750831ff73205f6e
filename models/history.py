"""Reads a game's history back from its predictions, for whatever needs more than they show."""

from collections.abc import Iterable

import msgspec

from ..schemas.events import Event
from ..schemas.predictions import Private
from .base.history import History


class _Counted(msgspec.Struct):
    n: int


_decode_echo = msgspec.json.Decoder(Event | Private).decode
_decode_n = msgspec.json.Decoder(_Counted).decode


def read_history(predictions: Iterable[bytes]) -> History:
    """The public events echoed in one game's predictions."""
    echoes = ((_decode_n(prediction).n, _decode_echo(prediction)) for prediction in predictions)
    return [(n, event) for n, event in echoes if not isinstance(event, Private)]
