"""JSON Lines of events. The lines are passed on as they are, since the analyzer decodes each anyway."""

import codecs
import re
from collections.abc import Iterator, Sequence

from ...schemas.codec import InvalidEvent, decode_event, rejection
from ...schemas.events import MAX_EVENT_BYTES
from ...schemas.spellings import TYPES
from .options import ReadOptions
from .source import TOO_LONG, Batch, Entry, Source

EXPECTED = 'one JSON event a line, such as {"game": "g1", "player": "ana", "text": "hi"}'
_SUFFIXES = (".jsonl", ".ndjson")
_CHUNK_BYTES = 128 * 1024
_RECORD = re.compile(r'[,{]\s*+"(?!game"|type"|seq"|ts"|channel")\w{1,40}"\s*+:')
_OTHER_TYPE = re.compile(rf'"type"\s*:\s*"(?:{"|".join(set(TYPES) - {"message"})})"')
_EVENT_LINE = re.compile(r'\{(?=.*?"game"\s*:).*\}\s*$')


def recognises(source: Source) -> bool:
    first_line = source.first_bytes().decode(source.options.encoding, errors="replace").lstrip().partition("\n")[0]
    if _EVENT_LINE.match(first_line) and has_events(first_line, source.options):
        return True
    opens_document = first_line.rstrip() in ("[", "{") or first_line.startswith(("[{", "[ {"))
    if opens_document or (_RECORD.search(source.head) and not has_events(source.head, source.options)):
        return False
    return source.suffix in _SUFFIXES or any(map(_EVENT_LINE.match, source.head_lines))


def has_events(json: str, options: ReadOptions) -> bool:
    """Whether this text has an event's own fields. Records that merely have a `game` are a table."""
    has_line = '"player"' in json and '"text"' in json
    return '"game"' in json and not options.names_columns and (has_line or bool(_OTHER_TYPE.search(json)))


def batches(source: Source) -> Iterator[Batch]:
    """A batch is whatever has arrived, so that a live pipe is answered line by line."""
    first = 1
    for lines in _whole_lines(source):
        numbers: Sequence[int] = range(first, first + len(lines))
        first += len(lines)
        if not all(lines) or any(map(bytes.isspace, lines)) or len(lines[0]) > MAX_EVENT_BYTES:
            kept = [(number, line) for number, line in zip(numbers, lines, strict=True) if _keep(source, number, line)]
            numbers, lines = [number for number, _ in kept], [line for _, line in kept]
        if lines:
            yield Batch(source.name, numbers, lines, converted=False)


def read(source: Source) -> Iterator[Entry]:
    source.own_ids = True
    for batch in batches(source):
        for line, raw in zip(batch.lines, batch.events, strict=True):
            try:
                yield line, decode_event(raw)
            except InvalidEvent as error:
                source.tally.reject(source.name, line, str(rejection(raw, error)), raw)


def _keep(source: Source, number: int, line: bytes) -> bool:
    if len(line) > MAX_EVENT_BYTES:
        source.tally.reject(source.name, number, TOO_LONG, line)
        return False
    return bool(line.strip())


def _whole_lines(source: Source) -> Iterator[list[bytes]]:
    """Only the first line of each list can be over the limit. It is cut short, and never held whole."""
    unfinished = b""
    after_return = False
    for chunk in _chunks(source):
        if after_return:
            chunk = chunk.removeprefix(b"\n")
        after_return = chunk.endswith(b"\r")
        lines = chunk.splitlines()
        if not lines:
            continue
        lines[0] = unfinished + lines[0]
        unfinished = b"" if chunk.endswith((b"\n", b"\r")) else lines.pop()[: MAX_EVENT_BYTES + 1]
        if lines:
            yield lines
    if unfinished:
        yield [unfinished]


def _chunks(source: Source) -> Iterator[bytes]:
    if not source.is_utf8:
        text = source.text()
        while chunk := text.read(_CHUNK_BYTES // 4):
            yield chunk.encode()
        return
    stream = source.binary()
    if stream.peek().startswith(codecs.BOM_UTF8):
        stream.read(len(codecs.BOM_UTF8))
    while chunk := stream.read1(_CHUNK_BYTES):
        yield chunk
