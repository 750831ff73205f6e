"""Runs commands, and times them."""

import resource
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from tests.support.corpora import MISSING, SHARED, corpus_lines

Row = tuple[str, str, str]
TELLSTREAM = (sys.executable, "-m", "tellstream.app")
BASELINE = (sys.executable, SHARED / "tools" / "baseline.py")
SCORE = (sys.executable, SHARED / "tools" / "score.py")
TYPED_CHAT = ("con", "llmafia", "avalon")
NO_CORPORA = f"not run: {MISSING}"


def repeated(corpora: Sequence[str], events: int) -> list[bytes]:
    """About that many events. Small corpora are repeated under new game ids."""
    lines = [line for corpus in corpora for line in corpus_lines(corpus)]
    copies = max(1, events // len(lines))
    return [line.replace(b'"game":"', b'"game":"%d-' % copy, 1) for copy in range(copies) for line in lines]


def output_of(*command: object) -> bytes:
    return subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE).stdout


def cpu_seconds(*command: object, output: Path) -> float:
    """User and system time, children included."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with output.open("wb") as file:
        subprocess.run(list(map(str, command)), check=True, stdout=file, stderr=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
