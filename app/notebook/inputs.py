"""Reads what a notebook has at hand: a DataFrame, an Arrow table, records, or paths."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, get_args

import pyarrow as pa

from ...schemas.events import Kind
from ...schemas.values import plain_fields
from ...streams.archives.arrow_table import arrow_entries
from ...streams.archives.options import FORMAT_ALIASES, FORMATS, DateOrder, ReadOptions
from ...streams.archives.reading import Archives
from ...streams.archives.records import typed_entries
from ...streams.archives.source import ArchiveError, Entry, Source
from ...streams.archives.tally import LeftOut, Tally
from ...streams.tables import table_writer

_CHOICES = {"format": (*FORMATS, *FORMAT_ALIASES), "kind": get_args(Kind), "dates": get_args(DateOrder)}
_REJECTIONS_SHOWN = 10


class ArchiveWarning(UserWarning):
    """Says how something unclear was read, or what was left out."""


@contextmanager
def opened(data: Any, reading: Mapping[str, Any], strict: bool) -> Iterator[Archives]:
    """Afterwards, raises or warns about whatever was rejected, and warns with each note."""
    rejected: list[str] = []

    def keep(item: LeftOut) -> None:
        if item.rejected and len(rejected) < _REJECTIONS_SHOWN:
            rejected.append(item.reason if item.line is None else f"{item.file}:{item.line}: {item.reason}")

    tally = Tally(keep)
    paths = [data] if isinstance(data, str | os.PathLike) else data
    are_paths = isinstance(paths, list | tuple) and all(isinstance(path, str | os.PathLike) for path in paths)
    with TemporaryDirectory() as folder:
        options = _options(reading, Path(folder))
        if are_paths:
            yield Archives([Path(path).expanduser() for path in paths], options, tally)
        else:
            yield Archives([], options, tally, in_memory=_reader(data))
    report = "\n".join([f"{tally.rejected + tally.failed_files:,} lines or files were rejected:", *rejected])
    if rejected and (strict or not tally.events):
        raise ArchiveError(report + "\nTo go on without them, pass strict=False." * bool(tally.events))
    remarks = [*tally.notes, *(f"skipped a {reason}" for reason in tally.skipped if reason.startswith("private"))]
    for remark in [report] * bool(rejected) + remarks:
        warnings.warn(remark, ArchiveWarning, stacklevel=4)
    if not tally.events:
        raise ArchiveError("no chat was found")


def is_data_frame(data: object) -> bool:
    return any(kind.__name__ == "DataFrame" and kind.__module__.startswith("pandas") for kind in type(data).__mro__)


def _reader(data: Any) -> Callable[[Source], Iterator[Entry]]:
    if hasattr(data, "__arrow_c_stream__") and not is_data_frame(data):
        return lambda source: arrow_entries(source, pa.table(data))
    records = _records(data)
    names = {str(name) for record in records for name in record}
    types = {str(kind) for record in records if isinstance(kind := record.get("type"), str) and kind}
    return lambda source: typed_entries(source, enumerate(records, 1), names, types)


def _records(data: Any) -> list[Mapping[str, Any]]:
    if is_data_frame(data):
        # A named index, such as the time, is a column too.
        named = [name for name in data.index.names if name is not None and name not in data.columns]
        frame = data.reset_index(named) if named else data
        return frame.dropna(axis="columns", how="all").to_dict("records")
    if hasattr(data, "__arrow_c_stream__"):
        return pa.table(data).to_pylist()
    records = list(data) if isinstance(data, Iterable) else [data]
    if not all(isinstance(record, Mapping) for record in records):
        raise TypeError(f"expected a DataFrame, an Arrow table, a list of dicts or a path; got {type(data).__name__}")
    return records


def _options(reading: Mapping[str, Any], folder: Path) -> ReadOptions:
    known = {field.name: field.default for field in fields(ReadOptions)}
    given = {name: value for name, value in reading.items() if value is not None}
    for name, value in given.items():
        if name not in known:
            raise TypeError(f"there is no option {name!r}; those for reading are {', '.join(known)}")
        if name in _CHOICES and value not in _CHOICES[name]:
            raise ValueError(f"{name} takes {', '.join(_CHOICES[name])}; got {value!r}")
        if name in ("teams", "acts"):
            given[name] = (
                Path(value) if isinstance(value, str | os.PathLike) else _saved(value, folder / f"{name}.xlsx")
            )
        elif known[name] == ():
            items = [value] if isinstance(value, str | os.PathLike) else value
            given[name] = tuple(map(Path if name == "catalogues" else str, items))
        elif name == "wolves":
            given[name] = plain_fields({name: value}).get(name)
    return ReadOptions(**given)


def _saved(answers: Any, path: Path) -> Path:
    """A table of answers, or a mapping from player to team, as the file that the readers take."""
    if isinstance(answers, Mapping):
        answers = [{"player": player, "team": team} for player, team in answers.items()]
    records = list(map(plain_fields, _records(answers)))
    columns = list({name: None for record in records for name in record})
    with table_writer(path, columns) as write:
        for record in records:
            write(["" if record.get(name) is None else str(record[name]) for name in columns])
    return path
