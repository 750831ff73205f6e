"""Parquet files, and Arrow tables in memory."""

import io
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from .records import typed_entries
from .source import Entry, Source

if TYPE_CHECKING:
    import pyarrow as pa

EXPECTED = "a Parquet file of events, or with a table's usual columns"
_BATCH_ROWS = 1024


def recognises(source: Source) -> bool:
    return source.first_bytes().startswith(b"PAR1")


def read(source: Source) -> Iterator[Entry]:
    import pyarrow as pa
    from pyarrow import parquet

    try:
        is_plain = not source.piped and source.path.suffix.lower() == ".parquet"
        with parquet.ParquetFile(source.path if is_plain else io.BytesIO(source.binary().read())) as file:
            names = file.schema_arrow.names
            types = _types(file.iter_batches(columns=["type"], use_threads=False)) if "type" in names else set()
            yield from typed_entries(source, _records(file.iter_batches(_BATCH_ROWS, use_threads=False)), names, types)
    except (pa.ArrowException, OverflowError) as error:
        raise source.error(f"the file is not readable Parquet: {error}") from None


def arrow_entries(source: Source, table: "pa.Table") -> Iterator[Entry]:
    batches = table.to_batches(_BATCH_ROWS)
    types = _types(batches) if "type" in table.column_names else set()
    return typed_entries(source, _records(batches), table.column_names, types)


def _types(batches: Iterable["pa.RecordBatch"]) -> set[str]:
    return {str(kind) for batch in batches for kind in batch["type"].unique().to_pylist() if kind}


def _records(batches: Iterable["pa.RecordBatch"]) -> Iterator[tuple[int, dict[str, Any]]]:
    """A record's line is its row, from 1."""
    first = 1
    for batch in batches:
        used = {
            name: _values(column)
            for name, column in zip(batch.schema.names, batch.columns, strict=True)
            if column.null_count < len(batch)
        }
        yield from enumerate((dict(zip(used, row, strict=True)) for row in zip(*used.values(), strict=True)), first)
        first += len(batch)


def _values(column: "pa.Array") -> list[Any]:
    import pyarrow as pa

    if not pa.types.is_timestamp(column.type):
        return column.to_pylist(maps_as_pydicts="lossy")
    # Arrow spells times many times faster than it makes Python's objects of them. Without its zone, a time is UTC.
    times = column.cast(pa.timestamp("ms"), safe=False).cast(pa.string()).to_pylist()
    return [time and f"{time.replace(' ', 'T').removesuffix('.000')}Z" for time in times]
