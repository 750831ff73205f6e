"""What the act model learns from besides a corpus's own labels. All of it is model-labelled.

`data/labels.jsonl` and `data/taught.npz` hold only keys and labels. The text comes from the games and corpora that
training is given, so a game that is held out contributes nothing.
"""

import csv
import gzip
import random
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from ...schemas.events import ACTS, Act, GameStart, Message
from ..base.corpus import LabelledGame, TrainingData
from ..base.messages import Said, said_in
from ..base.text.name_kernel import empty_keys
from ..base.text.noise import gibberish
from ..base.text.token_kernel import NOBODY

DATA = Path(__file__).parent / "data"
TAUGHT = DATA / "taught.npz"
_SENTENCE_BREAK = re.compile(r"(?<=[.!?]) +|\s*\n\s*")
_NO_NAMES = empty_keys(0)
_NOISE_LINES = 700


class TaughtLine(NamedTuple):
    said: Said
    chances: np.ndarray
    """For each act."""


class _Labels(msgspec.Struct):
    of: str
    """A game's id, or the name of a text corpus."""
    keys: list[int]
    acts: str
    """A digit for each key: the act's index."""


def certain(said: Said, act: int) -> TaughtLine:
    return TaughtLine(said, np.eye(len(ACTS), dtype=np.float32)[act])


def _alone(text: str) -> Said:
    return Said(0, text, _NO_NAMES, NOBODY, np.nan)


def sentences(text: str) -> list[str]:
    return _SENTENCE_BREAK.split(text.strip())


def written_games(file: Path) -> list[LabelledGame]:
    """Simulated dialogues, as lines of `act|speaker|text` with a blank line between dialogues."""
    games = []
    for number, dialogue in enumerate(file.read_text(encoding="utf-8").strip().split("\n\n")):
        game, rows = f"{file.stem}-{number}", [line.split("|", 2) for line in dialogue.strip().splitlines()]
        start = GameStart(game=game, kind="chat", players=sorted({speaker for _, speaker, _ in rows}))
        talk = [Message(game=game, player=speaker, text=text) for _, speaker, text in rows]
        acts = {n: msgspec.convert(act, Act) for n, (act, _, _) in enumerate(rows, 1)}
        games.append(LabelledGame(game, file.stem, list(enumerate([start, *talk])), acts))
    return games


def written_for_training() -> list[LabelledGame]:
    return [game for file in sorted((DATA / "written").glob("*.txt")) for game in written_games(file)]


def own_lessons(game: LabelledGame) -> list[TaughtLine]:
    return [certain(said, ACTS.index(game.acts[said.n])) for said in said_in(game.history, game.acts)]


class Texts:
    """Finds lines by key: a game's by `seq`, a text corpus's by its id or row.

    Games with act labels of their own are left out, since the model is judged on those.
    """

    def __init__(self, data: TrainingData) -> None:
        self.games = {game.id: game for game in data.games if not game.acts}
        self.corpora = dict(_text_corpora(data.corpora / "tone")) if data.corpora else {}

    def find(self, name: str, keys: Collection[int] | None = None) -> dict[int, Said]:
        """Those of the keys that are present, or all that there are."""
        if name in self.games:
            history = self.games[name].history
            seqs = {n: e.seq for n, e in history if e.seq is not None and (keys is None or e.seq in keys)}
            return {seqs[said.n]: said for said in said_in(history, seqs)}
        texts = self.corpora.get(name, {})
        present = texts if keys is None else [key for key in keys if key in texts]
        return {key: _alone(texts[key]) for key in present}


def _text_corpora(folder: Path) -> Iterator[tuple[str, dict[int, str]]]:
    if (file := folder / "conda.csv.gz").exists():
        with gzip.open(file, "rt", encoding="utf-8", newline="") as rows:
            yield "conda", {int(row["Id"]): row["utterance"].replace(" [SEPA]", "") for row in csv.DictReader(rows)}
    if (file := folder / "goemotions-train.tsv.gz").exists():
        with gzip.open(file, "rt", encoding="utf-8") as rows:
            yield "goemotions", dict(enumerate(row.partition("\t")[0] for row in rows))


def written_lessons() -> list[TaughtLine]:
    return [lesson for game in written_for_training() for lesson in own_lessons(game)]


def labelled_lessons(texts: Texts) -> list[TaughtLine]:
    """The extra labels on corpus text."""
    lessons = []
    for labels in msgspec.json.Decoder(_Labels).decode_lines((DATA / "labels.jsonl").read_bytes()):
        acts = dict(zip(labels.keys, map(int, labels.acts), strict=True))
        lessons += [certain(said, acts[key]) for key, said in texts.find(labels.of, acts).items()]
    return lessons


def noise_lessons() -> list[TaughtLine]:
    """Generated lines of the act `other`, which is too rare and too varied to learn from real ones alone."""
    rng = random.Random(0)
    return [certain(_alone(gibberish(rng)), ACTS.index("other")) for _ in range(_NOISE_LINES)]


def taught_lessons(texts: Texts) -> list[TaughtLine]:
    """The teacher's labels. A row is one sentence of a line, or with `sentence` -1 the whole line."""
    if not TAUGHT.exists():
        return []
    with np.load(TAUGHT) as saved:
        names, source, key, sentence, shares = (
            saved[name] for name in ("names", "source", "key", "sentence", "shares")
        )
    chances = shares.astype(np.float32) / shares.sum(axis=1, keepdims=True, dtype=np.float32)
    lessons = []
    for number, name in enumerate(names.tolist()):
        rows = np.flatnonzero(source == number)
        found = texts.find(name, dict.fromkeys(key[rows].tolist()))
        for row in rows:
            if (said := found.get(key[row])) and sentence[row] < len(parts := sentences(said.text)):
                text = said.text if sentence[row] < 0 else parts[sentence[row]]
                lessons.append(TaughtLine(said._replace(text=text), chances[row]))
    return lessons
