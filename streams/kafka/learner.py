"""The one learner on Kafka: it follows all workers' predictions, and puts the challengers that win in the registry.

Any number may run. A consumer group picks the active one, and a transactional id fences the one before.
"""

import asyncio
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from ...schemas.learning import Promotion
from ..learning import LearningLoop
from .cluster import connect, log, persist, together
from .histories import Histories
from .lessons import TopicLessons
from .membership import Membership
from .registry import open_registry
from .settings import KafkaFailure, KafkaSettings
from .status import Status
from .writer import Writer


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
    def announce(promotion: Promotion) -> None:
        log.info("Promoted model %s (%s)", promotion.version, promotion.reason)
        status.metrics.promotions.inc()

    async with Writer(settings, f"{settings.prefix}.learner") as writer, open_registry(settings) as registry:
        if registry.serving() is None:
            log.info("Waiting for a worker to put a model on %s", settings.models)
        while (version := registry.serving()) is None:
            await asyncio.sleep(0.5)
            await registry.refresh()
            status.progressed()
        log.info("Learning, with model %s serving", version)
        file = data / f"histories-{registry.mirror['id'].decode()}.sqlite" if data else None
        with closing(Histories(file, keep)) as histories:
            try:
                loop = LearningLoop(TopicLessons(settings, registry, writer, histories, status), announce)
            except ValueError as error:
                raise KafkaFailure(str(error)) from None
            await together(loop.run(), _vouch_for(loop, status))


async def _vouch_for(loop: LearningLoop, status: Status) -> None:
    """A refit can take longer than /healthz allows without progress."""
    while True:
        if loop.studying:
            status.progressed()
        await asyncio.sleep(1)
