"""Recognises each file's format, and turns files into batches of events."""

import io
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, cast

from ..files import READ_ERRORS, open_packed, unpacked
from ..tables import TableError
from ..tables.reading import not_text
from . import event_lines
from .finding import archives_in, find_archives
from .options import FORMAT_ALIASES, FORMATS, ReadOptions
from .other_files import looks_like
from .parts import oldest_parts_first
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
    """A module is a reader, or has one for each of several formats."""
    module = import_module(f".{FORMATS[format_name]}", __package__)
    return cast(Reader, module.READERS[format_name] if hasattr(module, "READERS") else module)


def format_of(source: Source) -> str | None:
    if source.is_utf8 and b"\0" in source.first_bytes()[:4] and not source.is_workbook:
        raise ArchiveError(not_text(source.name, source.options.encoding))
    return next((name for name in FORMATS if reader_for(name).recognises(source)), None)


class Archives:
    """Reads files one after another. A file that cannot be read goes into the tally, and stops no other.

    A folder's `outputs` are passed over. `in_memory` reads chat that is in no file.
    Raises `ArchiveError` if a table of teams or acts cannot be used.
    """

    def __init__(
        self,
        paths: Sequence[Path],
        options: ReadOptions,
        tally: Tally,
        outputs: Collection[Path] = (),
        in_memory: Callable[[Source], Iterator[Entry]] | None = None,
    ) -> None:
        tables = filter(None, (options.teams, options.acts, *options.catalogues))
        self.files = find_archives(paths, tally, [*tables, *outputs])
        self._in_memory = in_memory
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
        yield from self.read_memory()
        self.finish()

    def read(self, file: Path) -> Iterator[Batch]:
        return self._read(file, file, found=file.resolve() not in self._named)

    def read_memory(self) -> Iterator[Batch]:
        """Its faults are raised."""
        source = Source(Path("chat"), io.BytesIO(), self.options, self.tally, self._carried)
        for batch in self._games.complete(source, self._in_memory(source)) if self._in_memory else ():
            self.tally.events += len(batch.events)
            yield batch

    def _read(self, file: Path, shown: Path, found: bool) -> Iterator[Batch]:
        start, name, in_zip = self.bytes_read, str(shown), file != shown
        try:
            with open_packed(file) as packed:
                source = Source(file, unpacked(packed), self.options, self.tally, self._carried, shown)
                source.found = found
                if source.is_zip and not in_zip:
                    yield from self._read_zip(source)
                    return
                for batch in self._convert(source):
                    self.tally.events += len(batch.events)
                    self.bytes_read = start + packed.tell() if packed.seekable() and not in_zip else start
                    yield batch
        except (ArchiveError, TableError) as error:
            self.tally.fail(name, str(error))
        except UnicodeError:
            self.tally.fail(name, not_text(name, self.options.encoding))
        except READ_ERRORS as error:
            self.tally.fail(name, f"{name}: {getattr(error, 'strerror', None) or error}")

    def _read_zip(self, source: Source) -> Iterator[Batch]:
        """A zip is a folder, except that naming a zip of one chat is naming that chat."""
        from .zips import unzipped

        with unzipped(source) as folder:
            files = oldest_parts_first(archives_in(folder, Path(source.name), self.tally))
            if not files:
                raise source.error("the zip holds no chat archive")
            found = source.found or len(files) > 1 or files[0].parent != folder
            for file in files:
                yield from self._read(file, source.name / file.relative_to(folder), found)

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
            yield from self._games.complete(source, reader.read(source))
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
        if kind := looks_like(source):
            raise source.error(f"this is no chat archive that can be read: it looks like {kind}")
        expected = "".join(f"\n  {name}: {reader_for(name).EXPECTED}" for name in FORMATS if name != "xlsx")
        raise source.error(f"the format was not recognised; give --format, or see what each expects:{expected}")
