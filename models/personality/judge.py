"""Compares each player's `good` with the ratings that others gave."""

from collections.abc import Mapping, Sequence
from typing import Self

from ...schemas.events import GameEnd
from ..base.corpus import LabelledGame
from ..base.history import Step
from ..experiments.by_game import over_games, table_of_groups
from ..experiments.counting import rank_auc
from ..experiments.results import Cell, ResultTable
from .ratings import buckets


class Judge:
    def __init__(self, game: LabelledGame) -> None:
        self.players: list[tuple[bool, float]] = []

    def follow(self, step: Step) -> None:
        if isinstance(step.event, GameEnd) and (predicted := step.analysis.personality):
            for player, tags in (step.event.ratings or {}).items():
                rated = buckets(tags)
                if (lead := rated.get("good", 0) - rated.get("bad", 0)) and player in predicted:
                    self.players.append((lead > 0, predicted[player].good))

    @classmethod
    def tables(cls, groups: Mapping[str, Sequence[Self]]) -> list[ResultTable]:
        return [table_of_groups("Personality", ("Rated players", "AUC of good"), groups, _figures)]


def _figures(games: Sequence[Judge]) -> list[Cell]:
    rated = [game.players for game in games if game.players]
    if len({good for game in rated for good, _ in game}) < 2:
        return []
    return [sum(map(len, rated)), over_games(rated, lambda rows: rank_auc(rows[:, 0] > 0, rows[:, 1]))]
