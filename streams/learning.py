"""The learner's loop, over whatever stores its lessons: SQLite, Kafka or a replay's spool."""

import asyncio
import logging
import time
from collections.abc import AsyncGenerator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractAsyncContextManager, aclosing
from typing import NamedTuple, Protocol

import msgspec

from ..models.history import read_history
from ..models.training.learner import Learner
from ..schemas.events import GameEnd
from ..schemas.learning import Promotion
from .registry import ModelRegistry

_COMMIT_SECONDS = 2.0
_TIDY_SECONDS = 3600.0

log = logging.getLogger("tellstream")
# Lessons run beside the event loop, which may have heartbeats to send, and never two at once.
_beside = ThreadPoolExecutor(1, "learner")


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
                promotion = await self._study(lesson) if lesson else None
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
        predictions = self._store.predictions(lesson)
        if not predictions or self._store.registry.is_forgotten(lesson.game):
            return None
        self._unsaved = self.studying = True
        try:
            return await asyncio.wrap_future(_beside.submit(self._learn, lesson, predictions))
        finally:
            self.studying = False

    def _learn(self, lesson: Lesson, predictions: list[bytes]) -> Promotion | None:
        history, reason = read_history(predictions), "its first events were no longer kept"
        try:
            if len(predictions) > lesson.n:
                return self.learner.study(history)
        except (ImportError, MemoryError):
            raise
        except Exception:
            # Stopping would stop all learning, at this same lesson after each restart.
            log.exception("Learning from event %d of game %r failed; please report this", lesson.n, lesson.game)
            reason = "the learner failed on it, as its log shows"
        if isinstance(history[-1][1], GameEnd):
            self.learner.pass_over(lesson.game, reason)
        return None

    async def _remove_unused_versions(self) -> None:
        store, self._tidy_at = self._store, time.monotonic() + _TIDY_SECONDS
        if (retired := store.registry.retired_versions()) and (unused := retired - await store.still_used(retired)):
            await self._commit()
            async with store.committing():
                store.registry.remove(unused)


class _Versioned(msgspec.Struct):
    model: str


def version_in_snapshot(snapshot: bytes) -> str:
    return msgspec.msgpack.decode(snapshot, type=_Versioned).model


def version_in_prediction(prediction: bytes) -> str:
    return msgspec.json.decode(prediction, type=_Versioned).model
