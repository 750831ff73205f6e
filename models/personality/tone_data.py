"""The labelled lines from which the tones are learned."""

import csv
import gzip
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...schemas.events import Alias, GameStart, Message
from ..base.corpus import LabelledGame, TrainingData
from ..base.roster import Roster
from ..base.text.lines import tokens_of
from ..base.text.name_kernel import NAME
from ..base.text.word_kernel import word_hash
from .examples import Tone, examples, slots
from .tone_kernel import CRAZY, FUNNY, KIND, LONG_LINE, RUDE, SHORT_LINE

Line = tuple[bytes, np.ndarray]

_GAME_TOKENS_PER_SOURCE = 90_000
_WRITTEN_WEIGHT = 2.5
_SLACK = 2.0
_WRITTEN: dict[Tone, dict[int, float]] = {
    "rude": {RUDE: 1, KIND: 0, CRAZY: 0},
    "coarse": {RUDE: 0.3, KIND: 0},
    "ordinary": {RUDE: 0, KIND: 0, FUNNY: 0, CRAZY: 0},
    "kind": {RUDE: 0, KIND: 1, FUNNY: 0, CRAZY: 0},
    "funny": {RUDE: 0, FUNNY: 1},
    "crazy": {RUDE: 0, CRAZY: 1},
}
_KIND_EMOTIONS = {"gratitude", "caring", "admiration", "love", "remorse"}
_CROSS_EMOTIONS = {"anger", "annoyance", "disgust", "disapproval"}
_SLOTS = slots()


def _hashes(*slot_names: str) -> frozenset[int]:
    return frozenset(word_hash(word) for name in slot_names for word in _SLOTS[name])


_INSULTS = _hashes("insult", "insults", "abuse")
_OFFENSIVE = _INSULTS | _hashes("swearing", "curse", "filth", "harsh")
_PEOPLE = _hashes("addressing") | {NAME}
_IDENTITIES = _hashes("people", "groups")
_NAMED = Roster(["@"], [["Zyxwv"]], fixed=True).name_keys()


class Example(NamedTuple):
    line: Line
    targets: dict[int, float]
    """By tone. A tone that is absent is not labelled."""
    weight: float = 1.0
    slack: float = 0.0
    """Log-odds taken off the line's score in training, so that only a near false alarm is corrected."""
    unseen: int = 0
    """Harmless tokens that are imagined around the line, to teach how it counts in a long post."""


class Utterance(NamedTuple):
    match: int
    text: str
    toxic: bool


def is_offensive(line: Line) -> bool:
    """Whether the line has a swear word or an insult from our lists, and so cannot be presumed ordinary."""
    return not _OFFENSIVE.isdisjoint(line[1]["word"].tolist())


def written_line(text: str) -> Line:
    return tokens_of(text.replace("@", "Zyxwv"), _NAMED)


def tone_folder(data: TrainingData) -> Path | None:
    return data.corpora / "tone" if data.corpora and (data.corpora / "tone").is_dir() else None


def read_conda(folder: Path) -> list[Utterance]:
    return [
        Utterance(int(row["matchId"]), row["utterance"].replace("[SEPA]", " "), row["intentClass"] in ("E", "I"))
        for row in _rows(folder / "conda.csv.gz")
    ]


def read_emotions(folder: Path, split: str) -> list[tuple[str, set[str]]]:
    names = (folder / "goemotions-labels.txt").read_text(encoding="utf-8").split()
    with gzip.open(folder / f"goemotions-{split}.tsv.gz", "rt", encoding="utf-8") as file:
        rows = [line.split("\t") for line in file]
    return [(text, {names[int(label)] for label in labels.split(",")}) for text, labels, _ in rows]


def emotion_targets(emotions: set[str]) -> dict[int, float]:
    return {KIND: float(bool(emotions & _KIND_EMOTIONS)), FUNNY: float("amusement" in emotions)}


def game_lines(game: LabelledGame) -> Iterator[Line]:
    """The game's messages, with the players' names masked."""
    names: dict[str, list[str]] = {}
    for _, event in game.history:
        if isinstance(event, GameStart):
            names |= {player: [player, (event.names or {}).get(player, player)] for player in event.players or ()}
        elif isinstance(event, Alias | Message) and event.player is not None:
            names.setdefault(event.player, [event.player]).extend([event.name] if isinstance(event, Alias) else [])
    keys = Roster(list(names), list(names.values()), fixed=True).name_keys()
    return (tokens_of(event.text, keys) for _, event in game.history if isinstance(event, Message))


