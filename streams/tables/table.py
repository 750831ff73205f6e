"""A table that is being read: its columns, then its rows."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ...schemas.text import normalised

_SEPARATORS = re.compile(r"[\s_.:-]+")
_NAMES_SUGGESTED = 4


class TableError(ValueError):
    """A table that cannot be used. The message names the file, and the line if there is one."""


class Row(NamedTuple):
    """`line` is where the row starts, from 1. A `Table` gives one cell for each column, without outer spaces."""

    line: int
    cells: list[str]


def column_key(name: str) -> str:
    """What is left of a column's name without letter case, spaces and separators."""
    return _SEPARATORS.sub("", normalised("NFKC", name).casefold())


class Table:
    """The rows can be read once. Empty ones are left out."""

    def __init__(self, name: str, header: Row, rows: Iterator[Row], sheet: str | None = None) -> None:
        self.name = name
        self.sheet = sheet
        self.header_line = header.line
        self.columns = [cell.strip() for cell in header.cells]
        while self.columns and not self.columns[-1]:
            self.columns.pop()
        self._rows = rows
        self._places: dict[str, list[int]] = {}
        for place, column in enumerate(self.columns):
            self._places.setdefault(column_key(column), []).append(place)

    def find(self, *names: str) -> int | None:
        """The place of the first of `names` that is a column, in any letter case."""
        for name in names:
            places = self._places.get(column_key(name), [])
            places = [place for place in places if self.columns[place] == name] or places
            if len(places) > 1:
                raise TableError(f"{self.name}: {len(places)} columns are called {name!r}; rename all but one")
            if places:
                return places[0]
        return None

    def index(self, *names: str) -> int:
        """Like `find`, but a missing column is a `TableError` that lists the columns there are."""
        place = self.find(*names)
        if place is None:
            found = ", ".join(repr(column[:40]) for column in self.columns[:60]) or "none"
            wanted = " or ".join(map(repr, names[:_NAMES_SUGGESTED]))
            raise TableError(f"{self.name}: no column is called {wanted}; found {found}")
        return place

    def __iter__(self) -> Iterator[Row]:
        """Stops with a `TableError` at a row that does not fit the columns."""

        def refuse(row: Row, reason: str) -> None:
            raise TableError(f"{self.name}:{row.line}: {reason}")

        return self.rows(refuse)

    def rows(self, on_misfit: Callable[[Row, str], None]) -> Iterator[Row]:
        """Passes a row that does not fit the columns to `on_misfit`, with the reason, and goes on."""
        width = len(self.columns)
        for row in self._rows:
            cells = list(map(str.strip, row.cells))
            if len(cells) != width:
                if any(cells[width:]):
                    reason = f"the row has {len(cells)} cells and the header {width}"
                    on_misfit(row, f"{reason}; is a quote missing around text that holds the separator?")
                    continue
                cells = cells[:width] + [""] * (width - len(cells))
            if any(cells):
                yield Row(row.line, cells)
