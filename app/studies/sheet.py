"""A user's table, held whole."""

import math
import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from ...streams.files import DEFAULT_ENCODING
from ...streams.tables import Cell, TableError, column_key, open_table, table_writer

# What R, Excel, pandas and Stata write for a missing value.
_MISSING = frozenset(("", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "."))
_NUMBER = re.compile(r"[+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][+-]?\d+)?")


def number(cell: str) -> float | None:
    """With a decimal point or comma. Codes and ratings have no thousands separators."""
    cell = cell.replace("\u2212", "-")
    value = float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else math.inf
    return value if math.isfinite(value) else None


def value_key(cell: str) -> str:
    """The same for two spellings of one value, such as `1` and `1.0`, or `Stop` and `stop`. Empty if it is missing."""
    if cell in _MISSING:
        return ""
    value = number(cell)
    # Longer numbers are ids, whose last digits a float would lose.
    return f"{value + 0:.15g}" if value is not None and len(cell) < 16 else " ".join(cell.casefold().split())


def categories(cells: Iterable[str]) -> list[str]:
    """The cells with each value spelled one way, as it first was, and numbers plainly."""
    spelling = {"": ""}
    keyed = ((value_key(cell), cell) for cell in cells)
    return [spelling.setdefault(key, cell if number(cell) is None else key) for key, cell in keyed]


class Sheet:
    def __init__(self, path: Path, expect: Collection[str] = (), encoding: str = DEFAULT_ENCODING) -> None:
        self.path = path
        with open_table(path, expect, encoding) as table:
            rows = list(table)
        self.columns = table.columns
        self.find, self.index = table.find, table.index
        self.lines = [row.line for row in rows]
        self.rows = [row.cells for row in rows]

    def column(self, name: str) -> list[str]:
        place = self.index(name)
        return [cells[place] for cells in self.rows]

    def numbers(self, places: Sequence[int], rows: Iterable[int]) -> list[list[float]]:
        return [[self._number(row, place) for place in places] for row in rows]

    def _number(self, row: int, place: int) -> float:
        cell = self.rows[row][place]
        value = 0.0 if cell == "0" else number(cell)
        if value is None:
            found = repr(cell[:40]) if cell else "a blank"
            raise TableError(f"{self.path}:{self.lines[row]}: {self.columns[place]!r} needs a number; found {found}")
        return value

    def write_with(self, path: Path, names: Sequence[str], added: Iterable[Sequence[Cell]]) -> None:
        """Writes every row, followed by its added cells. A name that is taken gets a number: nothing is replaced."""
        taken = set(map(column_key, self.columns))
        endings = ("" if round_ == 1 else f"_{round_}" for round_ in range(1, len(taken) + 2))
        ending = next(end for end in endings if taken.isdisjoint(column_key(name + end) for name in names))
        with table_writer(path, [*self.columns, *(name + ending for name in names)]) as write:
            for cells, more in zip(self.rows, added, strict=True):
                write([*cells, *more])
