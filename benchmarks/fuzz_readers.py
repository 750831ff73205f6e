"""Damaged and hostile archives, under a memory cap: `python -m benchmarks.fuzz_readers [SEED]`."""

import io
import multiprocessing
import os
import random
import resource
import signal
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from tellstream.streams.archives.options import ReadOptions
from tellstream.streams.archives.reading import Archives
from tellstream.streams.archives.tally import Tally
from tellstream.streams.replay.sifting import well_formed
from tests.support.archives import LYKOS_GAME, SCRAPS, TALK, WRITERS, irc_log

MEMORY_CAP = 500 * 1024 * 1024
CPU_SECONDS_A_FILE = 10
RUNS = (
    b" ",
    b"a",
    b"a, ",
    b'"',
    b'a","b\n',
    b"\n",
    b"x\n",
    b",",
    b"1",
    b"1:",
    b"<",
    b"{",
    b"and",
    b"Thewolfwas",
    b"bo ",
    *(
        "\u0315".encode(),
        "\u0315\u0316".encode(),
        "\u200e".encode(),
        b"\t",
        b"\\x01",
        b"a: ",
        b"[",
        b"[1] ",
        b"&a",
        b"@",
    ),
    *(b"<div>", b"[quote]", b"<a ", b"VOTE: a\n", b"<a> <b> c\n", b"<@U", b"},{", b"1.", b"day ", b" - ", b"="),
)


def measure(quick: bool, seed: int = 1) -> list[tuple[str, str, str]]:
    """Raises if a file crashes a reader, exhausts a cap, or gives neither events nor a reason."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        files, slowest, name = pool.submit(_fuzz, seed, 40 if quick else 400).result()
    measured = f"{files:,} files, no crash; the slowest ({name}) took {slowest:.1f} CPU-s"
    return [("fuzzing the archive readers", measured, f"clear rejections, quickly, under {MEMORY_CAP // 2**20} MB")]


def _fuzz(seed: int, rounds: int) -> tuple[int, float, str]:
    # Arrow reserves far more address space than it uses, so the cap is on what is written to.
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
    os.environ["ARROW_DEFAULT_MEMORY_POOL"] = "system"
    signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    samples = {name: write(TALK) for name, (_, write) in WRITERS.items()} | {"bot.log": irc_log(*LYKOS_GAME).encode()}
    timings = []
    with tempfile.TemporaryDirectory() as folder:
        for name, sample in samples.items():
            for content in _damaged(name, sample, random.Random(f"{seed}-{name}"), rounds):
                path = Path(folder, name)
                path.write_bytes(content)
                tally, start = Tally(), time.process_time()
                signal.setitimer(signal.ITIMER_VIRTUAL, CPU_SECONDS_A_FILE)
                try:
                    for batch in Archives([path], ReadOptions(), tally).batches():
                        well_formed(batch, tally)
                    assert tally.events or not tally.clean
                except BaseException as error:
                    raise AssertionError(f"{name}: {error!r} on {content[:1000]!r}") from error
                timings.append((time.process_time() - start, name))
    return len(timings), *max(timings)


def _damaged(name: str, sample: bytes, rng: random.Random, rounds: int) -> Iterator[bytes]:
    for number in range(rounds):
        scraps = [run * (200_000 // len(run)) for run in RUNS] if number % 8 == 0 else SCRAPS
        if name.endswith((".xlsx", ".zip")) and number % 2 == 0:
            yield _repacked(sample, rng, scraps)
        else:
            yield _edited(sample, rng, scraps)


def _edited(sample: bytes, rng: random.Random, scraps: list[bytes]) -> bytes:
    content = bytearray(sample)
    for _ in range(rng.randint(1, 4)):
        start, other = rng.randrange(len(sample)), rng.randrange(len(sample))
        content[start : start + rng.choice((0, 1, 3, 20))] = rng.choice((*scraps, sample[other : other + 40]))
    return bytes(content)


def _repacked(sample: bytes, rng: random.Random, scraps: list[bytes]) -> bytes:
    """Damage inside a zip or a workbook whose outer layer is sound."""
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(sample)) as old, zipfile.ZipFile(file, "w") as new:
        victim = rng.choice([*(part for part in old.namelist() if "sheet1" in part), rng.choice(old.namelist())])
        for part in old.namelist():
            new.writestr(part, _edited(old.read(part), rng, scraps) if part == victim else old.read(part))
    return file.getvalue()


if __name__ == "__main__":
    for row in measure(False, *map(int, sys.argv[1:2])):
        print(*row, sep=" | ")
