"""A compacted partition as a mapping of names to values of any size."""

import asyncio
from collections.abc import AsyncIterator, Iterable, Iterator, MutableMapping
from contextlib import asynccontextmanager, nullcontext

from aiokafka import AIOKafkaConsumer, OffsetAndTimestamp, TopicPartition
from aiokafka.codec import lz4_decode, lz4_encode

from .cluster import TROUBLE, Say, client_faults, connect, describe, log, open_consumer, raise_if_lasting
from .settings import KafkaFailure, KafkaSettings, Outage
from .writer import TRANSACTION_SECONDS, Record, Writer

_FORMAT = b"1"
_PIECE_BYTES = 512 << 10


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

    async def refresh(self, consumer: AIOKafkaConsumer, end: int | None = None, until: str | None = None) -> None:
        """Reads up to `end`, or else all that is committed. `consumer` must be assigned the partition.

        With `until`, it stops early once it has that name.
        """
        if end is None:
            end = int((await consumer.end_offsets([self.partition]))[self.partition])
        if self._position is None:
            await consumer.seek_to_beginning(self.partition)
        elif self._position != await consumer.position(self.partition):
            consumer.seek(self.partition, self._position)
        # Applied together, so that no reader sees half of a transaction.
        latest: dict[bytes | None, bytes | None] = {}
        wanted = _key(until, 0) if until else b""
        async with asyncio.timeout(2 * TRANSACTION_SECONDS) as stalled:
            while wanted not in latest and not await self._has_read(consumer, end):
                for records in (await consumer.getmany(self.partition, timeout_ms=50)).values():
                    latest.update((record.key, record.value) for record in records if record.offset < end)
                    stalled.reschedule(asyncio.get_running_loop().time() + 2 * TRANSACTION_SECONDS)
        self._position = max(min(await consumer.position(self.partition), end), self._position or 0)
        self.apply(latest.items())

    async def _has_read(self, consumer: AIOKafkaConsumer, end: int) -> bool:
        # Even an empty partition is fetched from, so that a missing permission shows at once, not at the next start.
        return consumer.highwater(self.partition) is not None and await consumer.position(self.partition) >= end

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


class CompactedTopic:
    """A topic of one partition. `refresh` brings what others wrote into `mirror`, and `save` writes its changes."""

    def __init__(self, settings: KafkaSettings, consumer: AIOKafkaConsumer, place: TopicPartition) -> None:
        self.mirror = Mirror(place)
        self._place = place
        self._settings = settings
        self._consumer = consumer
        self._oldest: OffsetAndTimestamp | None = None
        self._refreshing = asyncio.Lock()

    async def refresh(self, until: str | None = None) -> None:
        """Raises `Outage` if the topic has been made again, as after a broker came back empty."""
        async with self._refreshing:
            with client_faults():
                # Asked together, since each request waits behind the consumer's fetch.
                consumer, place = self._consumer, self._place
                oldest, ends = await asyncio.gather(
                    consumer.offsets_for_times({place: 0}), consumer.end_offsets([place])
                )
                was, now = self._oldest, oldest[place]
                # In one and the same log, another oldest record has a later offset.
                if was and now != was and (not now or now.offset <= was.offset):
                    raise Outage(f"{place.topic} has lost its records")
                self._oldest = now
                await self.mirror.refresh(consumer, ends[place], until)

    async def save(self, writer: Writer | None = None) -> None:
        """Returns when others can read the changes. After a failure, open the topic again."""
        if not (records := self.mirror.take_unsaved()):
            return
        async with nullcontext(writer) if writer else Writer(self._settings) as opened:
            last = await opened.write({self._place: records})
        async with asyncio.timeout(2 * TRANSACTION_SECONDS):
            while (await self._consumer.end_offsets([self._place]))[self._place] <= last:
                await asyncio.sleep(0.02)


@asynccontextmanager
async def open_compacted(
    settings: KafkaSettings,
    name: str,
    *,
    say: Say = log.warning,
    patience: float | None = None,
    until: str | None = None,
) -> AsyncIterator[CompactedTopic]:
    """Waits for a broker and reads the topic. Kafka errors, within the block too, become a `KafkaFailure`."""
    await connect(settings, name, say=say, patience=patience)
    place = TopicPartition(name, 0)
    try:
        async with open_consumer(settings, fetch_max_wait_ms=250) as consumer:
            consumer.assign([place])
            topic = CompactedTopic(settings, consumer, place)
            await topic.refresh(until)
            yield topic
    except TROUBLE as error:
        raise_if_lasting(error)
        raise Outage(f"Kafka at {settings.hosts} failed ({describe(error)})") from None


def _key(name: str, number: int) -> bytes:
    return b"%b:%d:%b" % (_FORMAT, number, name.encode())
