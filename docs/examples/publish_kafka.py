"""Publishes a file of JSON Lines to Kafka with aiokafka, whose partitioner is the murmur2 that the workers expect.

Usage: python publish_kafka.py 127.0.0.1:9092 tellstream.events game.jsonl
"""

import asyncio
import json
import sys
from pathlib import Path

from aiokafka import AIOKafkaProducer


async def publish(brokers: str, topic: str, lines: list[bytes]) -> None:
    async with AIOKafkaProducer(bootstrap_servers=brokers, enable_idempotence=True) as producer:
        sent = [await producer.send(topic, line, key=str(json.loads(line)["game"]).encode()) for line in lines]
        await asyncio.gather(*sent)


if __name__ == "__main__":
    asyncio.run(publish(sys.argv[1], sys.argv[2], Path(sys.argv[3]).read_bytes().splitlines()))
