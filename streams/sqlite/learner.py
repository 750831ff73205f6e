"""The learner's process beside `serve`. It prints a line for each promotion."""

import asyncio
import os
import sys
import threading
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from ...schemas.learning import Promotion
from ...schemas.state import SNAPSHOT_PART
from ..learning import GAME_END, LearningLoop, Lesson, version_in_snapshot
from .database import StorageError, connect
from .learner_process import HISTORY_FILE
from .registry import FolderRegistry

_LAST_LESSON = "learner/last-lesson"


class FolderLessons:
    """A `LessonStore` over a data folder."""

    def __init__(self, folder: Path) -> None:
        self.registry = FolderRegistry(folder)
        self._query = connect(folder / HISTORY_FILE).execute
        self._reached = self._last_committed()

    async def lessons(self) -> AsyncGenerator[Lesson | None, None]:
        while True:
            rows = self._query("SELECT id, game, n FROM lessons WHERE id > ? ORDER BY id LIMIT 500", (self._reached,))
            for place, game, n in (found := rows.fetchall()):
                self._reached = place
                yield Lesson(game, n)
            if not found:
                yield None
                await asyncio.sleep(0.5)

    def predictions(self, lesson: Lesson) -> list[bytes]:
        rows = self._query("SELECT body FROM predictions WHERE game = ? AND n <= ? ORDER BY n", lesson)
        return [body for (body,) in rows]

    def latest_endings(self, count: int) -> list[Lesson]:
        query = "SELECT game, n FROM lessons JOIN predictions USING (game, n) WHERE lessons.id <= ? AND instr(body, ?)"
        rows = self._query(f"{query} ORDER BY lessons.id DESC LIMIT ?", (self._reached, GAME_END, count)).fetchall()
        return [Lesson(*row) for row in reversed(rows)]

    @asynccontextmanager
    async def committing(self) -> AsyncIterator[None]:
        with self.registry.writing():
            yield
            if self._reached != self._last_committed():
                self.registry.table[_LAST_LESSON] = b"%d" % self._reached

    def _last_committed(self) -> int:
        return int(self.registry.table.get(_LAST_LESSON, b"0"))

    async def still_used(self, versions: set[str]) -> set[str]:
        # A game can outlast its history, if the retention is shorter than the expiry.
        running = self._query("SELECT data FROM state WHERE part = ? AND open", (SNAPSHOT_PART,))
        used = {version_in_snapshot(snapshot) for (snapshot,) in running}
        return versions & (used | {version for (version,) in self._query("SELECT DISTINCT model FROM games")})


def _announce(promotion: Promotion) -> None:
    print(f"Model {promotion.version} replaces {promotion.previous} ({promotion.reason})", flush=True)


def _end_with_server() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


if __name__ == "__main__":
    threading.Thread(target=_end_with_server, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(10)
    try:
        asyncio.run(LearningLoop(FolderLessons(Path(sys.argv[1])), _announce).run())
    except (StorageError, ValueError) as error:
        sys.exit(f"The learner cannot go on: {error}")
