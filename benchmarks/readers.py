"""Each archive reader's speed, and `replay`'s memory: `python -m benchmarks.readers`."""

import multiprocessing
import os
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice
from pathlib import Path

from tellstream.streams.archives.options import ReadOptions
from tellstream.streams.archives.reading import Archives
from tellstream.streams.archives.tally import Tally
from tests.support.archives import WRITERS
from tests.support.simulated import as_bytes, interleave, werewolf_game

Row = tuple[str, str, str]
REPLAY = [sys.executable, "-m", "tellstream.app", "replay"]


def measure(quick: bool) -> list[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        rows = [_reader(folder / file, 30_000 if quick else 300_000) for file in WRITERS]
    return [*rows, _memory(1_000_000 if quick else 10_000_000)]


def _reader(path: Path, messages: int) -> Row:
    """From the file to events as JSON, with no analysis, in a fresh process for each of two sizes."""
    lines = werewolf_game("g", lines_a_day=2_000)
    talk = cycle((event["player"], event["text"]) for event in lines if "text" in event)
    peaks = []
    for count in (messages // 3, messages):
        path.write_bytes(WRITERS[path.name][1](list(islice(talk, count))))
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            seconds, peak = pool.submit(_read, path, count).result()
        peaks.append(f"{peak:.0f} MB for {count:,}")
    measured = f"{messages / seconds:,.0f} messages per CPU-second; {', '.join(peaks)}"
    return f"reading {path.name} ({WRITERS[path.name][0]})", measured, "100,000, in flat memory"


def _read(path: Path, messages: int) -> tuple[float, float]:
    tally, start = Tally(), time.process_time()
    events = sum(len(batch.events) for batch in Archives([path], ReadOptions(), tally).batches())
    assert tally.clean and events >= messages
    return time.process_time() - start, _peak_megabytes(os.getpid())


def _peak_megabytes(process: int) -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[0]) / 1024


def _memory(events: int) -> Row:
    """Twenty simulated games are under way at a time, and one in four never ends."""
    games = [werewolf_game(f"ROUND-{number}", lines_a_day=60) for number in range(20)]
    lines = as_bytes(interleave([game[:-1] if number % 4 == 0 else game for number, game in enumerate(games)]))
    block, rounds = b"\n".join(lines) + b"\n", -(-events // len(lines))
    peaks = []
    command = [*REPLAY, "-", "-o", os.devnull]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
        assert child.stdin
        for number in range(1, rounds + 1):
            child.stdin.write(block.replace(b"ROUND", b"%d" % number))
            if number in (rounds // 10, rounds):
                peaks.append(_peak_megabytes(child.pid))
    assert child.returncode == 0
    measured = f"{peaks[0]:.0f} MB after {events // 10:,} events, {peaks[1]:.0f} MB after {events:,}"
    return "`replay`'s peak memory", measured, "flat"


if __name__ == "__main__":
    for row in measure(quick="--quick" in sys.argv):
        print(*row, sep=" | ")
