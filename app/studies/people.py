"""Reads a one-shot study: one table, or a folder of tables that share an id column."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np

from ...models.studies.oneshot.published import GAMES
from ...models.studies.oneshot.study import Attributes, Study
from ...streams.files import DEFAULT_ENCODING, suffix_of
from ...streams.tables import TableError, column_key
from ...streams.tables.reading import WORKBOOK_SUFFIXES
from .sheet import Sheet, categories, value_key

_TABLE_SUFFIXES = (".csv", ".tsv", *WORKBOOK_SUFFIXES)
_RATED_FILE = ("trait", "attribute")
_KNOWN_FEATURES = {"liwc": "LIWC", "bluemix": "IBM", "ibm": "IBM", "tfidf": "tf-idf"}


def read_study(
    path: Path,
    games: Sequence[str] = (),
    text: str | None = None,
    attributes: Sequence[str] = (),
    id_column: str | None = None,
    encoding: str = DEFAULT_ENCODING,
) -> Study:
    """`games`, `text` and `attributes` name columns of the people's table; `attributes` may hold wildcards."""
    wanted = [*(games or GAMES), text or "text"]
    sheets = [Sheet(file, [*wanted, *filter(None, [id_column])], encoding, keep_totals=False) for file in _tables(path)]
    people = max(sheets, key=lambda sheet: sum(sheet.find(name) is not None for name in wanted))
    games = games or [game for game in GAMES if people.find(game) is not None]
    if not games:
        try:
            people.index(*GAMES)
        except TableError as error:
            raise TableError(f"{error}; name the column of choices with --game") from None
    choices = {people.columns[people.index(game)]: categories(people.column(game)) for game in games}
    texts = people.column(text or "text") if text or people.find("text") is not None else None

    tables = {sheet.path: _joined(sheet, people, id_column) for sheet in sheets if sheet is not people}
    if attributes:
        rated = _numeric(people, _matching(people, attributes), range(len(people.rows)))
    else:
        rated = next((tables.pop(file) for file in list(tables) if _holds_ratings(file)), None)
    if rated is None and texts is None:
        found = ", ".join(map(repr, people.columns[:60]))
        raise TableError(f"{people.path}: name the texts with --text, or the ratings with --attribute; found {found}")
    others: dict[str, np.ndarray] = {}
    for file, table in tables.items():
        others[file.name if _feature_name(file) in others else _feature_name(file)] = table.values
    return Study(choices, texts, rated, others)


def attribute_name(column: str) -> str:
    """Ratings are averages over raters, which a column's name often says."""
    return column.removesuffix("_mean") or column


def _tables(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    # Hidden files and Excel's lock files are not tables, whatever their suffix.
    files = [file for file in path.iterdir() if suffix_of(file) in _TABLE_SUFFIXES and file.name[0] not in ".~"]
    if not files:
        raise TableError(f"{path}: the folder holds no CSV, TSV or Excel file")
    return sorted(files, key=lambda file: file.name.lower())


def _holds_ratings(file: Path) -> bool:
    return any(word in file.name.lower() for word in _RATED_FILE)


def _feature_name(file: Path) -> str:
    known = (name for word, name in _KNOWN_FEATURES.items() if word in column_key(file.name))
    return next(known, file.name.partition(".")[0])


def _matching(sheet: Sheet, patterns: Sequence[str]) -> list[int]:
    places: list[int] = []
    for pattern in patterns:
        matched = [place for place, name in enumerate(sheet.columns) if fnmatchcase(name.lower(), pattern.lower())]
        if not matched and "," in pattern and sheet.find(pattern) is None:
            matched = _matching(sheet, [part.strip() for part in pattern.split(",")])
        places += matched or [sheet.index(pattern)]
    return sorted(set(places))


def _numeric(sheet: Sheet, places: Sequence[int], rows: Sequence[int]) -> Attributes:
    if not places:
        raise TableError(f"{sheet.path}: the table has no column but the id")
    return Attributes([attribute_name(sheet.columns[place]) for place in places], np.array(sheet.numbers(places, rows)))


def _joined(sheet: Sheet, people: Sheet, id_column: str | None) -> Attributes:
    """The sheet's numbers in the people's order. Without `id_column`, the id is the first column that both have."""
    shared = (name for name in sheet.columns if name and people.find(name) is not None)
    key = id_column or next(shared, None)
    if key is None:
        raise TableError(f"{sheet.path}: it shares no id column with {people.path.name}; move it out of the folder")
    row_of = _rows_by_id(sheet, key)
    rows = []
    for person, row in _rows_by_id(people, key).items():
        if person not in row_of:
            raise TableError(f"{sheet.path}: no row has {key} {person!r}, from {people.path.name}:{people.lines[row]}")
        rows.append(row_of[person])
    id_place = sheet.index(key)
    return _numeric(sheet, [place for place, name in enumerate(sheet.columns) if name and place != id_place], rows)


def _rows_by_id(sheet: Sheet, key: str) -> dict[str, int]:
    rows: dict[str, int] = {}
    for row, cell in enumerate(sheet.column(key)):
        if rows.setdefault(value_key(cell), row) != row:
            raise TableError(f"{sheet.path}:{sheet.lines[row]}: {key} {cell[:40]!r} is on an earlier row too")
    return rows
