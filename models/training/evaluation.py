"""Cross-validation by game."""

from typing import NamedTuple

from ..base.model import Model
from ..experiments.results import Progress, no_progress
from .corpus import fold_numbers, split_by_game
from .judging import Marked, mark
from .trainer import Trainer


class CrossValidation(NamedTuple):
    marked: list[Marked]
    """In the order of the trainer's games, each judged by the model that did not see it."""
    models: list[Model]
    fold_of: dict[str, int]


def cross_validate(trainer: Trainer, folds: int, progress: Progress = no_progress) -> CrossValidation:
    games, models = trainer.data.games, []
    marked: dict[str, Marked] = {}
    for seen, unseen in split_by_game(games, folds):
        progress(len(models), folds)
        models.append(trainer.fit(seen))
        marked |= {game.id: mark(game, models[-1]) for game in unseen}
    return CrossValidation([marked[game.id] for game in games], models, fold_numbers(games, folds))
