"""How the cost of an event grows with the input, through `replay`'s own loop. The games are simulated."""

import random
import time

from tellstream.models import Model
from tellstream.streams.replay.replayer import Replayer
from tests.support.simulated import as_bytes, interleave, werewolf_game

from .commands import Row

_BATCH = 1000


def _games(count: int, lines_a_day: int) -> list[list[dict]]:
    return [werewolf_game(f"g{number}", lines_a_day=lines_a_day) for number in range(count)]


def _in_turn(games: list[list[dict]]) -> list[dict]:
    return [event for game in games for event in game]


def _worded(vocabulary: int) -> list[dict]:
    rng = random.Random(0)
    words = ["".join(rng.choices("abcdefghilmnoprstu", k=6)) for _ in range(vocabulary)]
    events = _in_turn(_games(100, 100))
    return [event | {"text": " ".join(rng.choices(words, k=8))} if "text" in event else event for event in events]


def _open(count: int) -> list[dict]:
    return interleave([game[:20] for game in _games(count, 20)])


def _microseconds(events: list[bytes]) -> float:
    replayer, start = Replayer(Model.shipped()), time.process_time()
    for first in range(0, len(events), _BATCH):
        replayer.process(events[first : first + _BATCH])
    return (time.process_time() - start) / len(events) * 1e6


def measure(quick: bool) -> list[Row]:
    cases = {
        "20,000 open games, against 10,000": lambda: (_open(10_000), _open(20_000)),
        "1,000 open games, against 100": lambda: (interleave(_games(100, 30)), interleave(_games(1000, 30))),
        "ten times the game's length": lambda: (_in_turn(_games(100, 300)), _in_turn(_games(10, 3000))),
        "ten times the vocabulary": lambda: (_worded(5_000), _worded(50_000)),
        "ten times the events": lambda: (_in_turn(_games(100, 80)), _in_turn(_games(1000, 80))),
    }
    rows = []
    for what, make in cases.items():
        inputs = list(map(as_bytes, make()))
        runs = [list(map(_microseconds, inputs)) for _ in range(1 if quick else 3)]
        small, large = map(min, zip(*runs, strict=True))
        rows.append((f"an event's cost at {what}", f"{large / small:.2f}x, {large:.1f} µs", "within 1.3x"))
    return rows
