"""Seeded faults under load on real Kafka: `python -m benchmarks.faults_kafka [SEED] [ENGINE]`."""

import sys

from tests.support.kafka_faults import FULL, SHORT, FaultRun

from .needs import require


def measure(quick: bool, seed: int = 1, engine: str = "aiokafka") -> list[tuple[str, str, str]]:
    """Raises AssertionError if a prediction is lost, doubled or unlike `replay`'s, or if the stream hangs."""
    totals = FaultRun(SHORT if quick else FULL, seed, engine, lambda line: print(line, file=sys.stderr)).run()
    measured = "{faults} faults; {events:,} predictions in {games} games under {models} models equal a replay"
    return [("Kafka fault run", measured.format(**totals), "500 faults; nothing lost, nothing twice, no hang")]


if __name__ == "__main__":
    require(["faults_kafka"])
    for row in measure(False, *map(int, sys.argv[1:2]), *sys.argv[2:3]):
        print(*row, sep=" | ")
