"""The records of the dead-letter topic."""

from typing import Any, Self

import msgspec

from ...schemas.predictions import Rejection

REJECTED_FORMAT = 1
# In base64 this still fits a topic with Kafka's default size limit.
_KEPT_BYTES = 720 << 10
_PREVIEW_BYTES = 200


class Rejected(msgspec.Struct, kw_only=True):
    """A refused event, as JSON. `value` and `preview` may hold private chat."""

    format: int = REJECTED_FORMAT
    reason: str
    game: str | None
    type: str | None = None
    seq: int | None = None
    topic: str
    partition: int
    offset: int
    timestamp: int
    """The record's time, in Unix milliseconds."""
    size: int
    preview: str
    """The start of the event, as text."""
    value: bytes | None
    """The event's bytes, in base64, cut at 720 KiB. Null if the record had none."""

    @classmethod
    def of(cls, rejection: Rejection, topic: str, partition: int, record: Any) -> Self:
        """`record` is the consumed Kafka record."""
        value = record.value or b""
        return cls(
            reason=rejection.reason[:1000],
            game=rejection.game,
            type=rejection.type,
            seq=rejection.seq,
            topic=topic,
            partition=partition,
            offset=record.offset,
            timestamp=record.timestamp,
            size=len(value),
            preview=value[:_PREVIEW_BYTES].decode(errors="replace"),
            value=record.value and value[:_KEPT_BYTES],
        )

    @property
    def place(self) -> str:
        return f"{self.topic} partition {self.partition} offset {self.offset}"
