"""The reference material beside the checkout, which tests use when it is there."""

import gzip
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SHARED = ROOT.parent / "shared"
GAMES = SHARED / "corpora" / "games"

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the reference corpora are not beside the checkout")


def corpus_lines(name):
    with gzip.open(GAMES / f"{name}.jsonl.gz") as file:
        return file.read().splitlines()
