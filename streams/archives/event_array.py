"""Events as a JSON array, or as objects that run over several lines."""

import re
from collections.abc import Iterator
from typing import Any

from .json_walk import JsonWalk
from .records import event_entries
from .source import Entry, Source

EXPECTED = "a JSON array of events"


def recognises(source: Source) -> bool:
    return bool(re.match(r'\s*(\[\s*)?\{\s*"', source.head)) and '"game"' in source.head


def read(source: Source) -> Iterator[Entry]:
    return event_entries(source, _values(JsonWalk(source)))


def _values(walk: JsonWalk) -> Iterator[tuple[int, Any]]:
    while opening := walk.peek():
        yield from walk.records(object) if opening == "[" else [(walk.line, walk.value())]
