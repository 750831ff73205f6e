"""The reference material: a folder with `corpora/`, `formats/`, `cases/` and `tools/`.

TELLSTREAM_REFERENCE names it, and then it must be there. Otherwise it is `../shared`, which may be missing.
"""

import gzip
import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SHARED = Path(os.environ.get("TELLSTREAM_REFERENCE") or ROOT.parent / "shared").resolve()
GAMES = SHARED / "corpora" / "games"
MISSING = f"the reference corpora are not in {SHARED}; set TELLSTREAM_REFERENCE (see docs/training.md)"

if os.environ.get("TELLSTREAM_REFERENCE") and not GAMES.is_dir():
    raise SystemExit(f"TELLSTREAM_REFERENCE names {SHARED}, which has no corpora/games")

needs_shared = pytest.mark.reference


def corpus_lines(name):
    with gzip.open(GAMES / f"{name}.jsonl.gz") as file:
        return file.read().splitlines()
