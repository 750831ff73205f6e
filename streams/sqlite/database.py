"""SQLite files, and the one writer that the event loop shares."""

import asyncio
import logging
import sqlite3
import threading
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

DATABASE_FORMAT = 1

T = TypeVar("T")
log = logging.getLogger("tellstream")


class StorageError(Exception):
    """The data folder cannot be used. The message names the cause, and is fit to show."""


def connect(path: Path, schema: str | None = None) -> sqlite3.Connection:
    """Opens a database in autocommit mode. If it is new, `schema` creates its tables."""
    try:
        connection = sqlite3.connect(path, timeout=30, isolation_level=None, check_same_thread=False)
        (found,) = connection.execute("PRAGMA user_version").fetchone()
        if schema and not found and not connection.execute("SELECT 1 FROM sqlite_master").fetchone():
            connection.execute("PRAGMA journal_mode = WAL")
            connection.executescript(f"BEGIN; {schema}; PRAGMA user_version = {DATABASE_FORMAT}; COMMIT")
        elif found != DATABASE_FORMAT:
            raise StorageError(f"{path} has database format {found}; this release reads {DATABASE_FORMAT}")
        connection.executescript("PRAGMA synchronous = FULL; PRAGMA secure_delete = ON")
    except sqlite3.Error as error:
        raise StorageError(f"{path} cannot be used: {error}") from None
    return connection


def _claim(path: Path) -> sqlite3.Connection:
    """A lock that works on every system, and that ends with its process."""
    try:
        # The folder holds chat and scores, so it is its owner's alone.
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = sqlite3.connect(path.with_suffix(".lock"), timeout=0, isolation_level=None)
        lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
    except (OSError, sqlite3.Error) as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
            raise StorageError(f"another server is using {path.parent}; give this one its own --data") from None
        raise StorageError(f"{path.parent} cannot be used: {error}") from None
    return lock


class Database:
    """Statements run on the event loop and commits in a thread, so the loop never waits for the disk to sync."""

    def __init__(self, path: Path, schema: str) -> None:
        self.path = path
        self._claim = _claim(path)
        self.writer = connect(path, schema)
        """Use it only inside `transaction`."""
        self.reader = connect(path)
        """For short reads of what is committed."""
        self.trouble: str | None = None
        """Why the latest transaction failed, if it did."""
        self._writing = asyncio.Lock()
        self._committer = ThreadPoolExecutor(1, "commit")
        self._scanner = ThreadPoolExecutor(2, "scan")
        self._scanning = threading.local()

    @asynccontextmanager
    async def transaction(self, undo: Callable[[], object] | None = None) -> AsyncIterator[sqlite3.Connection]:
        """On disk when the block ends, or else rolled back, with `undo` called before another can begin."""
        async with self._writing:
            try:
                self.writer.execute("BEGIN")
                yield self.writer
                await asyncio.get_running_loop().run_in_executor(self._committer, self.writer.commit)
            except BaseException as error:
                with suppress(sqlite3.Error):
                    self.writer.rollback()
                if undo:
                    undo()
                if not isinstance(error, sqlite3.OperationalError):
                    raise
                self._report(f"the database cannot be written: {error}; is the disk full?")
                raise StorageError(self.trouble) from None

    async def probe(self) -> None:
        """After a failure, finds out whether writing works again."""
        if self.trouble:
            # A log that has been emptied can be written again without growing.
            await self.checkpoint("RESTART")
            async with self.transaction() as writer:
                writer.execute(f"PRAGMA user_version = {DATABASE_FORMAT}")
            self._report(None)

    async def checkpoint(self, mode: str) -> None:
        """Moves the write-ahead log into the database. TRUNCATE also wipes the log's copies of deleted text."""
        async with self._writing:
            with suppress(sqlite3.OperationalError):
                await asyncio.get_running_loop().run_in_executor(
                    self._committer, lambda: self.writer.execute(f"PRAGMA wal_checkpoint({mode})").fetchall()
                )

    async def scan(self, query: str, *parameters: Any) -> list[Any]:
        """A read that may be long, done in a thread."""

        def run() -> list[Any]:
            if not hasattr(self._scanning, "connection"):
                self._scanning.connection = connect(self.path)
            return self._scanning.connection.execute(query, parameters).fetchall()

        return await asyncio.get_running_loop().run_in_executor(self._scanner, run)

    def _report(self, trouble: str | None) -> None:
        if trouble != self.trouble:
            log.warning("Events are refused, because %s", trouble) if trouble else log.warning("Writing works again")
        self.trouble = trouble

    def close(self) -> None:
        self._scanner.shutdown()
        self._committer.shutdown()
        for connection in (self.reader, self.writer, self._claim):
            connection.close()
