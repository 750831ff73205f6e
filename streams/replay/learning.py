"""A replay in which finished games and corrections teach the model that later games get."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from pathlib import Path

from ...models.analyzer.analyzer import Outcome
from ...models.base.model import Model, ModelError
from ...models.history import read_history
from ...schemas.codec import decode_event
from ...schemas.learning import Promotion, teaches
from ..files import atomic_output
from ..learning import LearningLoop, Lesson
from ..registry import ModelRegistry
from .replayer import Replayer
from .spool import Spool

LEARNER_FILE = "learner.msgpack"


class _SpooledLessons:
    """A `LessonStore` that lasts as long as the replay."""

    def __init__(self) -> None:
        self.registry = ModelRegistry({})
        self.spool = Spool()
        self.waiting: list[Lesson] = []

    async def lessons(self) -> AsyncGenerator[Lesson, None]:
        while self.waiting:
            yield self.waiting.pop(0)

    def predictions(self, lesson: Lesson) -> list[bytes]:
        return self.spool.game(lesson.game)

    def committing(self) -> AbstractAsyncContextManager[None]:
        return nullcontext()

    async def still_used(self, versions: set[str]) -> set[str]:
        return versions


class LearningReplayer(Replayer):
    """`resume_from` is the model's folder. If `save` wrote it, the challengers carry on from where they were."""

    def __init__(self, model: Model, resume_from: Path | None, on_promotion: Callable[[Promotion], None]) -> None:
        self._on_promotion = on_promotion
        self._store = _SpooledLessons()
        self._store.registry.adopt(model)
        saved = resume_from / LEARNER_FILE if resume_from else None
        try:
            if saved and saved.exists():
                self._store.registry.save_learner(saved.read_bytes(), [])
            self._loop = LearningLoop(self._store, self._promote)
        except ValueError as error:
            raise ModelError(f"{saved} cannot be resumed: {error}") from None
        self.learner = self._loop.learner
        super().__init__(model)

    def process(self, events: list[bytes]) -> list[Outcome]:
        # One event at a time, so that where a batch ends has no bearing on which games get a promoted model.
        outcomes: list[Outcome] = []
        unspooled: list[bytes] = []
        for raw in events:
            outcomes += super().process([raw])
            if not isinstance(prediction := outcomes[-1], bytes):
                continue
            unspooled.append(prediction)
            if teaches(event := decode_event(raw)) and (public := read_history([prediction])):
                self._store.spool.add(unspooled)
                unspooled.clear()
                self._store.waiting.append(Lesson(event.game, public[0][0]))
                asyncio.run(self._loop.run())
        self._store.spool.add(unspooled)
        return outcomes

    def _promote(self, promotion: Promotion) -> None:
        self.analyzer.model = self.versions[promotion.version] = self.learner.serving
        self._on_promotion(promotion)

    def save(self, folder: Path) -> None:
        self.learner.serving.save(folder)
        with atomic_output(folder / LEARNER_FILE) as file:
            file.write(self.learner.save())

    def close(self) -> None:
        super().close()
        self._store.spool.close()
