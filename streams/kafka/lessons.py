"""A `LessonStore` over the predictions topic and the models topic."""

import time
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, asynccontextmanager

import msgspec
from aiokafka import TopicPartition

from ...schemas.state import SNAPSHOT_PART
from ..learning import Lesson, version_in_snapshot
from .checkpoint import SavedPartition
from .cluster import TROUBLE, describe, log, open_consumer
from .compacted import Mirror
from .follower import follow
from .histories import Histories
from .layout import Layout
from .registry import KafkaRegistry
from .settings import KafkaFailure, KafkaSettings
from .status import Status
from .writer import Writer

_POSITIONS = "learner/positions"
_EMPTY_SECONDS = 10.0


class _Head(msgspec.Struct, gc=False):
    n: int
    type: str


_decode_head = msgspec.json.Decoder(_Head).decode


class TopicLessons:
    def __init__(
        self, settings: KafkaSettings, registry: KafkaRegistry, writer: Writer, histories: Histories, status: Status
    ) -> None:
        self.registry = registry
        self._settings = settings
        self._writer = writer
        self._histories = histories
        self._status = status
        self._learned = msgspec.json.decode(registry.mirror.get(_POSITIONS, b"{}"), type=dict[int, int])
        self._forgotten: set[bytes] = set()

    async def lessons(self) -> AsyncGenerator[Lesson | None, None]:
        # Records before the last lesson are read only for their history.
        start = {
            (self._settings.predictions, number): min(offset, self._learned.get(number, 0))
            for number, offset in self._histories.positions().items()
        }
        caught_up, empty_after = False, time.monotonic() + _EMPTY_SECONDS
        self._drop_forgotten()
        self._show()
        async with aclosing(follow(self._settings, start, rejected=False)) as batches:
            async for batch in batches:
                headed = [(it, _decode_head(it.value)) for it in batch.predictions if it.key not in self._forgotten]
                if rows := [(record.key, head.n, record.value, record.timestamp) for record, head in headed]:
                    self._histories.add(rows, ((number, at) for (_, number), at in batch.positions.items()))
                for record, head in headed:
                    if head.type in ("game_end", "label") and record.offset >= self._learned.get(record.partition, 0):
                        self._learned[record.partition] = record.offset + 1
                        yield Lesson(record.key.decode(), head.n)
                self._status.metrics.lag.set(batch.lag)
                if batch.predictions:
                    self._status.progressed()
                # No lag is known before the broker's first answer.
                heard = batch.positions or time.monotonic() > empty_after
                if caught_up := caught_up or (heard and not batch.lag):
                    yield None

    def predictions(self, lesson: Lesson) -> list[bytes]:
        return self._histories.up_to(lesson.game.encode(), lesson.n)

    def latest_endings(self, count: int) -> list[Lesson]:
        return [Lesson(game.decode(), n) for game, n in self._histories.latest_endings(count)]

    @asynccontextmanager
    async def committing(self) -> AsyncIterator[None]:
        registry = self.registry
        await registry.refresh()
        self._drop_forgotten()
        yield
        if registry.mirror.get(_POSITIONS, b"{}") != (positions := msgspec.json.encode(self._learned)):
            registry.mirror[_POSITIONS] = positions
        await registry.save(self._writer)
        self._show()

    def _drop_forgotten(self) -> None:
        forgotten = {game.encode() for game in self.registry.forgotten_games()}
        self._histories.drop(forgotten - self._forgotten)
        self._forgotten = forgotten

    def _show(self) -> None:
        self._status.progressed()
        self._status.metrics.show_model(self.registry.serving() or "")
        self._status.metrics.show_standings(self.registry.standings())

    async def still_used(self, versions: set[str]) -> set[str]:
        used = self._histories.versions()
        # A game can outlast its history, so the workers' own state has the last word.
        layout = msgspec.json.decode(self.registry.mirror["layout"], type=Layout)
        try:
            for number in range(layout.events):
                if not versions <= used:
                    used |= await self._versions_in(number, TopicPartition(self._settings.state, number % layout.state))
        except (*TROUBLE, KafkaFailure) as error:
            log.warning("No model version is removed, as %s cannot be read (%s)", self._settings.state, describe(error))
            return versions
        return versions & used

    async def _versions_in(self, number: int, place: TopicPartition) -> set[str]:
        state = Mirror(place)
        async with open_consumer(self._settings) as consumer:
            consumer.assign([place])
            await state.refresh(consumer)
        self._status.progressed()
        saved = SavedPartition(state, number)
        used = {version_in_snapshot(data) for _, part, data in saved.games(state) if part == SNAPSHOT_PART and data}
        return used | {checkpoint.model} if (checkpoint := saved.checkpoint(state)) else used
