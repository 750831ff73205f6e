"""Reads the lines that the model is fitted on."""

import csv
import gzip
import random
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ..base.corpus import LabelledGame
from ..base.messages import Said, said_in
from ..base.text.token_kernel import NOBODY

JUDGED_ONLY = ("avalon", "con", "llmafia")
"""Games whose share of flagged lines is reported, so none of their talk is learned."""
_CROSS_EMOTIONS = {"2", "3", "11"}
_LINES_PER_SOURCE = 100_000
_WHOLE_POSTS = 6_000
_LONGEST_POST = 900
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n+")


class Example(NamedTuple):
    text: str
    known: Mapping[str, float]
    """Labels by output. One that is absent is unknown."""
    presumed: Mapping[str, float] = {}
    """Guesses from the line's words, which count for little, and only where the label is unknown."""
    weight: float = 1.0


def read_sources(corpora: Path) -> dict[str, list[Example]]:
    """The lines that people labelled, by source."""
    sources = {}
    for file in sorted((corpora / "harm").glob("*.csv.gz")):
        sources[file.name.removesuffix(".csv.gz")] = [
            Example(row.pop("text"), {name.replace("abusive", "rude"): float(row[name]) for name in row if row[name]})
            for row in _rows(file)
        ]
    sources["conda"] = [
        Example(
            row["utterance"].replace("[SEPA]", " "),
            {"rude": float(kind in "EI")} | ({"insult": 0} if kind == "I" else {}),
        )
        for row in _conda(corpora)
        for kind in [row["intentClass"]]
    ]
    return sources


def conda_matches(corpora: Path) -> list[int]:
    return [int(row["matchId"]) for row in _conda(corpora)]


def everyday_talk(corpora: Path) -> list[str]:
    """Short comments that were not labelled angry, annoyed or disgusted."""
    with gzip.open(corpora / "tone/goemotions-train.tsv.gz", "rt", encoding="utf-8") as file:
        rows = [line.split("\t") for line in file]
    return [text.replace("[NAME]", "Sam") for text, labels, _ in rows if _CROSS_EMOTIONS.isdisjoint(labels.split(","))]


def game_talk(games: Sequence[LabelledGame], names: Sequence[str]) -> list[str]:
    """Lines, and forum posts' sentences, from hidden-team games. Made-up `names` stand in for the players' own."""
    by_source: dict[str, list[Said]] = defaultdict(list)
    for game in sorted(games, key=lambda game: game.id):
        if game.teams and game.source not in JUDGED_ONLY:
            by_source[game.source] += said_in(game.history)
    rng, talk = random.Random(0), []
    for _, lines in sorted(by_source.items()):
        for place, said in enumerate(rng.sample(lines, min(len(lines), _LINES_PER_SOURCE))):
            text = _renamed(said, rng.choice(names))
            whole = place < _WHOLE_POSTS and len(text) < _LONGEST_POST
            talk += [text] if whole else filter(None, _SENTENCE_END.split(text))
    return rng.sample(talk, len(talk))


def _renamed(said: Said, name: str) -> str:
    text, tokens = said.tokens()
    for start, end in tokens[tokens["seat"] != NOBODY][["start", "end"]].tolist()[::-1]:
        text = text[:start] + name.encode() + text[end:]
    return text.decode()


def _conda(corpora: Path) -> list[dict[str, str]]:
    return _rows(corpora / "tone/conda.csv.gz")


def _rows(file: Path) -> list[dict[str, str]]:
    with gzip.open(file, "rt", encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines))
