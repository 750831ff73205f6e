"""The labelled lines from which the tones are learned."""

import csv
import gzip
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..base.corpus import LabelledGame, TrainingData
from ..base.messages import said_in
from ..base.roster import Roster
from ..base.text.lines import tokens_of
from .examples import Tone, examples
from .tone_kernel import CRAZY, FUNNY, KIND, SHORT_LINE

Line = tuple[bytes, np.ndarray]

_GAME_TOKENS_PER_SOURCE = 90_000
_WRITTEN_WEIGHT = 2.5
_SLACK = 2.0
_WRITTEN: dict[Tone, dict[int, float]] = {
    "rude": {KIND: 0, CRAZY: 0},
    "ordinary": {KIND: 0, FUNNY: 0, CRAZY: 0},
    "kind": {KIND: 1, FUNNY: 0, CRAZY: 0},
    "funny": {FUNNY: 1},
    "crazy": {CRAZY: 1},
}
_KIND_EMOTIONS = {"gratitude", "caring", "admiration", "love", "remorse"}
_NAMED = Roster(["@"], [["Zyxwv"]], fixed=True).name_keys()


class Example(NamedTuple):
    line: Line
    targets: dict[int, float]
    """By tone. A tone that is absent is not labelled."""
    weight: float = 1.0
    slack: float = 0.0
    """Log-odds taken off the line's score in training, so that only a near false alarm is corrected."""


def written_line(text: str) -> Line:
    return tokens_of(text.replace("@", "Zyxwv"), _NAMED)


def tone_folder(data: TrainingData) -> Path | None:
    return data.corpora / "tone" if data.corpora and (data.corpora / "tone").is_dir() else None


def read_emotions(folder: Path, split: str) -> list[tuple[str, set[str]]]:
    names = (folder / "goemotions-labels.txt").read_text(encoding="utf-8").split()
    with gzip.open(folder / f"goemotions-{split}.tsv.gz", "rt", encoding="utf-8") as file:
        rows = [line.split("\t") for line in file]
    return [(text, {names[int(label)] for label in labels.split(",")}) for text, labels, _ in rows]


def emotion_targets(emotions: set[str]) -> dict[int, float]:
    return {KIND: float(bool(emotions & _KIND_EMOTIONS)), FUNNY: float("amusement" in emotions)}


def training_examples(folder: Path, games: Sequence[LabelledGame]) -> list[Example]:
    found = [*_written(), *_emotions(folder), *_politeness(folder), *_game_talk(games)]
    return [example for example in found if len(example.line[1])]


def _written() -> Iterator[Example]:
    for tone, targets in _WRITTEN.items():
        slack = _SLACK / 2 if tone == "ordinary" else 0.0
        for text, weight in examples(tone):
            yield Example(written_line(text), targets, _WRITTEN_WEIGHT * weight, slack)


def _emotions(folder: Path) -> Iterator[Example]:
    for number, (text, emotions) in enumerate(read_emotions(folder, "train")):
        yield Example(line := tokens_of(text), emotion_targets(emotions), 0.5)
        if number % 3 == 0:
            yield Example(line, {CRAZY: 0.0}, 0.5, _SLACK)


def _politeness(folder: Path) -> Iterator[Example]:
    for row in _rows(folder / "politeness-wikipedia.csv.gz"):
        if abs(score := float(row["Normalized Score"])) > 0.5:
            yield Example(tokens_of(row["Request"]), {KIND: float(score > 0)}, 0.5)


def _game_talk(games: Sequence[LabelledGame]) -> Iterator[Example]:
    """Talk in games is presumed to be no nonsense."""
    by_source: dict[str, list[LabelledGame]] = defaultdict(list)
    for game in sorted(games, key=lambda game: game.id):
        if game.teams or (game.end and game.end.ratings):
            by_source[game.source].append(game)
    rng = random.Random(0)
    for _, source in sorted(by_source.items()):
        share = _GAME_TOKENS_PER_SOURCE // len(source)
        for game in source:
            tokens = 0
            for said in said_in(game.history):
                if tokens > share:
                    break
                length = len((line := said.tokens())[1])
                if length < 60 or rng.random() < 0.2:
                    tokens += length
                    yield Example(line, {CRAZY: 0.0}, 0.5, _SLACK if length <= SHORT_LINE else _SLACK / 2)


def _rows(file: Path) -> list[dict[str, str]]:
    with gzip.open(file, "rt", encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines))
