"""A table that some program exports, known by its fixed columns."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ..tables import Table, read_tables
from .columns import Layout, events_in, header_has
from .source import Entry, Source


@dataclass(frozen=True)
class ExportTable:
    """`arrange` gets the place of each of `columns`, in which `|` parts the names that one column has had."""

    columns: tuple[str, ...]
    arrange: Callable[..., Layout]

    def recognises(self, source: Source) -> bool:
        return not source.options.names_columns and header_has(source, *self._spellings)

    def read(self, source: Source) -> Iterator[Entry]:
        (table,) = read_tables(source.binary(), source.name, False, self.names, source.options.encoding)
        return events_in(source, table, self.layout(table), source.game)

    def fits(self, table: Table) -> bool:
        return all(table.find(*names) is not None for names in self._spellings)

    def layout(self, table: Table) -> Layout:
        return self.arrange(*(table.index(*names) for names in self._spellings))

    @property
    def names(self) -> list[str]:
        return [name for names in self._spellings for name in names]

    @property
    def _spellings(self) -> list[tuple[str, ...]]:
        return [tuple(column.split("|")) for column in self.columns]
