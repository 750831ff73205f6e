"""`replay` beside the reference baseline, the Python API, and how the cost of an event scales."""

import json
import random
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from tellstream.models import Analyzer
from tests.support.corpora import SHARED
from tests.support.simulated import as_bytes, interleave, werewolf_game

from .commands import BASELINE, NO_CORPORA, TELLSTREAM, TYPED_CHAT, Row, cpu_seconds, output_of, repeated

_WORKLOADS = {
    "typed chat (con, llmafia, avalon)": TYPED_CHAT,
    "spoken chat (onuw)": ("onuw",),
    "negotiation (casino)": ("casino",),
    "forum posts (mafiascum)": ("mafiascum",),
}


def measure(quick: bool) -> list[Row]:
    with tempfile.TemporaryDirectory() as name:
        rows = _against_baseline(Path(name), quick) if SHARED.is_dir() else [("`replay`", NO_CORPORA, "")]
    return [*rows, _help(), _api(), *_scaling()]


def _against_baseline(folder: Path, quick: bool) -> list[Row]:
    output_of(*BASELINE, "train", folder / "baseline.npz")
    commands = ((*TELLSTREAM, "replay"), (*BASELINE, "replay", folder / "baseline.npz"))
    rows = []
    for name, corpora in _WORKLOADS.items():
        events = repeated(corpora, 100_000 if quick else 300_000)
        (folder / "all.jsonl").write_bytes(b"\n".join(events))
        (folder / "few.jsonl").write_bytes(b"\n".join(events[:20]))
        best = [[float("inf")] * 2 for _ in commands]
        for _ in range(1 if quick else 3):
            for times, command in zip(best, commands, strict=True):
                for size, file in enumerate(("few.jsonl", "all.jsonl")):
                    times[size] = min(times[size], cpu_seconds(*command, folder / file, output=folder / "out"))
        ours, theirs = (len(events) / (whole - start_up) for start_up, whole in best)
        measured = f"{ours:,.0f} events per CPU-second, {ours / theirs:.2f}x"
        rows.append((f"`replay`, {name}", measured, f"baseline {theirs:,.0f}; target 2x"))
    return rows


def _best_of(rounds: int, clock: Callable[[], float], work: Callable[[], object]) -> float:
    seconds = []
    for _ in range(rounds):
        start = clock()
        work()
        seconds.append(clock() - start)
    return min(seconds)


def _help() -> Row:
    seconds = _best_of(5, time.perf_counter, lambda: subprocess.run([*TELLSTREAM, "--help"], capture_output=True))
    return "`--help`, whole process", f"{seconds:.2f} s", "under 0.4 s"


def _api() -> Row:
    events = [event for number in range(200) for event in werewolf_game(f"g{number}", lines_a_day=40)]
    seconds = _best_of(3, time.process_time, lambda: list(map(Analyzer().analyze, events)))
    return "`Analyzer.analyze`, one dict at a time", f"{seconds / len(events) * 1e6:.1f} µs an event", ""


def _scaling() -> list[Row]:
    def games(count: int, lines_a_day: int) -> list[list[dict]]:
        return [werewolf_game(f"g{number}", lines_a_day=lines_a_day) for number in range(count)]

    def in_turn(played: list[list[dict]]) -> list[dict]:
        return [event for game in played for event in game]

    def worded(vocabulary: int) -> list[dict]:
        rng = random.Random(0)
        words = ["".join(rng.choices("abcdefghilmnoprstu", k=6)) for _ in range(vocabulary)]
        events = in_turn(games(100, 100))
        return [event | {"text": " ".join(rng.choices(words, k=8))} if "text" in event else event for event in events]

    def cost(events: list[dict]) -> float:
        raw = as_bytes(events)
        return _best_of(3, time.process_time, lambda: all(map(Analyzer().process, raw))) / len(raw) * 1e6

    cases = {
        "game length, 3,000 lines a day": (in_turn(games(100, 300)), in_turn(games(10, 3000))),
        "vocabulary, 50,000 words": (worded(5_000), worded(50_000)),
        "games under way, 1,000": (interleave(games(100, 30)), interleave(games(1000, 30))),
        "events, 300,000": (in_turn(games(100, 80)), in_turn(games(1000, 80))),
    }
    costs = {what: (cost(small), cost(large)) for what, (small, large) in cases.items()}
    return [
        (f"ten times the {what} (simulated)", f"{large / small:.2f}x, {large:.1f} µs an event", "within 1.3x")
        for what, (small, large) in costs.items()
    ]


if __name__ == "__main__":
    print(json.dumps(measure(quick=True), indent=1))
