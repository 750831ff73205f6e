"""Compares suspicion with a game's teams, and forecasts of the vote with its outcome."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from statistics import fmean
from typing import Self

import numpy as np

from ...schemas.events import Elimination, Event, Phase
from ..base.corpus import LabelledGame, who_is_wolf
from ..base.history import Step
from ..experiments.by_game import calibration, each_once, over_games, table_of_groups
from ..experiments.results import Cell, ResultTable
from .moments import moments_of
from .scoring import JudgedMoment, judge_moment, summarise

_SUSPICION = ("Moments", "AUC", "Round 1", "Top suspect", "Village", "Chance", "Brier skill")


class Judge:
    def __init__(self, game: LabelledGame) -> None:
        self.moments: list[JudgedMoment] = []
        self.suspicions: list[tuple[bool, float]] = []
        self.forecasts: list[tuple[float, float]] = []
        """For each vote: whether our favourite was voted out, and whether the leader was."""
        self._teams, self._judged = game.teams, moments_of(game)
        self._checkpoints = {point.n: point for point in game.checkpoints}
        self._voted_out_after = {n: out for (n, _), (_, event) in pairwise(game.history) if (out := _voted_out(event))}
        self._today: list[tuple[dict[str, float], dict[str, float]]] = []

    def follow(self, step: Step) -> None:
        self._follow_votes(step)
        if step.n in self._judged and step.analysis.suspicion is not None:
            board, point, teams = step.analysis.suspicion, self._checkpoints.get(step.n), self._teams
            board = {player: board[player] for player in (point.alive if point else board) if player in board}
            round_number = point.round if point else len(self.moments) + 1
            voted_out = point.voted_out if point else self._voted_out_after.get(step.n)
            if moment := judge_moment(board, teams, round_number, voted_out):
                self.moments.append(moment)
                self.suspicions += [(wolf, board[player]) for player, wolf in who_is_wolf(board, teams).items()]

    def _follow_votes(self, step: Step) -> None:
        """Holds a day's forecasts, each with its tally, until it is known who was voted out."""
        if step.analysis.voted_out is not None:
            chances, votes = step.analysis.voted_out, step.table.arrays.seats["votes_against"].tolist()
            self._today.append((chances, {player: votes[step.table.roster.seat_of[player]] for player in chances}))
        elif (out := _voted_out(step.event)) or isinstance(step.event, Phase):
            self.forecasts += [(_hit(ours, out), _hit(tally, out)) for ours, tally in self._today if out in ours]
            self._today = []

    @classmethod
    def tables(cls, groups: Mapping[str, Sequence[Self]]) -> list[ResultTable]:
        suspicions = [pair for game in each_once(groups) for pair in game.suspicions]
        columns = ("Votes", "Our favourite", "The leader", "Gain")
        return [
            table_of_groups("Suspicion", _SUSPICION, groups, _suspicion),
            calibration("Calibration of suspicion", "Wolves", suspicions),
            table_of_groups("Who will be voted out", columns, groups, _forecasts),
        ]


def _voted_out(event: Event) -> str | None:
    return event.player if isinstance(event, Elimination) and event.cause == "vote" else None


def _hit(scores: dict[str, float], out: str | None) -> float:
    """A tie shares the credit."""
    highest = max(scores.values())
    return fmean(player == out for player, score in scores.items() if score == highest)


def _suspicion(games: Sequence[Judge]) -> list[Cell]:
    if not (every := [moment for game in games for moment in game.moments]):
        return []
    auc = over_games([[moment.auc for moment in game.moments] for game in games if game.moments], np.mean)
    return [len(every), auc, *summarise(every)[1:]]


def _forecasts(games: Sequence[Judge]) -> list[Cell]:
    if not (votes := [game.forecasts for game in games if game.forecasts]):
        return []
    ours, leader = np.concatenate(votes).T
    return [len(ours), ours.mean(), leader.mean(), over_games(votes, lambda rows: (rows[:, 0] - rows[:, 1]).mean())]
