"""A table that some program exports, known by its fixed columns."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ..tables import Table, read_tables
from .columns import Layout, events_in, header_has
from .source import Entry, Source


@dataclass(frozen=True)
class ExportTable:
    """`arrange` gets the place of each of `columns`."""

    columns: tuple[str, ...]
    arrange: Callable[..., Layout]

    def recognises(self, source: Source) -> bool:
        return not source.options.names_columns and header_has(source, *((name,) for name in self.columns))

    def read(self, source: Source) -> Iterator[Entry]:
        (table,) = read_tables(source.binary(), source.name, False, self.columns, source.options.encoding)
        return events_in(source, table, self.layout(table), source.game)

    def fits(self, table: Table) -> bool:
        return all(table.find(name) is not None for name in self.columns)

    def layout(self, table: Table) -> Layout:
        return self.arrange(*map(table.index, self.columns))
