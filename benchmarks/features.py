"""What an event costs in CPU time for each feature, through each interface. The games are simulated."""

import json
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from tellstream.models import Analyzer
from tests.support.kafka_rig import any_broker
from tests.support.server import Server
from tests.support.simulated import as_bytes

from . import worker
from .commands import TELLSTREAM, Row, cpu_seconds
from .serve import bulk_seconds
from .workloads import WORKLOADS, events_of

_BATCH = 1000
Interface = Callable[[list[dict]], float]
"""Gives the CPU-seconds that these events take."""


def _in_batches(events: list[dict]) -> float:
    raws, analyzer, start = as_bytes(events), Analyzer(), time.process_time()
    for first in range(0, len(raws), _BATCH):
        assert {*map(type, analyzer.process_all(raws[first : first + _BATCH]))} == {bytes}
    return time.process_time() - start


def _one_by_one(events: list[dict]) -> float:
    analyzer, start = Analyzer(), time.process_time()
    for event in events:
        analyzer.analyze(event)
    return time.process_time() - start


def _replay(folder: Path) -> Interface:
    def whole(events: list[dict]) -> float:
        (folder / "events.jsonl").write_bytes(b"\n".join(as_bytes(events)))
        return min(cpu_seconds(*TELLSTREAM, "replay", folder / "events.jsonl", output=folder / "out") for _ in range(2))

    return lambda events: whole(events) - whole(events[:5])


def _worker(address: str) -> Interface:
    def seconds(events: list[dict]) -> float:
        keyed = [(event["game"], json.dumps(event).encode()) for event in events]
        return len(events) / worker.rate(address, keyed, lambda stream: stream.start("worker"))

    return seconds


def measure(quick: bool) -> list[Row]:
    many, rows = 10_000 if quick else 30_000, []
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        server = stack.enter_context(Server(folder, "--no-learn"))
        interfaces: dict[str, Interface] = {
            "`process_all`": _in_batches,
            "`analyze`": _one_by_one,
            "`replay`": _replay(folder),
            "`worker`": _worker(stack.enter_context(any_broker())),
            "`serve`": lambda events: bulk_seconds(server, as_bytes(events)),
        }
        for name, (workload, scaled) in WORKLOADS.items():
            _in_batches(events_of(workload, 1, 200, "warm"))
            events = events_of(workload, 1, many, name)
            costs = {label: interface(events) / many * 1e6 for label, interface in interfaces.items()}
            larger = _in_batches(events_of(workload, 10, many // 5, name)) / (many // 5) * 1e6
            growth = f"{larger / costs['`process_all`']:.1f}x at ten times the {scaled}"
            rows.append((name, "; ".join(f"{label} {cost:.0f} µs" for label, cost in costs.items()), growth))
    return rows
