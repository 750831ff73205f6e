"""Three ways to judge a classifier: soundly, as the paper appears to, and that again with nothing to learn."""

from typing import Any

import numpy as np

from ....experiments import metrics
from ....experiments.folds import Fold, balanced_folds, equal_priors, grouped_folds
from ....experiments.results import Cell
from ....experiments.runner import OutOfFold, cross_validate
from ....experiments.significance import with_interval
from .players import Players

COLUMNS = ("Acc.", "F1", "Prec.", "Rec.", "AUC", "Resampled acc.", "Resampled AUC", "Shuffled acc.", "Shuffled AUC")
EXPLAINED = (
    "The first five figures are split by game, with only the training rows balanced; F1, precision and recall are "
    'means over the two sides, and the 95% interval resamples games. "Resampled" is the protocol that the paper '
    "describes: balance all rows by resampling, then cross-validate, so that copies of a player fall on both sides. "
    '"Shuffled" is that protocol with the roles shuffled: what it gains over 0.5 comes from those copies.'
)
_ROUNDS = 400


def judge(estimator: Any, rows: Any, players: Players) -> list[Cell]:
    """A figure for each of `COLUMNS`."""
    wolf = players.wolf
    folds = [Fold(train[balanced(wolf[train])], test) for train, test in grouped_folds(players.game, players.folds)]
    by_game = cross_validate(estimator, rows, wolf, folds)
    figures: list[Cell] = [
        metric(by_game)
        for metric in (metrics.accuracy, metrics.macro_f1, metrics.macro_precision, metrics.macro_recall)
    ]
    figures.append(with_interval(metrics.auc, by_game, players.game, _ROUNDS))
    for labels in (wolf, np.random.default_rng(0).permutation(wolf)):
        result = _resampled_first(estimator, rows, labels, players.folds)
        figures += [metrics.accuracy(result), metrics.auc(result)]
    return figures


def balanced(wolf: np.ndarray) -> np.ndarray:
    """Row numbers as Weka's Resample draws them: as many as before, with replacement, and half of them wolves."""
    return equal_priors(wolf, len(wolf) // 2, replace=True)


def _resampled_first(estimator: Any, rows: Any, wolf: np.ndarray, folds: int) -> OutOfFold:
    drawn = balanced(wolf)
    return cross_validate(estimator, rows[drawn], wolf[drawn], balanced_folds(wolf[drawn], folds))
