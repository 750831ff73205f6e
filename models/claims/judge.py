"""Compares what was read with labelled lines, and with the roles and teams that games end with."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Self

from ...schemas.events import Message
from ...schemas.predictions import Analysis
from ...schemas.roles import TOWN
from ..base.corpus import LabelledGame
from ..base.history import Step
from ..experiments.by_game import over_games, table_of_groups
from ..experiments.counting import class_f1, confusions
from ..experiments.results import Cell, ResultTable
from .material import labels_in

_MOVES = ("accusation", "role_claim")
_PLAIN = re.compile("vanilla|townie|citizen")
_held_out = cache(lambda: labels_in("held-out.jsonl"))


class Judge:
    """Villagers mostly tell the truth, so their roles test the reading of claims without any labelled lines."""

    def __init__(self, game: LabelledGame) -> None:
        self._game, self._sample = game, _held_out().get(game.id)
        self.moves: list[list[tuple[bool, bool]]] = []
        """By line and move: whether it is in the corpus's labels, and whether it was read."""
        self.sampled: list[list[tuple[bool, bool]]] = []
        """The same for the model-labelled lines that are kept out of training, with defences last."""
        self.claims: dict[str, str] = {}
        self.checks: list[bool] = []
        self.contradictions: set[frozenset[str]] = set()

    def follow(self, step: Step) -> None:
        event, said, teams = step.event, step.analysis, self._game.teams
        self.contradictions |= {frozenset(each.players) for each in said.contradictions or ()}
        if not isinstance(event, Message):
            return
        if self._game.moves is not None:
            truth = self._game.moves.get(step.n, ())
            self.moves.append(list(zip((move in truth for move in _MOVES), _read(said), strict=False)))
        if (sample := self._sample) and event.seq in (sample.read or ()):
            labelled = (event.seq in lines for lines in (sample.accusation, sample.role_claim, sample.defence))
            self.sampled.append(list(zip(labelled, _read(said), strict=True)))
        if event.player and teams.get(event.player) == "village":
            if said.claimed_role and said.claimed_role != TOWN:
                self.claims[event.player] = said.claimed_role
            known = [check for check in said.checks or () if check.player in teams]
            self.checks += [(check.team == "village") == (teams[check.player] == "village") for check in known]

    def villagers(self) -> list[tuple[bool, bool]]:
        """For each whose role is known: whether they claimed one, and whether their last claim is right."""
        roles = {player: role.casefold() for player, role in ((self._game.end and self._game.end.roles) or {}).items()}
        return [
            (bool(claim), bool(claim) and claim in ("villager" if _PLAIN.search(role) else role))
            for player, role in roles.items()
            if self._game.teams.get(player) == "village"
            for claim in [self.claims.get(player, "").casefold()]
        ]

    def liars(self) -> list[bool]:
        """For each contradiction, whether it involves someone who is not of the village."""
        teams = self._game.teams
        return [any(teams.get(player, "village") != "village" for player in each) for each in self.contradictions]

    @classmethod
    def tables(cls, groups: Mapping[str, Sequence[Self]]) -> list[ResultTable]:
        moves = ("Lines", "Accusation F1", "Role claim F1")
        claims = (
            "Games",
            "Claims right",
            "Roles found",
            "Checks",
            "Checks right",
            "Contradictions",
            "With a non-villager",
        )
        return [
            table_of_groups("Moves", moves, groups, lambda games: _f1s([game.moves for game in games])),
            table_of_groups(
                "Held-out lines", (*moves, "Defence F1"), groups, lambda games: _f1s([game.sampled for game in games])
            ),
            table_of_groups("Claims", claims, groups, _claim_figures),
        ]


def _read(said: Analysis) -> list[bool]:
    return [*(move in (said.moves or ()) for move in _MOVES), bool(said.defended)]


def _f1s(games: Sequence[list[list[tuple[bool, bool]]]]) -> list[Cell]:
    def f1(move: int) -> Cell:
        pairs = [[line[move] for line in game] for game in games]
        return over_games(pairs, lambda rows: class_f1(confusions(rows[:, 0], rows[:, 1], 2))[1])

    games = [game for game in games if game]
    return [sum(map(len, games)), *map(f1, range(len(games[0][0])))] if games else []


def _claim_figures(games: Sequence[Judge]) -> list[Cell]:
    if not (games := [game for game in games if game.villagers()]):
        return []
    villagers = [villager for game in games for villager in game.villagers()]
    checks = [right for game in games for right in game.checks]
    liars = [liar for game in games for liar in game.liars()]
    right, found = [right for claimed, right in villagers if claimed], [right for _, right in villagers]
    return [len(games), _share(right), _share(found), len(checks), _share(checks), len(liars), _share(liars)]


def _share(values: list[bool]) -> Cell:
    return sum(values) / len(values) if values else None
