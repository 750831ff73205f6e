"""One archive that is being read, as every reader sees it."""

import codecs
import io
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, cast

from ...schemas.codec import encode
from ...schemas.events import MAX_EVENT_BYTES, Event, Kind
from ..files import READ_ERRORS, STANDARD_STREAM, open_input, suffix_of
from ..tables.reading import WORKBOOK_SUFFIXES
from .options import ReadOptions
from .tally import Tally

HEAD_BYTES = 64 * 1024
_TRICKLE_BYTES = 2048
_WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_WORKBOOK_ENTRIES = (b"[Content_Types].xml", b"_rels/", b"docProps/", b"xl/", b"mimetype")
TOO_LONG = f"the line is over the limit of {MAX_EVENT_BYTES // 1024} KiB"

Entry = tuple[int, Event]
"""An event, after the number of the line that it came from."""


class ArchiveError(ValueError):
    """An archive that cannot be read. The message names the file, and says what was expected."""


class Batch(NamedTuple):
    """Events as JSON, with the line that each came from. `converted` is false if they are the file's own bytes."""

    file: str
    lines: Sequence[int]
    events: list[bytes]
    converted: bool


class Source:
    """`game` is the id for a file that is one game. `carried` is for a reader to hand state on to the next file.

    `shown` is what messages call a file that was taken out of a zip.
    """

    def __init__(
        self,
        path: Path,
        stream: io.BufferedIOBase,
        options: ReadOptions,
        tally: Tally,
        carried: dict[str, Any],
        shown: Path | None = None,
    ) -> None:
        self.path = path
        self.name = "stdin" if path == STANDARD_STREAM else str(shown or path).encode(errors="replace").decode()
        self.suffix = suffix_of(path)
        self.game = Path(Path(self.name).name.removesuffix(".gz")).stem[:200]
        self.options = options
        self.tally = tally
        self.carried = carried
        self.kind: Kind = "werewolf"
        """Of the games that do not say. A reader sets it before its first event."""
        self.resumed: set[str] = set()
        """The games that a reader found to go on from the file before."""
        self.own_ids = False
        """Whether these are a publisher's events, whose `game` and `seq` stay as they are."""
        self.newest_first = False
        self.has_votes = False
        """Whether the format has votes of its own, so that none is looked for in the text."""
        self.found = False
        """Whether the file was found in a folder, and not named by the user."""
        self.passed_over = False
        """Whether a reader left a private conversation out."""
        self._rewound: _Rewound | None = None
        self.piped = not path.is_file()
        self._stream = stream
        self._head = b""

    def first_bytes(self) -> bytes:
        """At least one line, without waiting for more, since a pipe may be live."""
        while b"\n" not in self._head.lstrip() and self._read_ahead():
            pass
        return self._head

    @cached_property
    def head(self) -> str:
        """The start of the file, by which to recognise it."""
        while self._read_ahead():
            pass
        return self._head.decode(self.options.encoding, errors="replace")

    @cached_property
    def head_lines(self) -> list[str]:
        """The first lines that are not blank, with their ends."""
        return [line for line in io.StringIO(self.head, newline=None) if line.strip()][:200]

    def lines_at_hand(self) -> list[str]:
        """The lines that have been read ahead, without waiting for more."""
        return self._head.decode(self.options.encoding, errors="replace").splitlines()

    def lines_again(self) -> Iterator[str]:
        """The whole file once more, for a look ahead. Of a pipe, only what is at hand."""
        if self.piped:
            yield from self.lines_at_hand()
            return
        with suppress(*READ_ERRORS), open_input(self.path) as stream:
            text = io.TextIOWrapper(cast(BinaryIO, stream), self.options.encoding, "replace")
            yield from iter(lambda: text.readline(MAX_EVENT_BYTES), "")

    def _read_ahead(self) -> bool:
        more = self._stream.read1(HEAD_BYTES) if len(self._head) < HEAD_BYTES else b""
        self._head += more
        return bool(more)

    def binary(self) -> io.BufferedReader:
        """The whole file, from its start. It can be read once."""
        self._rewound = _Rewound(self._head, self._stream)
        return io.BufferedReader(self._rewound, HEAD_BYTES)

    @property
    def trickling(self) -> bool:
        """Whether a pipe is giving a little at a time, so that events should not wait for a full batch."""
        return self.piped and self._rewound is not None and self._rewound.last_read < _TRICKLE_BYTES

    @property
    def is_workbook(self) -> bool:
        return self.first_bytes().startswith(_WORKBOOK_MAGIC) and not self.is_zip

    @property
    def is_zip(self) -> bool:
        """A workbook is a zip too, and is known by its name or its first entry."""
        head = self.first_bytes()
        packed = head.startswith((b"PK\x03\x04", b"PK\x05\x06"))
        return packed and self.suffix not in WORKBOOK_SUFFIXES and not head.startswith(_WORKBOOK_ENTRIES, 30)

    def text(self, errors: str = "strict") -> io.TextIOWrapper:
        return io.TextIOWrapper(self.binary(), self.options.encoding, errors)

    def lines(self, errors: str = "strict") -> Iterator[tuple[int, str]]:
        """The lines that are not blank, numbered, without spaces at their ends."""
        readline = self.text(errors).readline
        number = 0
        while line := readline(MAX_EVENT_BYTES):
            number += 1
            if len(line) == MAX_EVENT_BYTES and line[-1] != "\n":
                self.reject(number, TOO_LONG, line)
                while line and line[-1] != "\n":
                    line = readline(MAX_EVENT_BYTES)
            elif line := line.rstrip():
                yield number, line

    @property
    def is_utf8(self) -> bool:
        return codecs.lookup(self.options.encoding).name.startswith("utf-8")

    def skip(self, line: int, reason: str) -> None:
        self.tally.skip(self.name, line, reason)

    def reject(self, line: int, reason: str, content: object = "") -> None:
        raw = content.encode(errors="replace") if isinstance(content, str) else _as_json(content)
        self.tally.reject(self.name, line, reason, raw)

    def note(self, line: int | None, remark: str) -> None:
        self.tally.note(self.name, line, remark)

    def error(self, problem: str, line: int | None = None) -> ArchiveError:
        return ArchiveError(f"{self.name}:{line}: {problem}" if line else f"{self.name}: {problem}")


def _as_json(content: object) -> bytes:
    try:
        return encode(content)
    except (UnicodeEncodeError, RecursionError, TypeError, OverflowError):
        return b""


class _Rewound(io.RawIOBase):
    """A stream with the bytes that were read ahead put back."""

    def __init__(self, head: bytes, rest: io.BufferedIOBase) -> None:
        self._head = io.BytesIO(head)
        self._rest = rest
        self.last_read = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        # Unlike `readinto1`, `read1` never waits for more when some bytes are ready.
        data = self._head.read(len(buffer)) or self._rest.read1(len(buffer))
        buffer[: len(data)] = data
        self.last_read = len(data)
        return len(data)
