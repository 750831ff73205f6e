"""JSON or JSON Lines of flat records, such as a forum's posts, read as a table."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec

from ..tables import column_key
from .chat_table import speaker_and_text
from .event_lines import batches, has_events
from .json_walk import JsonWalk
from .records import table_entries
from .source import Entry, Source

EXPECTED = "JSON records with a field of speakers (player, speaker, user, author) and one of text (text, content)"
_KEY = re.compile(r'"([^"\\\n]{1,60})"\s*:')
_ONE_LINE = re.compile(r"\s*\{[^\r\n]*\}[ \t]*[\r\n]\s*\{")
_WRAPPERS = ("messages", "posts", "data", "records", "rows", "items", "utterances", "comments", "chat", "log", "lines")
_INHERITED = ("game", "gameid", "channel")


def recognises(source: Source) -> bool:
    if not re.match(r'\s*(\[\s*)?\{\s*"', source.head) or has_events(source.head, source.options):
        return False
    keys = set(map(column_key, _KEY.findall(source.head)))
    return any(keys.intersection(map(column_key, names)) for names in speaker_and_text(source.options))


def read(source: Source) -> Iterator[Entry]:
    return table_entries(source, _lines(source) if _ONE_LINE.match(source.head) else _documents(source))


def _lines(source: Source) -> Iterator[tuple[int, Any]]:
    """A bad line costs only itself."""
    for batch in batches(source):
        for line, raw in zip(batch.lines, batch.events, strict=True):
            try:
                yield line, msgspec.json.decode(raw)
            except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
                source.tally.reject(source.name, line, f"the line is not JSON: {error}", raw)


def _documents(source: Source) -> Iterator[tuple[int, Any]]:
    walk = JsonWalk(source)
    while opening := walk.peek():
        if opening == "[":
            yield from walk.records(dict)
            continue
        line, record, is_wrapper = walk.line, {}, False
        for key in walk.members():
            if key.lower() in _WRAPPERS and walk.peek() == "[":
                is_wrapper = True
                shared = {name: value for name, value in record.items() if column_key(name) in _INHERITED}
                yield from ((line, shared | inner) for line, inner in walk.records(dict))
            else:
                record[key] = walk.value()
        if not is_wrapper:
            yield line, record
