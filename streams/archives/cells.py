"""Gives a table's cell the type of the event's field that has its column's name."""

import ast
from collections.abc import Iterator
from typing import Any, get_args

import msgspec
from msgspec import inspect

from ...schemas.codec import InvalidEvent
from ...schemas.events import Event
from .people import typed_id

_MAX_LITERAL = 64 * 1024
_BOOLEANS = {"true": True, "yes": True, "1": True, "x": True, "false": False, "no": False, "0": False}


def options_of(kind: inspect.Type) -> Iterator[inspect.Type]:
    """The types that a value may have, apart from null."""
    if isinstance(kind, inspect.Metadata):
        yield from options_of(kind.type)
    elif isinstance(kind, inspect.UnionType):
        for option in kind.types:
            yield from options_of(option)
    elif not isinstance(kind, inspect.NoneType):
        yield kind


def fields_of(*structs: type) -> Iterator[inspect.Field]:
    for struct in inspect.multi_type_info(structs):
        yield from struct.fields if isinstance(struct, inspect.StructType) else ()


FIELD_TYPES = {field.name: type(next(options_of(field.type))) for field in fields_of(*get_args(Event))}


def field_value(name: str, cell: str) -> Any:
    """A list or a map is JSON, or Python as pandas saves it. A list may also be plain words with commas."""
    kind = FIELD_TYPES.get(name)
    if kind is inspect.BoolType:
        return _BOOLEANS.get(typed_id(cell.lower()), cell)
    if kind is inspect.IntType:
        digits = typed_id(cell)
        return int(digits) if digits.removeprefix("-").isdecimal() and len(digits) < 20 else cell
    if kind is inspect.ListType and not cell.startswith("["):
        return [item.strip() for item in cell.split(",") if item.strip()]
    if kind not in (inspect.ListType, inspect.DictType):
        return cell
    try:
        return msgspec.json.decode(cell)
    except (msgspec.DecodeError, RecursionError, UnicodeError):
        pass
    try:
        return msgspec.to_builtins(ast.literal_eval(cell[:_MAX_LITERAL]), str_keys=True)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        raise InvalidEvent(f"`{name}` must be written as JSON") from None
