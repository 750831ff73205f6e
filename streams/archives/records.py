"""Records with named fields, from JSON, Parquet or a notebook, read as events or as the rows of a table."""

from collections import deque
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from ...schemas.codec import InvalidEvent, decode_event, encode, rejection
from ...schemas.spellings import TYPES
from ...schemas.values import plain_fields
from ..tables import Row, Table, column_key
from .cells import FIELD_TYPES, field_value
from .channels import PRIVACY_NAMES
from .chat_table import entries_in
from .source import Entry, Source
from .spill import spilled

Numbered = Iterable[tuple[int, Any]]
_MAX_FIELDS = 1_000
_LEAST_EVENT = {"game", "player", "text", "ts", "to"}
_PRIVATE_MARKS = set(map(column_key, PRIVACY_NAMES))
_INNER_NAMES = ("name", "username", "id", "text", "body", "type")


def typed_entries(
    source: Source, records: Numbered, names: Collection[str], types: Collection[object]
) -> Iterator[Entry]:
    """For records that may hold NumPy's and pandas' values. `types` are those in the field `type`."""
    marks = {name for name in names if column_key(name) in _PRIVATE_MARKS} - {"type", "channel"}
    spelled_as_events = ("type" in names or "seq" in names or set(names) <= _LEAST_EVENT) and not marks
    complete = "game" in names and (("player" in names and "text" in names) or bool(set(types) - {"message"}))
    plain = ((line, plain_fields(record)) for line, record in records)
    if spelled_as_events and complete and all(kind in TYPES for kind in types):
        return event_entries(source, plain, from_cells=True)
    return table_entries(source, plain)


def event_entries(source: Source, records: Numbered, from_cells: bool = False) -> Iterator[Entry]:
    """With `from_cells`, a list, a map or a number may be given as its text."""
    source.own_ids = True
    for line, record in records:
        raw = b""
        try:
            if from_cells:
                record = _from_cells(record)
            yield line, decode_event(raw := encode(record))
        except (InvalidEvent, UnicodeEncodeError, RecursionError, TypeError, OverflowError) as error:
            source.reject(line, str(rejection(raw, error)), record)


def _from_cells(record: dict[str, Any]) -> dict[str, Any]:
    fields = {"player": None} | record
    for name, value in record.items():
        if type(value) is str and name != "text":
            fields[name] = field_value(name, value) if value else None
    # A reader of tables makes a number of a line such as "7".
    if type(fields.get("text")) in (int, float):
        fields["text"] = str(fields["text"])
    return {name: value for name, value in fields.items() if value is not None or name == "player"}


def table_entries(source: Source, records: Numbered) -> Iterator[Entry]:
    """All the records are looked at first, since a field such as `channel` may appear only in the last."""
    columns: list[str] = []
    places: dict[str, int] = {}
    by_key: dict[str, int] = {}

    def place_of(name: str) -> int:
        if len(places) >= _MAX_FIELDS:
            raise source.error(f"the records are over the limit of {_MAX_FIELDS:,} different fields")
        if (place := places.setdefault(name, by_key.setdefault(column_key(name), len(columns)))) == len(columns):
            columns.append(name)
        return place

    def rows() -> Iterator[tuple[int, list[str]]]:
        names: list[str] = []
        for line, record in records:
            if not isinstance(record, dict):
                source.reject(line, "the record is not a JSON object", record)
                continue
            values = list(record.values())
            if dict in map(type, values):
                values = list((record := _flattened(record)).values())
            cells = [value if type(value) is str else _as_cell(value) for value in values]
            if list(record) != names:
                scattered = {
                    places[name] if name in places else place_of(name): cell
                    for name, cell in zip(record, cells, strict=True)
                    if cell or name not in places
                }
                cells = [scattered.get(place, "") for place in range(len(columns))]
                names = columns
            yield line, cells

    held = spilled(rows())
    table = Table(source.name, Row(0, columns), map(Row._make, held))
    # With no columns there are no rows, but there may be a fault to raise.
    yield from entries_in(source, table, source.game) if columns else ()
    deque(held, 0)


def _flattened(record: dict[str, Any]) -> dict[str, Any]:
    """`author.name` becomes a field, and so does each of ConvoKit's `meta`."""
    flat = {name: value for name, value in record.items() if type(value) is not dict or name in FIELD_TYPES}
    for name, inner in record.items():
        if name == "meta" and type(inner) is dict:
            flat |= {key: it for key, it in inner.items() if key not in record and type(it) not in (dict, list)}
        elif type(inner) is dict and name not in ("names", "teams", "roles"):
            flat |= {f"{name}.{key}": inner[key] for key in _INNER_NAMES if key in inner}
            if name in ("player", "channel", "to", "game"):
                flat[name] = inner.get("name") or inner.get("id") or "?"
    return flat


def _as_cell(value: object) -> str:
    if type(value) in (int, float, bool):
        return str(value)
    try:
        return "" if value is None or value == [] else encode(value).decode()
    except (UnicodeEncodeError, RecursionError, TypeError, OverflowError):
        return "?"
