"""Finds the separator and the header of a table, and reads its rows."""

import csv
import io
from collections import Counter, deque
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ..files import DEFAULT_ENCODING, READ_ERRORS, open_input, suffix_of
from .table import Row, Table, TableError, column_key

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
_SEPARATORS = ",\t;|"
_SAMPLE_ROWS = 60
_SAMPLE_LENGTH = 256 * 1024
_MAX_COLUMNS = 16_384
_MAX_LINES_IN_ROW = 50_000
_MAX_LINES_RETRIED = 20
_MAX_LINE_LENGTH = 4 * 1024 * 1024

csv.field_size_limit(max(csv.field_size_limit(), _MAX_LINE_LENGTH))


@contextmanager
def open_table(path: Path, expect: Collection[str] = (), encoding: str = DEFAULT_ENCODING) -> Iterator[Table]:
    """Opens a CSV, TSV or Excel file; `.gz` too, and `-` for standard input. Every fault is a `TableError`.

    `expect` holds names that the header is likely to have. They tell it from a title above it, and choose the sheet.
    """
    with ExitStack() as stack:
        try:
            stream = stack.enter_context(open_input(path))
        except OSError as error:
            raise TableError(f"{path}: {error.strerror}") from None
        tables = read_tables(stream, str(path), suffix_of(path) in WORKBOOK_SUFFIXES, expect, encoding)
        wanted = set(map(column_key, expect))
        yield max(tables, key=lambda table: _matches(table.columns, wanted))


def read_tables(
    stream: io.BufferedIOBase, name: str, workbook: bool, expect: Collection[str], encoding: str
) -> list[Table]:
    """The one table in delimited text, or one for each sheet of a workbook that is not empty."""
    wanted = set(map(column_key, expect))
    if workbook:
        from .workbooks import sheets_in

        tables = [_table(name, rows, wanted, sheet) for sheet, rows in sheets_in(stream, name)]
    else:
        lines = _lines(stream, name, encoding)
        sample = list(_first(lines))
        tables = [_table(name, _split(chain(sample, lines), _separator(sample, wanted)), wanted)]
    if not any(tables):
        raise TableError(f"{name}: the file is empty; expected a row of column names")
    return [table for table in tables if table]


def header_in(lines: list[str], expect: Collection[str]) -> list[str]:
    """The likeliest column names, given the first lines of delimited text."""
    wanted = set(map(column_key, expect))
    rows = [row for row in _split(lines, _separator(lines, wanted)) if _filled(row)]
    return rows[_header_place(rows, wanted)].cells if rows else []


def _first(lines: Iterator[str]) -> Iterator[str]:
    size = 0
    for line in islice(lines, _SAMPLE_ROWS):
        yield line
        if (size := size + len(line)) > _SAMPLE_LENGTH:
            return


def _table(name: str, rows: Iterator[Row], wanted: set[str], sheet: str | None = None) -> Table | None:
    sample = list(islice((row for row in rows if _filled(row)), _SAMPLE_ROWS))
    if not sample:
        return None
    place = _header_place(sample, wanted)
    if len(sample[place].cells) > _MAX_COLUMNS:
        raise TableError(f"{name}: the table is over the limit of {_MAX_COLUMNS:,} columns")
    return Table(name, sample[place], chain(sample[place + 1 :], rows), sheet)


def _matches(cells: list[str], wanted: set[str]) -> int:
    return len(wanted.intersection(column_key(cell[:200]) for cell in cells[:_MAX_COLUMNS]))


def _filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row.cells)


def _header_place(sample: list[Row], wanted: set[str]) -> int:
    """The row with most of the expected names or, failing that, the first that is as full as most rows are."""
    matches = [_matches(row.cells, wanted) for row in sample]
    usual = Counter(map(_filled, reversed(sample))).most_common(1)[0][0]
    # A table saved with its row numbers has no name over them.
    full = [_filled(row) + (not row.cells[0].strip()) >= usual for row in sample]
    return max(range(len(sample)), key=lambda place: (matches[place], full[place], -place))


def _separator(sample: list[str], wanted: set[str]) -> str:
    def fit(separator: str) -> tuple[int, bool, float]:
        rows = [row for row in _split(sample, separator) if _filled(row)]
        if not rows:
            return 0, False, 0
        header, *body = rows[_header_place(rows, wanted) :]
        same_width = sum(len(row.cells) == len(header.cells) for row in body)
        return _matches(header.cells, wanted), _filled(header) > 1, (same_width + 1) / (len(body) + 1)

    return max(_SEPARATORS, key=fit)


def _lines(stream: Any, name: str, encoding: str) -> Iterator[str]:
    text = io.TextIOWrapper(stream, encoding, newline="")
    try:
        while line := text.readline(_MAX_LINE_LENGTH):
            if len(line) == _MAX_LINE_LENGTH:
                raise TableError(f"{name}: a line is over the limit of {_MAX_LINE_LENGTH // 2**20} million characters")
            yield line
    except UnicodeError:
        raise TableError(not_text(name, encoding)) from None
    except READ_ERRORS as error:
        raise TableError(f"{name}: {error}") from None


def not_text(name: str, encoding: str) -> str:
    shown = "UTF-8" if encoding == DEFAULT_ENCODING else encoding
    return f"{name}: the file is not {shown} text; save it as UTF-8, or give --encoding, such as cp1252 or utf-16"


def _split(lines: Iterable[str], separator: str) -> Iterator[Row]:
    """A quote that does not close properly is text, and so never swallows the rows that follow it."""
    source = iter(lines)
    taken: list[str] = []
    returned: deque[str] = deque()

    def feed() -> Iterator[str]:
        while len(taken) < _MAX_LINES_IN_ROW and (line := returned.popleft() if returned else next(source, "")):
            taken.append(line)
            yield line

    number = 1
    while True:
        try:
            for cells in csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True):
                yield Row(number, cells)
                number += len(taken)
                taken.clear()
            return
        except csv.Error:
            # Trying each line of a long run again as the start of a row would take quadratic time.
            alone = len(taken) - 1 if len(taken) > _MAX_LINES_RETRIED else 1
            for line in taken[:alone]:
                yield Row(number, _split_alone(line, separator))
                number += 1
            returned.extendleft(reversed(taken[alone:]))
            taken.clear()


def _split_alone(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return [_unquoted(cell) for cell in line.split(separator)]


def _unquoted(cell: str) -> str:
    cell = cell.strip()
    return cell[1:-1] if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell
