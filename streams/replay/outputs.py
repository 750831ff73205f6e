"""Writes batches of predictions or events as JSON Lines, a spreadsheet or Parquet."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from ...schemas.codec import encode
from ..archives.source import Batch
from ..files import atomic_output, suffix_of

Write = Callable[[Batch], None]


def open_output(path: Path, *, predictions: bool, always_place: bool = False) -> AbstractContextManager[Write]:
    """The name's suffix chooses the format. The file appears whole or not at all.

    Every row has its `file` and `line`, except in JSON Lines made from JSON Lines, unless `always_place` is set.
    """
    suffix = suffix_of(path)
    if suffix == ".parquet":
        from .arrow import parquet_output

        return parquet_output(path, predictions)
    if suffix in (".csv", ".tsv", ".xlsx"):
        from .rows import spreadsheet_output

        return spreadsheet_output(path, predictions)
    return _json_lines(path, always_place)


@contextmanager
def _json_lines(path: Path, always_place: bool) -> Iterator[Write]:
    with atomic_output(path) as file:

        def write(batch: Batch) -> None:
            records = batch.events
            if always_place or batch.converted:
                name = encode(batch.file)
                placed = zip(records, batch.lines, strict=True)
                records = [b'%b,"file":%b,"line":%d}' % (record[:-1], name, line) for record, line in placed]
            file.write(b"\n".join([*records, b""]))
            file.flush()

        yield write
