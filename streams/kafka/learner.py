"""The one learner: it follows all workers' predictions, and puts the challengers that win in the registry.

Any number may run. A consumer group picks the active one, and a transactional id fences the one before. What it has
learned, how far it has read and any promotion are committed together, so each lesson counts once.
"""

import asyncio
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing, closing
from pathlib import Path

import msgspec

from ...models.base.model import Model
from ...models.history import read_history
from ...models.training.learner import Learner
from ...schemas.learning import Promotion, teaches
from .cluster import connect, log, persist, together
from .follower import Followed, follow
from .histories import Histories
from .membership import Membership
from .registry import KafkaRegistry, open_registry
from .settings import KafkaFailure, KafkaSettings
from .status import Status
from .writer import Writer

_POSITIONS = "learner/positions"
_SAVE_SECONDS = 2.0
_PRUNE_SECONDS = 600.0
# Lessons run beside the event loop, which must keep sending heartbeats, and never two at once.
_classroom = ThreadPoolExecutor(1)


class _Head(msgspec.Struct, gc=False):
    n: int
    type: str


_decode_head = msgspec.json.Decoder(_Head).decode


async def learn(settings: KafkaSettings, data: Path | None, keep: float, status: Status) -> None:
    """Runs until cancelled. A game's history is kept, in `data` if given, for `keep` seconds after its last event."""
    await connect(settings, settings.predictions, settings.models)
    chosen: asyncio.Queue[bool] = asyncio.Queue()

    def assign(numbers: Iterable[int]) -> None:
        chosen.put_nowait(0 in numbers)

    async def until(active: bool) -> None:
        while await chosen.get() != active:
            pass

    async def take_turns() -> None:
        while True:
            log.info("Standing by until this is the active learner")
            await together(until(True), _stand_by(settings, status))
            await together(until(False), persist(lambda: _teach(settings, data, keep, status), "Learning"))

    membership = Membership(lambda: None, assign, {})
    await together(take_turns(), membership.hold(settings, settings.models, f"{settings.prefix}.learners"))


async def _stand_by(settings: KafkaSettings, status: Status) -> None:
    while True:
        await connect(settings)
        status.progressed()
        await asyncio.sleep(5)


async def _teach(settings: KafkaSettings, data: Path | None, keep: float, status: Status) -> None:
    async with Writer(settings, f"{settings.prefix}.learner") as writer, open_registry(settings) as registry:
        if registry.serving() is None:
            log.info("Waiting for a worker to put a model on %s", settings.models)
        while (version := registry.serving()) is None:
            await asyncio.sleep(0.5)
            await registry.refresh()
            status.progressed()
        file = data / f"histories-{registry.mirror['id'].decode()}.sqlite" if data else None
        with closing(Histories(file)) as histories:
            course = _Course(registry.get(version), registry, writer, histories, keep, status)
            log.info("Learning, with model %s serving", version)
            start = {(settings.predictions, number): offset for number, offset in course.start().items()}
            async with aclosing(follow(settings, start, rejected=False)) as batches:
                async for batch in batches:
                    await course.take(batch)


class _Course:
    def __init__(
        self, serving: Model, registry: KafkaRegistry, writer: Writer, histories: Histories, keep: float, status: Status
    ) -> None:
        try:
            self._learner = Learner(serving, registry.learner_state())
        except ValueError as error:
            raise KafkaFailure(str(error)) from None
        self._serving = serving.version
        self._registry = registry
        self._writer = writer
        self._histories = histories
        self._keep = keep
        self._status = status
        self._learned = msgspec.json.decode(registry.mirror.get(_POSITIONS, b"{}"), type=dict[int, int])
        self._unsaved = False
        self._synced_at = self._pruned_at = time.monotonic()
        self._show()

    def start(self) -> dict[int, int]:
        """Where to read from. Records before the last lesson are read only for their history."""
        return {number: min(at, self._learned.get(number, 0)) for number, at in self._histories.positions().items()}

    async def take(self, batch: Followed) -> None:
        headed = [(record, _decode_head(record.value)) for record in batch.predictions]
        if headed:
            rows = [(record.key, head.n, record.value, record.timestamp) for record, head in headed]
            self._histories.add(rows, ((number, at) for (_, number), at in batch.positions.items()))
        for record, head in headed:
            if head.type in ("game_end", "label") and record.offset >= self._learned.get(record.partition, 0):
                promotion = await self._study(record.key, head.n, record.value)
                self._learned[record.partition] = record.offset + 1
                await self._sync(promotion)
        await self._sync(None)
        self._status.metrics.lag.set(batch.lag)
        if headed and time.monotonic() - self._pruned_at > _PRUNE_SECONDS:
            self._histories.drop_idle_since(min(record.timestamp for record, _ in headed) - self._keep * 1000)
            self._pruned_at = time.monotonic()

    async def _study(self, game: bytes, n: int, prediction: bytes) -> Promotion | None:
        if not teaches(read_history([prediction])[0][1]):
            return None
        predictions = self._histories.up_to(game, n)
        if len(predictions) <= n:
            log.warning("Game %r teaches nothing, because the start of its history is gone", game.decode())
            return None
        self._unsaved = True
        loop = asyncio.get_running_loop()
        try:
            return await loop.run_in_executor(_classroom, lambda: self._learner.study(read_history(predictions)))
        except (ImportError, MemoryError):
            raise
        except Exception:
            # Stopping would stop all learning, at this same lesson after each restart.
            log.exception("Learning from game %r failed; please report this", game.decode())
            return None

    async def _sync(self, promotion: Promotion | None) -> None:
        """Follows any rollback, and commits what was learned."""
        if not promotion and time.monotonic() - self._synced_at < _SAVE_SECONDS:
            return
        registry, learner = self._registry, self._learner
        await registry.refresh()
        if (version := registry.serving()) and version != self._serving:
            log.info("Model %s serves now, so the challengers start again from it", version)
            learner.serve(registry.get(version))
            promotion = None
        if promotion:
            registry.put(learner.serving)
            registry.activate(promotion.version, promotion.reason)
        if self._unsaved:
            registry.save_learner(learner.save(), learner.standings())
            registry.mirror[_POSITIONS] = msgspec.json.encode(self._learned)
            await registry.save(self._writer)
        if promotion:
            log.info("Promoted model %s (%s)", promotion.version, promotion.reason)
            self._status.metrics.promotions.inc()
        self._serving, self._unsaved, self._synced_at = learner.serving.version, False, time.monotonic()
        self._show()

    def _show(self) -> None:
        self._status.progressed()
        self._status.metrics.show_model(self._serving)
        self._status.metrics.show_standings(self._learner.standings())
