"""Reads archives as training data."""

from collections import Counter

from ...models.base.corpus import LabelledGame
from ..corpora import CorpusError, attach_labels, histories, source_name
from .reading import Archives
from .source import Batch


def labelled_games(archives: Archives) -> list[LabelledGame]:
    """Each file's games, with the labels from the options' tables and from the label files beside it."""
    games = []
    for file in archives.files:
        attach_labels(found := _games_in(list(archives.read(file)), source_name(file), archives), file)
        games += found
    games += _games_in(list(archives.read_memory()), "chat", archives)
    archives.finish()
    if twice := [game for game, count in Counter(game.id for game in games).items() if count > 1]:
        raise CorpusError(f"the game {twice[0]!r} is in more than one file")
    return games


def _games_in(batches: list[Batch], source: str, archives: Archives) -> list[LabelledGame]:
    lines = [line for batch in batches for line in batch.lines]
    events = [raw for batch in batches for raw in batch.events]

    def reject(number: int, reason: str) -> None:
        archives.tally.reject(batches[0].file, lines[number - 1], reason, events[number - 1])

    return [LabelledGame(game, source, past) for game, past in histories(events, reject).items()]
