"""The Restaurant Game study: speech acts from words, and personality from words and deeds."""

from collections.abc import Sequence

from ....base.corpus import LabelledGame
from ....base.history import Rerunner
from ....experiments.results import Progress, ResultTable, no_progress
from ..plan import FOLDS, run
from . import acts, personality


def study(
    games: Sequence[LabelledGame],
    model: Rerunner,
    progress: Progress = no_progress,
    *,
    folds: int = FOLDS,
    jobs: int = -1,
) -> list[ResultTable]:
    """Every experiment that the games have labels for. Each of the others is a table that says what it lacks."""
    return run([*acts.experiments(games, folds), *personality.experiments(games, model, folds)], progress, jobs)
