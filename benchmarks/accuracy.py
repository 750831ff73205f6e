"""The reference scorer's figures for out-of-fold `replay` output, and for one fold that goes through Kafka.

Set TELLSTREAM_FOLDS to a folder from `evaluate --save-folds` to use its models instead of training them.
"""

import json
import os
import tempfile
from collections import defaultdict
from pathlib import Path

from tests.support.corpora import GAMES
from tests.support.kafka_rig import Stream, any_broker

from .commands import SCORE, TELLSTREAM, Row, output_of

_CORPORA = ("mafiascum", "con", "llmafia", "onuw", "salem", "avalon", "casino")


def measure(quick: bool) -> list[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folds = Path(os.environ.get("TELLSTREAM_FOLDS") or folder / "folds")
        if not folds.is_dir():
            output_of(*TELLSTREAM, "evaluate", GAMES.parent, "--save-folds", folds, "--folds", 2 if quick else 5)
        rows = [(corpus, _scored(corpus, _replayed(corpus, folds, folder), folder), "") for corpus in _CORPORA]
        return [*rows, _through_kafka(folds, folder)]


def _blind_folds(corpus: str, folds: Path, folder: Path) -> dict[int, Path]:
    """Each fold's events, without their answers."""
    fold_of, lines = json.loads((folds / "folds.json").read_text()), defaultdict(list)
    for line in output_of(*SCORE, "blind", GAMES / f"{corpus}.jsonl.gz").splitlines(keepends=True):
        lines[fold_of[json.loads(line)["game"]]].append(line)
    for fold, events in lines.items():
        (folder / f"{fold}.jsonl").write_bytes(b"".join(events))
    return {fold: folder / f"{fold}.jsonl" for fold in lines}


def _replayed(corpus: str, folds: Path, folder: Path) -> bytes:
    files = _blind_folds(corpus, folds, folder)
    return b"".join(output_of(*TELLSTREAM, "replay", files[k], "--model", folds / f"fold-{k}") for k in files)


def _scored(corpus: str, predictions: bytes, folder: Path) -> str:
    (folder / "predictions.jsonl").write_bytes(predictions)
    figures = json.loads(output_of(*SCORE, GAMES / f"{corpus}.jsonl.gz", folder / "predictions.jsonl"))
    return ", ".join(f"{name} {figure}" for name, figure in figures.items())


def _through_kafka(folds: Path, folder: Path) -> Row:
    events = _blind_folds("mafiascum", folds, folder)[0]
    expected = output_of(*TELLSTREAM, "replay", events, "--model", folds / "fold-0").splitlines()
    with any_broker() as address, Stream(address) as stream:
        stream.start("worker", "--model", folds / "fold-0")
        output_of(*TELLSTREAM, "replay", events, "--kafka", address, "--prefix", stream.settings.prefix)
        received = [record.value for record in stream.read(stream.settings.predictions, len(expected))]
    same = "equal to" if sorted(received) == sorted(expected) else "DIFFERENT FROM"
    return "mafiascum, one fold through Kafka", _scored("mafiascum", b"\n".join(received), folder), f"{same} `replay`"
