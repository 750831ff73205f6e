"""The learner's loop, over whatever stores its lessons: SQLite, Kafka or a replay's spool."""

import asyncio
import logging
import time
from collections.abc import AsyncGenerator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractAsyncContextManager, aclosing, contextmanager
from typing import NamedTuple, Protocol

import msgspec

from ..models.base.history import History
from ..models.history import read_history
from ..models.training.learner import Learner
from ..models.training.refitting import MOST_GAMES
from ..schemas.events import GameEnd
from ..schemas.learning import Promotion
from .registry import ModelRegistry

_COMMIT_SECONDS = 2.0
_TIDY_SECONDS = 3600.0
GAME_END = b'"type":"game_end"'
"""Only the prediction for a `game_end` holds these bytes, since a quote in a string is escaped."""

log = logging.getLogger("tellstream")
# Lessons run beside the event loop, which may have heartbeats to send, and never two at once.
_thread = ThreadPoolExecutor(1, "learner")


class Lesson(NamedTuple):
    """A public event that may carry an answer."""

    game: str
    n: int


class LessonStore(Protocol):
    @property
    def registry(self) -> ModelRegistry: ...

    def lessons(self) -> AsyncGenerator[Lesson | None, None]:
        """Those since the last commit, in order. Once it has caught up, it gives None every second or so."""
        ...

    def predictions(self, lesson: Lesson) -> list[bytes]:
        """What is kept of the game's predictions, up to and including the lesson's."""
        ...

    def latest_endings(self, count: int) -> list[Lesson]:
        """The latest of the `game_end` lessons so far whose games are still kept, oldest first."""
        ...

    def committing(self) -> AbstractAsyncContextManager[None]:
        """Brings the registry up to date. Changes to it are stored together with how far `lessons` has got."""
        ...

    async def still_used(self, versions: set[str]) -> set[str]:
        """Those of these model versions that some game needs, to go on or to be explained."""
        ...


class LearningLoop:
    """What is learned, how far the lessons were read and any promotion are one commit, so each lesson counts once."""

    def __init__(self, store: LessonStore, on_promotion: Callable[[Promotion], object]) -> None:
        registry = store.registry
        self._serving = registry.serving() or ""
        self.learner = Learner(registry.get(self._serving), registry.learner_state(), registry.founder())
        self.studying = False
        self._store = store
        self._on_promotion = on_promotion
        self._unsaved = False
        self._commit_at = self._tidy_at = time.monotonic()

    async def run(self) -> None:
        """Returns when the store has no more lessons, which a server's never says."""
        async with aclosing(self._store.lessons()) as lessons:
            async for lesson in lessons:
                promotion = await (self._study(lesson) if lesson else self._recall_if_owed())
                if promotion or time.monotonic() >= self._commit_at:
                    await self._commit(promotion)
                if not lesson and time.monotonic() >= self._tidy_at:
                    await self._remove_unused_versions()

    async def _commit(self, promotion: Promotion | None = None) -> None:
        registry, learner = self._store.registry, self.learner
        async with self._store.committing():
            if (version := registry.serving()) and version != self._serving:
                # A rollback or a restart came first, and it stands.
                learner.serve(registry.get(version), registry.founder())
                promotion, self._unsaved = None, True
            if promotion:
                registry.put(learner.serving)
                registry.activate(promotion.version, promotion.reason)
            if learner.forget(set(registry.forgotten_games())) or self._unsaved:
                registry.save_learner(learner.save(), learner.standings())
        self._serving, self._unsaved = learner.serving.version, False
        self._commit_at = time.monotonic() + _COMMIT_SECONDS
        if promotion:
            self._on_promotion(promotion)

    async def _study(self, lesson: Lesson) -> Promotion | None:
        history, whole = self._history(lesson)
        if not history:
            return None
        self._unsaved, reason = True, "its first events were no longer kept"
        if whole:
            with _surviving(f"Learning from event {lesson.n} of game {lesson.game!r}"):
                return await self._beside(self.learner.study, history)
            reason = "the learner failed on it, as its log shows"
        if isinstance(history[-1][1], GameEnd):
            self.learner.pass_over(lesson.game, reason)
        return None

    async def _recall_if_owed(self) -> Promotion | None:
        if not self.learner.lacks_examples:
            return None
        self._unsaved = True
        for lesson in self._store.latest_endings(MOST_GAMES):
            history, whole = self._history(lesson)
            if whole:
                with _surviving(f"Recalling game {lesson.game!r}"):
                    await self._beside(self.learner.recall, history)
        with _surviving("Refitting on the earlier games"):
            return await self._beside(self.learner.end_recall)
        return None

    def _history(self, lesson: Lesson) -> tuple[History, bool]:
        """What may be studied of the game, and whether that is all of it."""
        predictions = [] if self._store.registry.is_forgotten(lesson.game) else self._store.predictions(lesson)
        return read_history(predictions), len(predictions) > lesson.n

    async def _beside(self, work: Callable[..., Promotion | None], *arguments: History) -> Promotion | None:
        self.studying = True
        try:
            return await asyncio.wrap_future(_thread.submit(work, *arguments))
        finally:
            self.studying = False

    async def _remove_unused_versions(self) -> None:
        store, self._tidy_at = self._store, time.monotonic() + _TIDY_SECONDS
        if (retired := store.registry.retired_versions()) and (unused := retired - await store.still_used(retired)):
            await self._commit()
            async with store.committing():
                store.registry.remove(unused)


@contextmanager
def _surviving(what: str) -> Iterator[None]:
    """Stopping would stop all learning, at this same lesson after each restart."""
    try:
        yield
    except (ImportError, MemoryError):
        raise
    except Exception:
        log.exception("%s failed; please report this", what)


class _Versioned(msgspec.Struct):
    model: str


def version_in_snapshot(snapshot: bytes) -> str:
    return msgspec.msgpack.decode(snapshot, type=_Versioned).model


def version_in_prediction(prediction: bytes) -> str:
    return msgspec.json.decode(prediction, type=_Versioned).model
