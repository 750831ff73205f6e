"""Predictions and events as rows with fixed columns. A cell holds JSON where the field is a list or an object."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, get_args

import msgspec

from ...schemas.codec import encode, unix_time
from ...schemas.events import Event
from ...schemas.predictions import Analysis
from ..archives.source import Batch
from ..files import atomic_output
from ..tables import Cell, TableError, table_writer
from .outputs import Write

_FIRST = ("file", "line", "game", "seq", "n", "type", "ts", "player", "text", "act", "act_p", "rude")
_FROM_SUSPICION = ("player_suspicion", "top_suspect")
_INTEGERS = ("line", "seq", "n", "wolves", "of")
_FLOATS = ("act_p", "rude", "player_suspicion")
_ROW_GROUP_BYTES = 8 * 1024 * 1024


class Rows:
    def __init__(self, predictions: bool) -> None:
        fields = ["file", "line", "type"]
        if predictions:
            fields += [*_FROM_SUSPICION, *Analysis.__struct_fields__]
        fields += [name for kind in get_args(Event) for name in kind.__struct_fields__]
        self.columns = list(dict.fromkeys([*(name for name in _FIRST if name in fields), *fields]))

    def of(self, batch: Batch) -> Iterator[list[Cell]]:
        for line, raw in zip(batch.lines, batch.events, strict=True):
            record: dict[str, Any] = msgspec.json.decode(raw)
            if suspicion := record.get("suspicion"):
                record["player_suspicion"] = suspicion.get(record.get("player"))
                highest = max(suspicion.values())
                leaders = [player for player, score in suspicion.items() if score == highest]
                record["top_suspect"] = leaders[0] if len(leaders) == 1 else None
            cells = {name: encode(it).decode() if isinstance(it, list | dict) else it for name, it in record.items()}
            cells["file"], cells["line"] = batch.file, line
            yield list(map(cells.get, self.columns))


@contextmanager
def spreadsheet_output(path: Path, rows: Rows) -> Iterator[Write]:
    with table_writer(path, rows.columns) as write_row:

        def write(batch: Batch) -> None:
            for row in rows.of(batch):
                write_row(row)

        yield write


@contextmanager
def parquet_output(path: Path, rows: Rows) -> Iterator[Write]:
    import pyarrow as pa
    from pyarrow import parquet

    types = dict.fromkeys(_INTEGERS, pa.int64()) | dict.fromkeys(_FLOATS, pa.float64())
    types |= {"abstain": pa.bool_(), "ts": pa.timestamp("ms", "UTC")}
    schema = pa.schema([(name, types.get(name, pa.string())) for name in rows.columns])
    pending: list[pa.RecordBatch] = []

    with atomic_output(path) as file, parquet.ParquetWriter(file, schema, compression="zstd") as writer:

        def flush() -> None:
            writer.write_table(pa.Table.from_batches(pending, schema))
            pending.clear()

        def write(batch: Batch) -> None:
            columns = dict(zip(rows.columns, zip(*rows.of(batch), strict=True), strict=True))
            columns["ts"] = tuple(map(_milliseconds, columns["ts"]))
            try:
                pending.append(pa.RecordBatch.from_pydict(columns, schema))
            except OverflowError:
                raise TableError(
                    f"{batch.file}: an integer after line {batch.lines[0]} is too large for Parquet"
                ) from None
            if len(pending) >= 256 or sum(part.nbytes for part in pending) > _ROW_GROUP_BYTES:
                flush()

        yield write
        flush()


def _milliseconds(ts: Any) -> int | None:
    seconds = unix_time(ts)
    return None if seconds is None else round(seconds * 1000)
