"""The model registry, in a SQLite file of its own so that other processes can write it while events flow."""

import sqlite3
from collections.abc import Iterator, MutableMapping
from contextlib import contextmanager
from pathlib import Path

from ..registry import ModelRegistry
from .database import StorageError, connect

MODELS_FILE = "models.db"
# The table has the name that 0.1.0 gave it.
_SCHEMA = "CREATE TABLE shelf (name TEXT PRIMARY KEY, value BLOB NOT NULL)"


class _Table(MutableMapping[str, bytes]):
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._execute = connection.execute

    def __getitem__(self, name: str) -> bytes:
        for (value,) in self._execute("SELECT value FROM shelf WHERE name = ?", (name,)).fetchall():
            return value
        raise KeyError(name)

    def __contains__(self, name: object) -> bool:
        return bool(self._execute("SELECT 1 FROM shelf WHERE name = ?", (name,)).fetchall())

    def __setitem__(self, name: str, value: bytes) -> None:
        self._execute("INSERT OR REPLACE INTO shelf VALUES (?, ?)", (name, value))

    def __delitem__(self, name: str) -> None:
        self._execute("DELETE FROM shelf WHERE name = ?", (name,))

    def __iter__(self) -> Iterator[str]:
        return (name for (name,) in self._execute("SELECT name FROM shelf").fetchall())

    def __len__(self) -> int:
        return sum(1 for _ in self)


class FolderRegistry(ModelRegistry):
    """The registry of a data folder. Make every change inside `writing`."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / MODELS_FILE
        self._connection = connect(self._path, [_SCHEMA])
        self.table = _Table(self._connection)
        self._data_version: int | None = None
        super().__init__(self.table)

    @contextmanager
    def writing(self) -> Iterator[None]:
        try:
            with self._connection:
                self._connection.execute("BEGIN IMMEDIATE")
                yield
        except sqlite3.OperationalError as error:
            raise StorageError(f"{self._path} cannot be written: {error}") from None

    def has_changed(self) -> bool:
        """Whether another process has written to it since the last call. It costs far less than `serving`."""
        (version,) = self._connection.execute("PRAGMA data_version").fetchone()
        changed, self._data_version = version != self._data_version, version
        return changed

    def close(self) -> None:
        self._connection.close()
