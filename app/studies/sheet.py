"""A user's table, held whole."""

import math
import re
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from pathlib import Path

from ...schemas.text import normalised
from ...streams.files import DEFAULT_ENCODING, suffix_of
from ...streams.tables import Cell, TableError, column_key, open_table, table_writer

# What R, Excel, pandas and Stata write for a missing value.
_MISSING = frozenset(("", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "."))
# A formula that failed, as Excel in its main languages, Google Sheets and LibreOffice show it.
_ERROR = re.compile(r"#(?:[^\W\d_]|[/0\xa1\xbf_]){2,14}[!?]|#(?:GETTING_DATA|NV|N/[BD]|NA)|#{3,}|(?:Err|Fehler):\d{3}")
_WHOLE = re.compile(r"([+-]?\d{1,30})(?:[.,]00?)?")
_TOTALS = {
    *("total", "totals", "subtotal", "grand total", "sum", "mean", "average", "count"),
    *("summe", "gesamt", "mittelwert", "somme", "moyenne", "suma", "totale", "totaal"),
}
_DECIMAL_COMMA = re.compile(r"[+-]?(?:0?,\d+|\d+,(?:\d{1,2}|\d{4,}))")
_NUMBER = re.compile(r"[+-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][+-]?\d+)?")


def _plain(cell: str) -> str:
    return normalised("NFKC", cell).replace("\u2212", "-")


def number(cell: str) -> float | None:
    """With a decimal point or comma."""
    cell = _plain(cell)
    value = float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else math.inf
    return value if math.isfinite(value) else None


def is_error(cell: str) -> bool:
    return bool(_ERROR.fullmatch(cell))


def is_totals_word(cell: str) -> bool:
    return value_key(cell[:40]).rstrip(": ") in _TOTALS


def value_key(cell: str) -> str:
    """The same for two spellings of one value, such as `1` and `1.0`, or `Stop` and `stop`. Empty if it is missing.

    `1.1` and `1.10` stay apart, since a code book can have both.
    """
    cell = _plain(cell)
    if cell in _MISSING or is_error(cell):
        return ""
    if whole := _WHOLE.fullmatch(cell):
        return str(int(whole[1]))
    return " ".join(cell.casefold().split()) if number(cell) is None else cell.replace(",", ".")


def categories(cells: Iterable[str]) -> list[str]:
    """The cells with each value spelled one way: as it first was, or plainly if it is a whole number."""
    spelling = {"": ""}
    keyed = ((value_key(cell), cell) for cell in cells)
    return [spelling.setdefault(key, key if _WHOLE.fullmatch(key) else cell) for key, cell in keyed]


def _as_typed(cell: str) -> Cell:
    """A number again, if it would be written back the same."""
    value = number(cell)
    return value if value is not None and f"{value:.15g}" == cell else cell


class Sheet:
    def __init__(
        self, path: Path, expect: Collection[str] = (), encoding: str = DEFAULT_ENCODING, *, keep_totals: bool = True
    ) -> None:
        """Without `keep_totals`, last rows that start with a word such as Total are left out."""
        self.path = path
        with open_table(path, expect, encoding) as table:
            rows = list(table)
        while rows and not keep_totals and is_totals_word(rows[-1].cells[0]):
            rows.pop()
        self.columns = table.columns
        self.find, self.index = table.find, table.index
        self.lines = [row.line for row in rows]
        self.rows = [row.cells for row in rows]

    def column(self, name: str) -> list[str]:
        place = self.index(name)
        return [cells[place] for cells in self.rows]

    def numbers(self, places: Sequence[int], rows: Sequence[int]) -> list[list[float]]:
        for place in places:
            self._check_marks(place, rows)
        return [[self._number(row, place) for place in places] for row in rows]

    def _check_marks(self, place: int, rows: Sequence[int]) -> None:
        """`1,250` among whole numbers or decimal points is likelier to be over a thousand than one and a quarter."""
        marked = {row: self.rows[row][place] for row in rows if "," in self.rows[row][place]}
        if marked and not self._decimal_commas:
            row, cell = next(iter(marked.items()))
            if number(cell) is not None:
                advice = "write it without a thousands separator, or with a decimal point"
                raise TableError(f"{self.path}:{self.lines[row]}: {cell!r} can be read in two ways; {advice}")

    @cached_property
    def _decimal_commas(self) -> bool:
        return any(_DECIMAL_COMMA.fullmatch(cell) for cells in self.rows for cell in cells if "," in cell)

    def _number(self, row: int, place: int) -> float:
        cell = self.rows[row][place]
        value = 0.0 if cell == "0" else number(cell)
        if value is None:
            found = repr(cell[:40]) if cell else "a blank"
            raise TableError(f"{self.path}:{self.lines[row]}: {self.columns[place]!r} needs a number; found {found}")
        return value

    def write_with(self, path: Path, names: Sequence[str], added: Iterable[Sequence[Cell]]) -> None:
        """Writes every row, followed by its added cells. A name that is taken gets a number: nothing is replaced."""
        if suffix_of(path) in (".xls", ".xlsm", ".ods"):
            raise TableError(f"{path}: a table is written as .csv, .tsv or .xlsx")
        typed = _as_typed if suffix_of(path) == ".xlsx" else str
        taken = set(map(column_key, self.columns))
        endings = ("" if round_ == 1 else f"_{round_}" for round_ in range(1, len(taken) + 2))
        ending = next(end for end in endings if taken.isdisjoint(column_key(name + end) for name in names))
        with table_writer(path, [*self.columns, *(name + ending for name in names)]) as write:
            for cells, more in zip(self.rows, added, strict=True):
                write([typed(cell) if isinstance(cell, str) else cell for cell in (*cells, *more)])
