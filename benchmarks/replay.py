"""`replay` on real games: beside the reference baseline, and with two jobs."""

import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

from .commands import BASELINE, TELLSTREAM, TYPED_CHAT, Row, cpu_seconds, output_of, repeated

_WORKLOADS = {
    "typed chat (con, llmafia, avalon)": TYPED_CHAT,
    "spoken chat (onuw)": ("onuw",),
    "chat with roles and trials (salem)": ("salem",),
    "negotiation (casino)": ("casino",),
    "forum posts (mafiascum)": ("mafiascum",),
}
_REPLAY = (*TELLSTREAM, "replay")


def measure(quick: bool) -> list[Row]:
    rows, rounds = [], 1 if quick else 3
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        output_of(*BASELINE, "train", folder / "baseline.npz")
        for workload, corpora in _WORKLOADS.items():
            events = repeated(corpora, 100_000 if quick else 300_000)
            (folder / "all.jsonl").write_bytes(b"\n".join(events))
            (folder / "few.jsonl").write_bytes(b"\n".join(events[:20]))
            rows.append(_beside_baseline(folder, workload, len(events), rounds))
            if corpora in (TYPED_CHAT, ("mafiascum",)):
                rows.append(_with_two_jobs(folder, workload, rounds))
    return rows


def _less_start_up(folder: Path, rounds: int, contenders: Sequence[Callable[[Path], float]]) -> list[float]:
    """Each one's best seconds for all the events, less its best for a few. They take turns."""
    files = (folder / "few.jsonl", folder / "all.jsonl")
    runs = [[[run(file) for file in files] for run in contenders] for _ in range(rounds)]
    return [min(whole for _, whole in each) - min(few for few, _ in each) for each in zip(*runs, strict=True)]


def _beside_baseline(folder: Path, workload: str, events: int, rounds: int) -> Row:
    def timer(*command: object) -> Callable[[Path], float]:
        return lambda file: cpu_seconds(*command, file, output=folder / "out")

    contenders = timer(*_REPLAY), timer(*BASELINE, "replay", folder / "baseline.npz")
    ours, theirs = (events / seconds for seconds in _less_start_up(folder, rounds, contenders))
    measured = f"{ours:,.0f} events per CPU-second, {ours / theirs:.2f}x"
    return f"`replay`, {workload}", measured, f"baseline {theirs:,.0f}; target 2x"


def _with_two_jobs(folder: Path, workload: str, rounds: int) -> Row:
    def timer(jobs: int, copies: int) -> Callable[[Path], float]:
        def wall_seconds(file: Path) -> float:
            start = time.perf_counter()
            with ExitStack() as stack:
                command = [*_REPLAY, file, f"--jobs={jobs}"]
                for _ in range(copies):
                    stack.enter_context(subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL))
            return time.perf_counter() - start

        return wall_seconds

    one, two, apart = _less_start_up(folder, rounds, [timer(1, 1), timer(2, 1), timer(1, 2)])
    peer = f"two separate replays at once: {2 * one / apart:.2f}x; target 1.8x"
    return f"`replay --jobs 2`, {workload}", f"{one / two:.2f}x one job", peer
