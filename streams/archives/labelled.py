"""Reads archives as training data."""

from pathlib import Path

from ...models.base.corpus import LabelledGame
from ..corpora import attach_labels, histories, source_name
from .reading import Archives


def labelled_games(archives: Archives) -> list[LabelledGame]:
    """Each file's games, with the labels from the options' tables and from the label files beside it."""
    games = [game for file in archives.files for game in _games_in(file, archives)]
    archives.finish()
    return games


def _games_in(file: Path, archives: Archives) -> list[LabelledGame]:
    batches = list(archives.read(file))
    lines = [line for batch in batches for line in batch.lines]
    events = [raw for batch in batches for raw in batch.events]

    def reject(number: int, reason: str) -> None:
        archives.tally.reject(batches[0].file, lines[number - 1], reason, events[number - 1])

    games = [LabelledGame(game, source_name(file), past) for game, past in histories(events, reject).items()]
    attach_labels(games, file)
    return games
