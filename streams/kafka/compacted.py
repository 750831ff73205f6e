"""A compacted partition as a mapping of names to values of any size."""

import asyncio
from collections.abc import Iterable, Iterator, MutableMapping
from typing import Any

from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.codec import lz4_decode, lz4_encode
from aiokafka.consumer.fetcher import PartitionRecords
from aiokafka.errors import KafkaError

from .settings import KafkaFailure
from .writer import TRANSACTION_SECONDS, Record

_FORMAT = b"1"
_PIECE_BYTES = 512 << 10


def _contains_abort_marker(
    records: PartitionRecords, batch: Any, read: Any = PartitionRecords._contains_abort_marker
) -> bool:
    try:
        return read(records, batch)
    except KafkaError:
        return False


# Compaction can empty a transaction marker's batch (KAFKA-7467). Kafka's own client skips that, but aiokafka raises
# each time it gets there, so the partition could never be restored again.
PartitionRecords._contains_abort_marker = _contains_abort_marker  # pyright: ignore[reportAttributeAccessIssue]


class Pieces:
    """Turns named values into records that fit any topic.

    A value is compressed and cut. Each key is the format, the piece's number and the name. Piece 0 says how many there
    are and is written last, so that a value whose writer died is not there at all.
    """

    def __init__(self) -> None:
        self._counts: dict[str, int] = {}

    def note(self, name: str, count: int) -> None:
        """Remembers how many pieces a name has in the topic, so that a shorter value removes the rest."""
        if count > 1:
            self._counts[name] = count
        else:
            self._counts.pop(name, None)

    def records(self, name: str, value: bytes | None) -> list[Record]:
        packed = b"" if value is None else bytes(lz4_encode(value, level=0))
        pieces = [packed[start : start + _PIECE_BYTES] for start in range(0, len(packed), _PIECE_BYTES)]
        count, before = len(pieces), self._counts.get(name, 1)
        self.note(name, count)
        records: list[Record] = [(_key(name, number), pieces[number]) for number in range(1, count)]
        records.append((_key(name, 0), count.to_bytes(2) + pieces[0] if pieces else None))
        return records + [(_key(name, number), None) for number in range(max(count, 1), before)]


class Mirror(MutableMapping[str, bytes]):
    """A partition's committed contents, in memory. Changes show at once, and wait in `take_unsaved` to be written."""

    def __init__(self, partition: TopicPartition) -> None:
        self.partition = partition
        self.pieces = Pieces()
        self._position: int | None = None
        self._stored: dict[tuple[str, int], bytes] = {}
        self._unsaved: list[Record] = []

    async def refresh(self, consumer: AIOKafkaConsumer, end: int | None = None) -> None:
        """Reads up to `end`, or else all that is committed. `consumer` must be assigned the partition."""
        if end is None:
            end = int((await consumer.end_offsets([self.partition]))[self.partition])
        if self._position is None:
            await consumer.seek_to_beginning(self.partition)
        elif self._position != await consumer.position(self.partition):
            consumer.seek(self.partition, self._position)
        # Applied together, so that no reader sees half of a transaction.
        latest: dict[bytes | None, bytes | None] = {}
        async with asyncio.timeout(2 * TRANSACTION_SECONDS) as stalled:
            while (position := await consumer.position(self.partition)) < end:
                for records in (await consumer.getmany(self.partition, timeout_ms=50)).values():
                    latest.update((record.key, record.value) for record in records if record.offset < end)
                    stalled.reschedule(asyncio.get_running_loop().time() + 2 * TRANSACTION_SECONDS)
        self._position = max(min(position, end), self._position or 0)
        self.apply(latest.items())

    def apply(self, records: Iterable[Record]) -> None:
        for record in records:
            self._apply(*record)

    def take_unsaved(self) -> list[Record]:
        records, self._unsaved = self._unsaved, []
        return records

    def __getitem__(self, name: str) -> bytes:
        first = self._stored[name, 0]
        rest = (self._stored[name, number] for number in range(1, int.from_bytes(first[:2])))
        return bytes(lz4_decode(b"".join([first[2:], *rest])))

    def __setitem__(self, name: str, value: bytes | None) -> None:
        records = self.pieces.records(name, value)
        self._unsaved += records
        self.apply(records)

    def __delitem__(self, name: str) -> None:
        self[name] = None

    def __contains__(self, name: object) -> bool:
        return (name, 0) in self._stored

    def __iter__(self) -> Iterator[str]:
        return (name for name, number in self._stored if number == 0)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def _apply(self, key: bytes | None, value: bytes | None) -> None:
        found, _, rest = (key or b"").partition(b":")
        if found != _FORMAT:
            raise KafkaFailure(f"{self.partition.topic} holds a record that this release cannot read: key {key!r:.80}")
        number, _, name = rest.decode().partition(":")
        if value is None:
            self._stored.pop((name, int(number)), None)
        else:
            self._stored[name, int(number)] = value
        if number == "0":
            self.pieces.note(name, int.from_bytes(value[:2]) if value else 0)


def _key(name: str, number: int) -> bytes:
    return b"%b:%d:%b" % (_FORMAT, number, name.encode())
