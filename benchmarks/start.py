"""How long commands take to start: the first time, when they compile, and afterwards."""

import os
import subprocess
import tempfile
import time
from pathlib import Path

from tests.support.simulated import as_bytes, werewolf_game

from .commands import TELLSTREAM, Row


def measure(quick: bool) -> list[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        games = [event for number in range(40) for event in werewolf_game(f"g{number}")]
        (folder / "games.jsonl").write_bytes(b"\n".join(as_bytes(games)))
        (folder / "short.jsonl").write_bytes(b"\n".join(as_bytes(werewolf_game("short"))))

        def run(*arguments: object) -> tuple[float, bool]:
            """The seconds, and whether it said that it compiles."""
            start, settings = time.perf_counter(), os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache")}
            done = subprocess.run([*TELLSTREAM, *map(str, arguments)], env=settings, capture_output=True, check=True)
            return time.perf_counter() - start, b"Compiling" in done.stderr

        first, _ = run("replay", folder / "short.jsonl")
        later = min(run("replay", folder / "short.jsonl")[0] for _ in range(5))
        (trained, says_so), (again, _) = (run("train", folder / "games.jsonl", "-o", folder / out) for out in "ab")
        helped = min(run("--help")[0] for _ in range(5))
    training = (
        f"{trained:.1f} s, and {again:.1f} s the next time; it {'says' if says_so else 'does not say'} it compiles"
    )
    return [
        ("the first run's compilation", f"{first - later:.1f} s", "10 s"),
        ("`train` on 40 simulated games after that", training, "no second notice"),
        ("a short game through `replay`, whole process", f"{later:.2f} s", ""),
        ("`--help`, whole process", f"{helped:.2f} s", "under 0.4 s"),
    ]
