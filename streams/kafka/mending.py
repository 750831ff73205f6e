"""Rewrites the record batches that brokers accept and aiokafka cannot read.

It raises each time it comes to one, so whoever reads the partition would be stuck there for good. There are two kinds:
a record with a header name that is not UTF-8, and a transaction marker that compaction has emptied (KAFKA-7467).
"""

from collections import deque
from collections.abc import Iterator

from aiokafka import codec
from aiokafka.record.default_records import DefaultRecordBatch
from aiokafka.record.util import calc_crc32c, decode_varint

# Places in the head of a batch: https://kafka.apache.org/documentation/#recordbatch
_LENGTH, _MAGIC, _CRC, _FLAGS, _COUNT, _RECORDS = slice(8, 12), 16, slice(17, 21), 22, slice(57, 61), 61
_CODEC, _CONTROL = 0x07, 0x20
_DECOMPRESS = (bytes, codec.gzip_decode, codec.snappy_decode, codec.lz4_decode, codec.zstd_decode)


def mend(fetched: bytes) -> bytes:
    """The same batches with the same offsets, keys and values, all readable."""
    return b"".join(_readable(batch) for batch in _batches(fetched))


def _batches(fetched: bytes) -> Iterator[bytes]:
    start = 0
    while start < len(fetched):
        end = start + _LENGTH.stop + int.from_bytes(fetched[start + _LENGTH.start : start + _LENGTH.stop])
        yield fetched[start:end]
        start = end


def _readable(batch: bytes) -> bytes:
    # A fetch may end with part of a batch, which is left for the next one.
    if len(batch) != _LENGTH.stop + int.from_bytes(batch[_LENGTH]) or batch[_MAGIC] < 2:
        return batch
    if batch[_FLAGS] & _CONTROL:
        return batch if any(batch[_COUNT]) else _rebuilt(batch, _CONTROL | _CODEC, b"")
    try:
        deque(DefaultRecordBatch(batch), maxlen=0)
    except UnicodeDecodeError:
        records = bytearray(_DECOMPRESS[batch[_FLAGS] & _CODEC](batch[_RECORDS:]))
        _rename_headers(records)
        return _rebuilt(batch, _CODEC, records)
    return batch


def _rename_headers(records: bytearray) -> None:
    """Puts a question mark in place of each byte of a header's name that is not ASCII."""
    at = 0

    def number() -> int:
        nonlocal at
        value, at = decode_varint(records, at)
        return value

    def field() -> slice:
        nonlocal at
        size = max(number(), 0)
        at += size
        return slice(at - size, at)

    while at < len(records):
        _length, _flags, _time, _offset, _key, _value = number(), number(), number(), number(), field(), field()
        for _ in range(number()):
            name, _value = field(), field()
            records[name] = bytes(byte if byte < 128 else ord("?") for byte in records[name])


def _rebuilt(batch: bytes, dropped_flags: int, records: bytes | bytearray) -> bytes:
    if not DefaultRecordBatch(batch).validate_crc():
        return batch
    new = bytearray(batch[:_RECORDS]) + records
    new[_FLAGS] &= ~dropped_flags
    new[_LENGTH] = (len(new) - _LENGTH.stop).to_bytes(4)
    new[_CRC] = calc_crc32c(bytes(new[_CRC.stop :])).to_bytes(4)
    return bytes(new)
