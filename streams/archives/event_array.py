"""Events as a JSON array, or as objects that run over several lines."""

import re
from collections.abc import Iterator

from ...schemas.codec import InvalidEvent, decode_event, encode
from .json_walk import JsonWalk
from .source import Entry, Source

EXPECTED = "a JSON array of events"


def recognises(source: Source) -> bool:
    return bool(re.match(r'\s*(\[\s*)?\{\s*"', source.head))


def read(source: Source) -> Iterator[Entry]:
    walk = JsonWalk(source)
    while opening := walk.peek():
        for _ in walk.items() if opening == "[" else [None]:
            line, value = walk.line, walk.value()
            try:
                yield line, decode_event(encode(value))
            except (InvalidEvent, UnicodeEncodeError, RecursionError) as error:
                source.reject(line, str(error), value)
