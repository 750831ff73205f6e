"""Reads the sheets of a workbook."""

import io
import re
import zipfile
from collections.abc import Iterator
from datetime import date, time
from functools import lru_cache

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

from ..files import READ_ERRORS
from .table import Row, TableError

# A workbook is read whole, and a sheet as a full grid, so a small file could otherwise take any amount of memory.
_MAX_UNPACKED_BYTES = 512 * 1024 * 1024
_MAX_GRID_CELLS = 10_000_000
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c\s[^<>]{0,200}?\br="([A-Z]{1,7})(\d{1,12})"[^<>]{0,200}(?<!/)>')


def sheets_in(stream: io.BufferedIOBase, name: str) -> Iterator[tuple[str, Iterator[Row]]]:
    try:
        file = io.BytesIO(stream.read())
        if zipfile.is_zipfile(file):
            _refuse_huge(zipfile.ZipFile(file), name)
        file.seek(0)
        workbook = CalamineWorkbook.from_filelike(file)
        for sheet in workbook.sheets_metadata:
            if sheet.typ == SheetTypeEnum.WorkSheet:
                values = workbook.get_sheet_by_name(sheet.name, load_merged_cells=False).to_python(
                    skip_empty_area=False
                )
                yield sheet.name, (Row(line, list(map(_as_text, row))) for line, row in enumerate(values, 1))
    except TableError:
        raise
    except (CalamineError, zipfile.BadZipFile, RuntimeError, ValueError, *READ_ERRORS) as error:
        raise TableError(f"{name}: the file is not a readable workbook: {error}") from None


def _refuse_huge(archive: zipfile.ZipFile, name: str) -> None:
    if sum(part.file_size for part in archive.infolist()) > _MAX_UNPACKED_BYTES:
        raise TableError(f"{name}: the workbook unpacks to over {_MAX_UNPACKED_BYTES // 2**20} MiB; save it as CSV")
    for part in archive.namelist():
        rows = columns = 0
        for cell in _FILLED_CELL.finditer(archive.read(part) if "worksheets/" in part else b""):
            rows, columns = max(rows, int(cell[2])), max(columns, _column_number(cell[1]))
            if rows * columns > _MAX_GRID_CELLS:
                where = (cell[1] + cell[2]).decode()
                advice = "delete any stray cell, or save the sheet as CSV"
                raise TableError(f"{name}: cell {where} takes a sheet past {_MAX_GRID_CELLS:,} cells; {advice}")


@lru_cache(1024)
def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number


def _as_text(value: object) -> str:
    """A cell as CSV would hold it. A workbook keeps every number as a float, ids included."""
    if type(value) is str:
        return value
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return value.isoformat() if isinstance(value, date | time) else str(value)
