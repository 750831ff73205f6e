"""Labelled games, and how they are split."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import msgspec

from ...schemas.events import Act, GameEnd, Label, Message, Team
from ...schemas.predictions import Move
from .history import History


class Checkpoint(msgspec.Struct):
    """A moment at which suspicion is judged."""

    n: int
    round: int
    alive: list[str]
    voted_out: str | None = None


@dataclass
class LabelledGame:
    """`source` names the file, for reporting and for balancing folds. No model may use it as a feature."""

    id: str
    source: str
    history: History
    acts: dict[int, Act] = field(default_factory=dict)
    """By the message's `n`."""
    moves: dict[int, list[Move]] | None = None
    """By `n`. None if the game's moves were not labelled; otherwise a message that is absent has none."""
    checkpoints: list[Checkpoint] = field(default_factory=list)

    def __post_init__(self) -> None:
        messages = {n for n, event in self.history if isinstance(event, Message)}
        self.acts |= {e.of: e.act for _, e in self.history if isinstance(e, Label) and e.act and e.of in messages}

    @cached_property
    def end(self) -> GameEnd | None:
        return next((event for _, event in self.history if isinstance(event, GameEnd)), None)

    @property
    def until_end(self) -> History:
        """The history through its first `game_end`, as the learner is shown it."""
        ends = (place for place, (_, event) in enumerate(self.history, 1) if event is self.end)
        return self.history[: next(ends, None)]

    @property
    def teams(self) -> dict[str, Team]:
        return (self.end and self.end.teams) or {}


@dataclass
class TrainingData:
    games: list[LabelledGame]
    corpora: Path | None = None
    """The reference corpora's folder, if that is what was given. It also holds `tone/` and `oneshot/`."""


def who_is_wolf(players: Iterable[str], teams: Mapping[str, str]) -> dict[str, bool]:
    """Those of the players whose side is known. One whom `teams` leaves out is known only if it lists no villager."""
    rest_are_village = bool(teams) and "village" not in teams.values()
    return {player: teams.get(player) == "wolf" for player in players if rest_are_village or player in teams}


def fold_numbers(games: Iterable[LabelledGame], folds: int) -> dict[str, int]:
    """Each game's fold. A source is spread evenly, in the same way whichever other sources are present."""
    by_source: dict[str, list[str]] = defaultdict(list)
    for game in games:
        by_source[game.source].append(game.id)
    # Sources too small to fill the folds, such as one file for each game, are spread together.
    small = [game_id for ids in by_source.values() if len(ids) < folds for game_id in ids]
    return {
        game_id: rank % folds
        for ids in [small, *(ids for ids in by_source.values() if len(ids) >= folds)]
        for rank, game_id in enumerate(sorted(ids, key=lambda game_id: hashlib.sha256(game_id.encode()).digest()))
    }


def split_by_game(games: Sequence[LabelledGame], folds: int) -> list[tuple[list[LabelledGame], list[LabelledGame]]]:
    """(training games, held-out games) for each fold."""
    fold = fold_numbers(games, folds)
    return [([g for g in games if fold[g.id] != k], [g for g in games if fold[g.id] == k]) for k in range(folds)]
