"""Recognises each file's format, and turns files into batches of events."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, cast

from ..files import READ_ERRORS, open_packed, unpacked
from ..tables import TableError
from ..tables.reading import not_text
from . import event_lines
from .finding import find_archives
from .options import FORMAT_ALIASES, FORMATS, ReadOptions
from .source import ArchiveError, Batch, Entry, Source
from .tally import Tally

if TYPE_CHECKING:
    from .games import Games


class Reader(Protocol):
    """What the module for each format provides."""

    EXPECTED: str

    def recognises(self, source: Source) -> bool:
        """Judges by the file's name and head alone."""
        ...

    def read(self, source: Source) -> Iterator[Entry]:
        """Yields the events in order, and tells `source` of each line that it skips or rejects."""
        ...


def reader_for(format_name: str) -> Reader:
    return cast(Reader, import_module(f".{FORMATS[format_name]}", __package__))


def format_of(source: Source) -> str | None:
    if source.is_utf8 and b"\0" in source.first_bytes()[:4] and not source.is_workbook:
        raise ArchiveError(not_text(source.name, source.options.encoding))
    return next((name for name in FORMATS if reader_for(name).recognises(source)), None)


class Archives:
    """Reads files one after another. A file that cannot be read goes into the tally, and stops no other.

    A folder's `outputs` are passed over. Raises `ArchiveError` if a table of teams or acts cannot be used.
    """

    def __init__(
        self, paths: Sequence[Path], options: ReadOptions, tally: Tally, outputs: Collection[Path] = ()
    ) -> None:
        tables = filter(None, (options.teams, options.acts, *options.catalogues))
        self.files = find_archives(paths, tally, [*tables, *outputs])
        self._named = set(map(Path.resolve, paths))
        self.options = options
        self.tally = tally
        self.bytes_read = 0
        """Of the files as they are stored, for a progress bar."""
        self._carried: dict[str, Any] = {}
        if options.describes_games:
            _ = self._games

    @cached_property
    def _games(self) -> "Games":
        from .games import Games

        return Games(self.options, self.tally)

    def batches(self) -> Iterator[Batch]:
        for file in self.files:
            yield from self.read(file)
        self.finish()

    def read(self, file: Path) -> Iterator[Batch]:
        start = self.bytes_read
        try:
            with open_packed(file) as packed:
                source = Source(file, unpacked(packed), self.options, self.tally, self._carried)
                source.found = file.resolve() not in self._named
                for batch in self._convert(source):
                    self.tally.events += len(batch.events)
                    self.bytes_read = start + packed.tell() if packed.seekable() else start
                    yield batch
        except (ArchiveError, TableError) as error:
            self.tally.fail(str(file), str(error))
        except UnicodeError:
            self.tally.fail(str(file), not_text(str(file), self.options.encoding))
        except READ_ERRORS as error:
            self.tally.fail(str(file), f"{file}: {getattr(error, 'strerror', None) or error}")

    def finish(self) -> None:
        """Reports the rows of the teams and acts tables that matched nothing."""
        if self.options.describes_games:
            self._games.report_unmatched()

    def _convert(self, source: Source) -> Iterator[Batch]:
        name = self._format_of(source)
        reader = reader_for(name)
        before = self.tally.events
        if reader is event_lines and not self.options.describes_games:
            yield from event_lines.batches(source)
        else:
            yield from self._games.complete(source, reader.read(source), own_ids=name in ("jsonl", "json"))
        if self.tally.events > before:
            self.tally.formats[name] += 1
        elif not source.passed_over:
            raise source.error(f"no chat was found when reading it as {name}; expected {reader.EXPECTED}")

    def _format_of(self, source: Source) -> str:
        if not source.first_bytes().strip():
            raise source.error("the file is empty; expected events or chat")
        if self.options.format:
            return FORMAT_ALIASES.get(self.options.format, self.options.format)
        if name := format_of(source):
            return name
        expected = "".join(f"\n  {name}: {reader_for(name).EXPECTED}" for name in FORMATS if name != "xlsx")
        raise source.error(f"the format was not recognised; give --format, or see what each expects:{expected}")