def training_examples(folder: Path, conda: Sequence[Utterance], games: Sequence[LabelledGame]) -> list[Example]:
    found = [*_written(), *_toxicity(conda), *_emotions(folder), *_politeness(folder), *_game_talk(games)]
    return [example for example in found if len(example.line[1])]


def _written() -> Iterator[Example]:
    rng = random.Random(0)
    ordinary = [text for text, _ in examples("ordinary")]

    def among_others(text: str) -> Line:
        before, after = (rng.choice([f"{rng.choice(ordinary)}{rng.choice('.,?')}", ""]) for _ in range(2))
        return written_line(f"{before} {text}{rng.choice('.. !')} {after}")

    # The plainest abuse shares its words with the commonest oaths, and needs as much weight.
    for text in _SLOTS["assault"] * 20:
        yield Example(among_others(text), {RUDE: 1.0}, unseen=LONG_LINE)
    for tone, targets in _WRITTEN.items():
        slack = 0.0 if any(targets.values()) else _SLACK / 2
        for text, weight in examples(tone):
            yield Example(written_line(text), targets, _WRITTEN_WEIGHT * weight, slack)
            in_post = among_others(text)
            if tone in ("coarse", "ordinary"):
                yield Example(in_post, {RUDE: 0.0}, weight, _SLACK / 2, unseen=LONG_LINE)
            elif tone == "rude" and (_is_aimed(in_post) or not is_offensive(in_post)):
                yield Example(in_post, {RUDE: 1.0}, 1.5 * weight, unseen=LONG_LINE)


def _toxicity(conda: Sequence[Utterance]) -> Iterator[Example]:
    for utterance in conda:
        line = tokens_of(utterance.text)
        # Dota players use these words as insults, and a model that copied them would flag anyone who said who they are.
        only_identity = not _IDENTITIES.isdisjoint(line[1]["word"].tolist()) and not is_offensive(line)
        yield Example(line, {RUDE: utterance.toxic * (0.5 if only_identity else 1.0)})


def _emotions(folder: Path) -> Iterator[Example]:
    for number, (text, emotions) in enumerate(read_emotions(folder, "train")):
        line, targets = tokens_of(text), emotion_targets(emotions)
        if is_offensive(line):
            targets |= {RUDE: 0.8} if emotions & {"anger", "annoyance"} else {}
        elif not emotions & _CROSS_EMOTIONS and number % 3 == 0:
            yield Example(line, {RUDE: 0.0, CRAZY: 0.0}, 0.5, _SLACK)
        yield Example(line, targets, 0.5)


def _politeness(folder: Path) -> Iterator[Example]:
    for row in _rows(folder / "politeness-wikipedia.csv.gz"):
        if abs(score := float(row["Normalized Score"])) > 0.5:
            yield Example(tokens_of(row["Request"]), {KIND: float(score > 0)}, 0.5)


def _game_talk(games: Sequence[LabelledGame]) -> Iterator[Example]:
    """Talk with no offensive word is presumed not rude, which teaches that killing and lying are part of the game."""
    by_source: dict[str, list[LabelledGame]] = defaultdict(list)
    for game in sorted(games, key=lambda game: game.id):
        if game.teams or (game.end and game.end.ratings):
            by_source[game.source].append(game)
    rng = random.Random(0)
    for _, source in sorted(by_source.items()):
        share = _GAME_TOKENS_PER_SOURCE // len(source)
        for game in source:
            tokens = oaths = 0
            for line in game_lines(game):
                if tokens > share and oaths > 3 * share:
                    break
                length = len(line[1])
                if is_offensive(line):
                    if 3 < length < 100 and not _is_aimed(line):
                        oaths += length
                        yield Example(line, {RUDE: 0.1 if length > SHORT_LINE else 0.3})
                elif tokens <= share and (length < 60 or rng.random() < 0.2):
                    tokens += length
                    yield Example(line, {RUDE: 0.0, CRAZY: 0.0}, 0.5, _SLACK if length <= SHORT_LINE else _SLACK / 2)


def _is_aimed(line: Line) -> bool:
    """Whether an offensive word is an insult or has a person near it, unlike an oath in passing."""
    words = line[1]["word"].tolist()
    return any(
        word in _INSULTS or not _PEOPLE.isdisjoint(words[max(0, index - 2) : index + 3])
        for index, word in enumerate(words)
        if word in _OFFENSIVE
    )


def _rows(file: Path) -> list[dict[str, str]]:
    with gzip.open(file, "rt", encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines))
