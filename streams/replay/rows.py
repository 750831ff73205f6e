"""Predictions and events as rows, with a column for each field of their types."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, get_args

import msgspec
from msgspec import inspect

from ...schemas.codec import encode
from ...schemas.events import Event
from ...schemas.predictions import Analysis
from ..archives.cells import fields_of
from ..archives.source import Batch
from ..tables import table_writer
from .outputs import Write

_FIRST = ("file", "line", "game", "seq", "n", "type", "ts", "player", "text", "act", "act_p", "rude")


class _Place(msgspec.Struct):
    file: str
    line: int
    type: str


class _FromSuspicion(msgspec.Struct):
    player_suspicion: float
    top_suspect: str


def column_types(predictions: bool) -> dict[str, list[inspect.Type]]:
    """For each column, the types of the fields that have its name."""
    fields = list(fields_of(_Place, *((_FromSuspicion, Analysis) if predictions else ()), *get_args(Event)))
    columns: dict[str, list[inspect.Type]] = {name: [] for name in _FIRST}
    for field in fields:
        columns.setdefault(field.name, []).append(field.type)
    return {name: types for name, types in columns.items() if types}


def records_in(batch: Batch) -> Iterator[dict[str, Any]]:
    for line, raw in zip(batch.lines, batch.events, strict=True):
        record: dict[str, Any] = msgspec.json.decode(raw)
        if suspicion := record.get("suspicion"):
            record["player_suspicion"] = suspicion.get(record.get("player"))
            highest = max(suspicion.values())
            leaders = [player for player, score in suspicion.items() if score == highest]
            record["top_suspect"] = leaders[0] if len(leaders) == 1 else None
        record["file"], record["line"] = batch.file, line
        yield record


@contextmanager
def spreadsheet_output(path: Path, predictions: bool) -> Iterator[Write]:
    """A cell holds JSON where the field is a list or an object."""
    columns = list(column_types(predictions))
    with table_writer(path, columns) as write_row:

        def write(batch: Batch) -> None:
            for record in records_in(batch):
                cells = {
                    name: encode(it).decode() if isinstance(it, list | dict) else it for name, it in record.items()
                }
                write_row(list(map(cells.get, columns)))

        yield write
