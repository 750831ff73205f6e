"""The learner's process. It studies the history's lessons in order, and prints a line for each promotion."""

import os
import sys
import threading
import time
from pathlib import Path
from sqlite3 import Connection

from ...models.history import read_history
from ...models.training.learner import Learner
from ...schemas.learning import Promotion
from .database import StorageError, connect, log
from .history import PREDICTIONS_THROUGH
from .learner_process import HISTORY_FILE, LAST_LESSON, last_lesson
from .registry import FolderRegistry

_SAVE_SECONDS = 2.0


def keep_learning(history: Connection, registry: FolderRegistry) -> None:
    learner = None
    while True:
        query = "SELECT id, game, n FROM lessons WHERE id > ? ORDER BY id LIMIT 500"
        lessons = history.execute(query, (last_lesson(registry),)).fetchall()
        if not lessons or not (serving := registry.serving()):
            time.sleep(0.5)
            continue
        if learner is None or learner.serving.version != serving:
            learner = Learner(registry.get(serving), registry.learner_state())
        reached, promotion = _study(learner, history, lessons)
        with registry.writing():
            if registry.serving() != serving:
                # A rollback came first, so these lessons are taken again under its model.
                learner = None
                continue
            if promotion:
                registry.put(learner.serving)
                registry.activate(promotion.version, promotion.reason)
            registry.save_learner(learner.save(), learner.standings())
            registry.table[LAST_LESSON] = b"%d" % reached
        if promotion:
            print(f"Model {promotion.version} replaces {promotion.previous} ({promotion.reason})", flush=True)


def _study(learner: Learner, history: Connection, lessons: list[tuple[int, str, int]]) -> tuple[int, Promotion | None]:
    """Studies until there is something to save. Returns the last lesson taken."""
    save_at = time.monotonic() + _SAVE_SECONDS
    for lesson, game, n in lessons:
        predictions = [body for (body,) in history.execute(PREDICTIONS_THROUGH, (game, n)).fetchall()]
        promotion = None
        # A game that has lost its start to the retention would teach the wrong thing.
        if len(predictions) == n + 1:
            try:
                promotion = learner.study(read_history(predictions))
            except Exception:
                log.exception("The learner skips event %d of game %r, which it cannot study", n, game)
        if promotion or time.monotonic() > save_at:
            return lesson, promotion
    return lessons[-1][0], None


def _end_with_server() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


if __name__ == "__main__":
    threading.Thread(target=_end_with_server, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(10)
    try:
        keep_learning(connect(Path(sys.argv[1]) / HISTORY_FILE), FolderRegistry(Path(sys.argv[1])))
    except (StorageError, ValueError) as error:
        sys.exit(f"The learner cannot go on: {error}")
