"""A replay in which finished games and corrections teach the model that later games get."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from pathlib import Path

import msgspec

from ...models.analyzer.analyzer import Outcome
from ...models.base.model import Model, ModelError
from ...models.history import read_history
from ...schemas.codec import decode_all
from ...schemas.learning import Promotion, teaches
from ...schemas.predictions import Rejection
from ..files import atomic_output
from ..learning import LearningLoop, Lesson
from ..registry import ModelRegistry
from .replayer import Replayer
from .spool import Spool

LEARNER_FILE = "learner.msgpack"
_FORMAT = 2


class _Saved(msgspec.Struct):
    """What `LEARNER_FILE` holds. In format 1 it was the learner's `state` itself."""

    format: int
    learner: dict[str, bytes] = {}
    prior: dict[str, bytes | None] = {}
    """The parts in which the model before any learning differs from the folder's."""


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

    def latest_endings(self, count: int) -> list[Lesson]:
        return []

    def committing(self) -> AbstractAsyncContextManager[None]:
        return nullcontext()

    async def still_used(self, versions: set[str]) -> set[str]:
        return versions


class LearningReplayer(Replayer):
    """`resume_from` is the model's folder. If `save` wrote it, the challengers carry on from where they were."""

    def __init__(self, model: Model, resume_from: Path | None, on_promotion: Callable[[Promotion], None]) -> None:
        self._on_promotion = on_promotion
        self._store = _SpooledLessons()
        saved = resume_from / LEARNER_FILE if resume_from else None
        try:
            if saved and saved.exists():
                _resume(self._store.registry, model, saved.read_bytes())
            else:
                self._store.registry.adopt(model)
            self._loop = LearningLoop(self._store, self._promote)
        except ValueError as error:
            raise ModelError(f"{saved} cannot be resumed: {error}") from None
        self.learner = self._loop.learner
        super().__init__(model)

    def process(self, events: list[bytes]) -> list[Outcome]:
        # Nothing is analysed past an event that teaches, so where a batch ends has no bearing on any game's model.
        decoded = decode_all(events)
        lessons = [place for place, event in enumerate(decoded) if not isinstance(event, Rejection) and teaches(event)]
        outcomes: list[Outcome] = []
        for end in dict.fromkeys([*(place + 1 for place in lessons), len(decoded)]):
            latest = self._apply(decoded[len(outcomes) : end])
            outcomes += latest
            self._store.spool.add([outcome for outcome in latest if isinstance(outcome, bytes)])
            if lessons and end <= lessons[-1] + 1 and isinstance(latest[-1], bytes):
                self._learn_from(latest[-1])
        return outcomes

    def _learn_from(self, prediction: bytes) -> None:
        for n, event in read_history([prediction]):
            self._store.waiting.append(Lesson(event.game, n))
            asyncio.run(self._loop.run())

    def _promote(self, promotion: Promotion) -> None:
        # Every version is kept for the games that began with it, and unpacked it is many times its size.
        self.analyzer.model.drop_derived()
        self.analyzer.model = self.versions[promotion.version] = self.learner.serving
        self._on_promotion(promotion)

    def save(self, folder: Path) -> None:
        serving, prior = self.learner.serving, self.learner.prior.parts
        names = sorted({*serving.parts, *prior})
        differences = {name: prior.get(name) for name in names if prior.get(name) != serving.parts.get(name)}
        serving.save(folder)
        with atomic_output(folder / LEARNER_FILE) as file:
            file.write(msgspec.msgpack.encode(_Saved(_FORMAT, self.learner.save(), differences)))

    def close(self) -> None:
        super().close()
        self._store.spool.close()


def _resume(registry: ModelRegistry, model: Model, data: bytes) -> None:
    saved = msgspec.msgpack.decode(data, type=_Saved)
    if saved.format > _FORMAT:
        raise ValueError(f"it has format {saved.format}; this release reads up to {_FORMAT}")
    registry.adopt(Model({name: part for name, part in {**model.parts, **saved.prior}.items() if part is not None}))
    registry.put(model)
    registry.activate(model.version, "resumed")
    registry.save_learner(saved.learner or {"state": data}, [])
