"""SQLite files, and the one writer that the event loop shares."""

import asyncio
import logging
import sqlite3
import threading
import time
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, closing, contextmanager, suppress
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

OLDEST_SQLITE = (3, 26)
# A batch over many games changes hundreds of pages. By default they would not stay cached, and be copied after each.
_WRITER_SETTINGS = "PRAGMA cache_size = -32000; PRAGMA wal_autocheckpoint = 4000"
_QUICK_SECONDS = 0.002

P = ParamSpec("P")
T = TypeVar("T")
log = logging.getLogger("tellstream")


class StorageError(Exception):
    """The data folder cannot be used. The message names the cause, and is fit to show."""


def connect(path: Path, migrations: Sequence[str] = ()) -> sqlite3.Connection:
    """Opens a database in autocommit mode. Its format is how many of `migrations` it has had, and it gets the rest."""
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        oldest = ".".join(map(str, OLDEST_SQLITE))
        raise StorageError(f"this Python has SQLite {sqlite3.sqlite_version}; tellstream needs {oldest} or later")
    with _naming(path):
        connection = sqlite3.connect(path, timeout=30, isolation_level=None, check_same_thread=False)
        connection.executescript("PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY")
        if migrations:
            _migrate(connection, path, migrations)
    return connection


def _migrate(connection: sqlite3.Connection, path: Path, migrations: Sequence[str]) -> None:
    found = _format(connection)
    if not 0 <= found <= len(migrations) or (
        not found and connection.execute("SELECT 1 FROM sqlite_master").fetchall()
    ):
        raise StorageError(f"{path} has database format {found}; this release reads 1 to {len(migrations)}")
    if not found:
        connection.execute("PRAGMA journal_mode = WAL")
    if due := migrations[found:]:
        script = ";\n".join(["BEGIN IMMEDIATE", *due, f"PRAGMA user_version = {len(migrations)}", "COMMIT"])
        with connection:
            connection.executescript(script)


def _format(connection: sqlite3.Connection) -> int:
    return connection.execute("PRAGMA user_version").fetchone()[0]


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise StorageError(f"{path} cannot be used: {error}") from None


@contextmanager
def beside_server(path: Path, migrations: Sequence[str]) -> Iterator[sqlite3.Connection]:
    """One transaction on a file that a server may have open. It is never migrated under a running server."""
    with _naming(path):
        if not path.exists() or _needs_migration(path, migrations):
            Database(path, migrations).close()
        with closing(connect(path, migrations)) as connection, connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection


def _needs_migration(path: Path, migrations: Sequence[str]) -> bool:
    with closing(connect(path)) as connection:
        return _format(connection) < len(migrations)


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
    """Statements run on the event loop and commits in a thread, so the loop does not wait for a slow disk."""

    def __init__(self, path: Path, migrations: Sequence[str]) -> None:
        self.path = path
        self._claim = _claim(path)
        self.writer = connect(path, migrations)
        """Use it only inside `transaction`."""
        self.writer.executescript(_WRITER_SETTINGS)
        self.reader = connect(path)
        """For short reads of what is committed."""
        self.trouble: str | None = None
        """Why the latest transaction failed, if it did."""
        self.failing_since: float | None = None
        self._is_quick = False
        self._writing = asyncio.Lock()
        self._committer = ThreadPoolExecutor(1, "commit")
        self._scanner = ThreadPoolExecutor(2, "scan")
        self._scanning = threading.local()

    @asynccontextmanager
    async def transaction(
        self, undo: Callable[[], object] | None = None, small: bool = False
    ) -> AsyncIterator[sqlite3.Connection]:
        """On disk when the block ends, or else rolled back, with `undo` called before another can begin.

        While the disk is quick, a `small` one is committed on the event loop, which costs less than waking a thread.
        """
        async with self._writing:
            try:
                self.writer.execute("BEGIN IMMEDIATE")
                yield self.writer
                if small and self._is_quick:
                    self._commit(small)
                else:
                    await asyncio.get_running_loop().run_in_executor(self._committer, self._commit, small)
            except BaseException as error:
                with suppress(sqlite3.Error):
                    self.writer.rollback()
                if undo:
                    undo()
                if not isinstance(error, sqlite3.OperationalError):
                    raise
                self._report(f"the database cannot be written: {error}; is the disk full?")
                raise StorageError(self.trouble) from None

    def _commit(self, small: bool) -> None:
        start = time.perf_counter()
        self.writer.commit()
        if small:
            self._is_quick = time.perf_counter() - start < _QUICK_SECONDS

    def check(self) -> None:
        """Raises `StorageError` from a failure until `watch` finds that writing works again."""
        if self.trouble:
            raise StorageError(self.trouble)

    @contextmanager
    def blocking_transaction(self) -> Iterator[sqlite3.Connection]:
        """For the start, before there is an event loop."""
        with _naming(self.path), self.writer:
            self.writer.execute("BEGIN IMMEDIATE")
            yield self.writer

    async def watch(self) -> None:
        """Runs until cancelled. After each failure, it finds out when writing works again."""
        while True:
            await asyncio.sleep(1)
            if self.trouble:
                # A log that has been emptied can be written again without growing.
                await self.checkpoint("RESTART")
                with suppress(StorageError):
                    async with self.transaction() as writer:
                        writer.execute(f"PRAGMA user_version = {_format(writer)}")
                    self._report(None)

    async def checkpoint(self, mode: str) -> None:
        """Moves the write-ahead log into the database. TRUNCATE also wipes the log's copies of deleted text."""
        async with self._writing:
            with suppress(sqlite3.OperationalError):
                await asyncio.get_running_loop().run_in_executor(
                    self._committer, lambda: self.writer.execute(f"PRAGMA wal_checkpoint({mode})").fetchall()
                )

    async def read(self, query: Callable[Concatenate[sqlite3.Connection, P], T], *args: P.args, **more: P.kwargs) -> T:
        """Calls `query` in a thread, with a connection that sees one moment throughout."""

        def run() -> T:
            if not hasattr(self._scanning, "connection"):
                self._scanning.connection = connect(self.path)
            with self._scanning.connection as connection:
                connection.execute("BEGIN")
                return query(connection, *args, **more)

        return await asyncio.get_running_loop().run_in_executor(self._scanner, run)

    async def scan(self, query: str, *parameters: Any) -> list[Any]:
        """The rows of one statement that may take long."""
        return await self.read(lambda connection: connection.execute(query, parameters).fetchall())

    def _report(self, trouble: str | None) -> None:
        if trouble != self.trouble:
            log.warning("Events are refused, because %s", trouble) if trouble else log.warning("Writing works again")
        self.trouble, self.failing_since = trouble, (self.failing_since or time.time()) if trouble else None

    def close(self) -> None:
        self._scanner.shutdown()
        self._committer.shutdown()
        for connection in (self.reader, self.writer, self._claim):
            connection.close()
