"""Judges models on labelled games: as they are, or by cross-validation by game."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from ..analyzer.components import offering
from ..analyzer.engine import Engine
from ..base.component import Judge
from ..base.corpus import LabelledGame, fold_numbers, split_by_game
from ..base.model import Model
from ..experiments.results import Progress, ResultTable, no_progress
from .trainer import Trainer

_JUDGED = offering("judge")


class Marked(NamedTuple):
    """One game's answers beside the predictions, by component."""

    source: str
    judges: dict[str, Judge]


class CrossValidation(NamedTuple):
    marked: list[Marked]
    """In the order of the trainer's games, each judged by the model that did not see it."""
    models: list[Model]
    fold_of: dict[str, int]


def mark(game: LabelledGame, model: Model) -> Marked:
    judges = {component.name: component.judge(game) for component in _JUDGED}
    for step in model.derived(Engine).rerun(game.history):
        for judge in judges.values():
            judge.follow(step)
    return Marked(game.source, judges)


def cross_validate(trainer: Trainer, folds: int, progress: Progress = no_progress) -> CrossValidation:
    games, models = trainer.data.games, []
    marked: dict[str, Marked] = {}
    for seen, unseen in split_by_game(games, folds):
        progress(len(models), folds)
        models.append(trainer.fit(seen))
        marked |= {game.id: mark(game, models[-1]) for game in unseen}
    return CrossValidation([marked[game.id] for game in games], models, fold_numbers(games, folds))


def report(groups: Mapping[str, Sequence[Marked]], tasks: Collection[str]) -> list[ResultTable]:
    """A row for each group of games, in the tables for which there are labels."""
    first = next((game for games in groups.values() for game in games), Marked("", {}))
    return [
        table
        for name, judge in first.judges.items()
        if name in tasks
        for table in judge.tables({group: [game.judges[name] for game in games] for group, games in groups.items()})
        if table.rows
    ]
