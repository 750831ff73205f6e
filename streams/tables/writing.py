"""Writes tables in which users' text stays text when a spreadsheet opens them."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import BinaryIO

from ..files import atomic_output, suffix_of
from .table import TableError

Cell = str | int | float | bool | None
WriteRow = Callable[[Sequence[Cell]], object]

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_NUMBER = re.compile(r"[+-]?\d+(?:[.,]\d+)?(?:[eE][+-]?\d+)?")


@contextmanager
def table_writer(path: Path, columns: Sequence[str]) -> Iterator[WriteRow]:
    """Gives a function that writes one row: as xlsx or TSV if the name says so, otherwise as CSV.

    The file appears whole or not at all. `-` is standard output.
    """
    suffix = suffix_of(path)
    with atomic_output(path) as file, _workbook(file, path) if suffix == ".xlsx" else _delimited(file, suffix) as write:
        write(columns)
        yield write


@contextmanager
def _delimited(file: BinaryIO, suffix: str) -> Iterator[WriteRow]:
    # Excel reads a file as UTF-8 only if it starts with a byte-order mark.
    text = io.TextIOWrapper(file, "utf-8-sig" if suffix in (".csv", ".tsv") else "utf-8", newline="")
    write = csv.writer(text, delimiter="\t" if suffix == ".tsv" else ",").writerow
    try:
        yield lambda cells: write(map(_defused, cells))
    finally:
        text.detach()


def _defused(cell: Cell) -> Cell:
    if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell


@contextmanager
def _workbook(file: BinaryIO, path: Path) -> Iterator[WriteRow]:
    import xlsxwriter

    with xlsxwriter.Workbook(file, {"constant_memory": True, "nan_inf_to_errors": True}) as workbook:
        sheet = workbook.add_worksheet()
        sheet.freeze_panes(1, 0)
        rows = count()

        def write(cells: Sequence[Cell]) -> None:
            row = next(rows)
            for column, cell in enumerate(cells):
                is_text = isinstance(cell, str) and cell
                if sheet.write_string(row, column, str(cell)) if is_text else sheet.write(row, column, cell):
                    limits = "1,048,576 rows and 32,767 characters a cell"
                    raise TableError(f"{path}: row {row + 1} is past Excel's limits of {limits}; write CSV instead")

        yield write
