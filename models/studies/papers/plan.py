"""What the studies share: tables that are computed one after another, on each community's games."""

import random
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from joblib import parallel_config
from sklearn.exceptions import ConvergenceWarning

from ...base.corpus import LabelledGame
from ...experiments.results import Progress, ResultTable

FOLDS = 10
MIN_GAMES = 5
Experiment = Callable[[], ResultTable]


def run(experiments: Sequence[Experiment], progress: Progress, jobs: int) -> list[ResultTable]:
    tables = []
    progress(0, len(experiments))
    with warnings.catch_warnings(), parallel_config(n_jobs=jobs):
        # The papers' settings include fits that have no optimum, such as an unpenalised one on separable rows.
        warnings.simplefilter("ignore", ConvergenceWarning)
        for experiment in experiments:
            tables.append(experiment())
            progress(len(tables), len(experiments))
    return tables


def not_run(title: str, reason: str) -> list[Experiment]:
    return [lambda: ResultTable(title, note=f"Not run: {reason}.")]


def by_source(games: Iterable[LabelledGame]) -> dict[str, list[LabelledGame]]:
    """Each file's games. Files with too few to stand alone are joined."""
    files, joined = defaultdict(list), defaultdict(list)
    for game in games:
        files[game.source].append(game)
    small = [name for name, held in files.items() if len(held) < MIN_GAMES]
    for name, held in files.items():
        joined[f"{len(small)} small files" if name in small and len(small) > 1 else name] += held
    return dict(joined)


def sample_games(games: Sequence[LabelledGame], most: int) -> list[LabelledGame]:
    """The same games whatever order they come in."""
    return random.Random(0).sample(sorted(games, key=lambda game: game.id), min(most, len(games)))
