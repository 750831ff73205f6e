"""The topics' partition counts when the first worker started. Partitions added later move no game and no state."""

from collections.abc import Mapping, MutableMapping

import msgspec

from .cluster import Say, connect
from .compacted import open_compacted
from .settings import KafkaSettings

_NAME = "layout"


class Layout(msgspec.Struct, frozen=True):
    events: int
    predictions: int
    state: int


def fix_layout(settings: KafkaSettings, counts: Mapping[str, int], models_topic: MutableMapping[str, bytes]) -> Layout:
    """The stored layout. If there is none, today's `counts` become it."""
    today = Layout(counts[settings.events], counts[settings.predictions], counts[settings.state])
    return msgspec.json.decode(models_topic.setdefault(_NAME, msgspec.json.encode(today)), type=Layout)


async def count_homes(settings: KafkaSettings, say: Say, patience: float | None) -> int:
    """How many partitions of the events topic the games are spread over."""
    async with open_compacted(settings, settings.models, say=say, patience=patience, until=_NAME) as topic:
        if stored := topic.mirror.get(_NAME):
            return msgspec.json.decode(stored, type=Layout).events
    return (await connect(settings, say=say, patience=patience))[settings.events]
