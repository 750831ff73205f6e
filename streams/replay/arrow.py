"""Predictions and events as Arrow tables and Parquet, in which lists and maps are real ones."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
from msgspec import inspect

from ...schemas.codec import encode, unix_time
from ..archives.cells import options_of
from ..archives.source import Batch
from ..files import atomic_output
from ..tables import TableError
from .outputs import Write
from .rows import column_types, records_in

_ROW_GROUP_BYTES = 8 * 1024 * 1024
_ROW_GROUP_BATCHES = 256
_SCALARS = {
    inspect.StrType: pa.string(),
    inspect.LiteralType: pa.string(),
    inspect.IntType: pa.int64(),
    inspect.FloatType: pa.float64(),
    inspect.BoolType: pa.bool_(),
}
_Convert = Callable[[Any], Any]


class ArrowColumns:
    def __init__(self, predictions: bool) -> None:
        typed = {name: _arrow_type(types) for name, types in column_types(predictions).items()}
        typed["ts"] = pa.timestamp("ms", "UTC"), _milliseconds
        self.schema = pa.schema([(name, kind) for name, (kind, _) in typed.items()])
        self._converters = {name: convert for name, (_, convert) in typed.items() if convert}

    def of(self, batch: Batch) -> pa.RecordBatch:
        records = list(records_in(batch))
        used = set().union(*records)
        try:
            columns = [
                self._column(field, records) if field.name in used else pa.nulls(len(records), field.type)
                for field in self.schema
            ]
        except OverflowError:
            raise TableError(f"{batch.file}: an integer after line {batch.lines[0]} is too large for a table") from None
        return pa.RecordBatch.from_arrays(columns, schema=self.schema)

    def _column(self, field: pa.Field, records: list[dict[str, Any]]) -> pa.Array:
        values = [record.get(field.name) for record in records]
        if convert := self._converters.get(field.name):
            values = [None if value is None else convert(value) for value in values]
        return pa.array(values, field.type)


def _arrow_type(kinds: Iterable[inspect.Type]) -> tuple[pa.DataType, _Convert | None]:
    """One type that holds all of these, and any conversion that a value needs. The last resort is JSON text."""
    options = dict(map(_one_type, (option for kind in kinds for option in options_of(kind))))
    if len(options) == 1:
        return options.popitem()
    if set(options) == {pa.string(), pa.list_(pa.string())}:
        return pa.list_(pa.string()), lambda value: [value] if isinstance(value, str) else value
    return pa.string(), _as_json


def _one_type(kind: inspect.Type) -> tuple[pa.DataType, _Convert | None]:
    if isinstance(kind, inspect.CollectionType):
        item, convert = _arrow_type([kind.item_type])
        if convert is not _as_json:
            return pa.list_(item), convert and (lambda values: list(map(convert, values)))
    elif isinstance(kind, inspect.DictType):
        item, convert = _arrow_type([kind.value_type])
        if convert is not _as_json:
            return pa.map_(pa.string(), item), convert and (lambda values: {k: convert(v) for k, v in values.items()})
    elif isinstance(kind, inspect.StructType):
        fields = {field.name: _arrow_type([field.type]) for field in kind.fields}
        if not any(convert for _, convert in fields.values()):
            return pa.struct([(name, item) for name, (item, _) in fields.items()]), None
    elif type(kind) in _SCALARS:
        return _SCALARS[type(kind)], None
    return pa.string(), _as_json


def _as_json(value: Any) -> str:
    return encode(value).decode()


def _milliseconds(ts: Any) -> int | None:
    seconds = unix_time(ts)
    return None if seconds is None else round(seconds * 1000)


@contextmanager
def parquet_output(path: Path, predictions: bool) -> Iterator[Write]:
    from pyarrow import parquet

    columns = ArrowColumns(predictions)
    pending: list[pa.RecordBatch] = []
    size = 0

    with atomic_output(path) as file, parquet.ParquetWriter(file, columns.schema, compression="zstd") as writer:

        def flush() -> None:
            nonlocal size
            writer.write_table(pa.Table.from_batches(pending, columns.schema))
            pending.clear()
            size = 0

        def write(batch: Batch) -> None:
            nonlocal size
            pending.append(columns.of(batch))
            size += pending[-1].nbytes
            if len(pending) >= _ROW_GROUP_BATCHES or size > _ROW_GROUP_BYTES:
                flush()

        yield write
        flush()
