"""The speech-act experiments, on all the labelled lines together."""

import random
from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from sklearn.preprocessing import Normalizer

from .....schemas.events import Message
from ....base.corpus import LabelledGame
from ....experiments import metrics
from ....experiments.results import ResultTable
from ..plan import MIN_GAMES, Experiment, by_source, not_run
from .classifiers import LINEAR, Problem, count_words, full_comparison

TITLE = "Speech acts"
MOST_LINES = 4299
"""As many as the study had. A kernel SVM's cost grows with the square of it."""


class _Line(NamedTuple):
    source: str
    game: str
    text: str
    act: str


def experiments(games: Sequence[LabelledGame], folds: int) -> list[Experiment]:
    labelled = [
        _Line(source, game.id, event.text, game.acts[n])
        for source, held in by_source(game for game in games if game.acts).items()
        for game in held
        for n, event in game.history
        if n in game.acts and isinstance(event, Message)
    ]
    lines = _even_sample(labelled)
    game_count, act_count = len({line.game for line in lines}), len({line.act for line in lines})
    if game_count < MIN_GAMES or act_count < 2:
        return not_run(
            TITLE, f"it needs 2 different acts labelled in {MIN_GAMES} games; found {act_count} in {game_count}"
        )
    sources, game_ids, texts, acts = zip(*lines, strict=True)
    sampled = (
        f", a seeded sample of {len(labelled):,} spread evenly over the sources" if len(lines) < len(labelled) else ""
    )
    description = f"{len(lines):,} labelled lines from {game_count:,} games{sampled}."
    problem = Problem(
        TITLE, count_words(list(texts)), np.array(acts), np.array(game_ids), Normalizer(), folds, description
    )
    return full_comparison(problem) + (
        [partial(_per_source, problem, np.array(sources))] if len(set(sources)) > 1 else []
    )


def _even_sample(lines: list[_Line]) -> list[_Line]:
    """Takes from each source in turn, so that a large one does not crowd out the rest."""
    taken: Counter[str] = Counter()
    turns = []
    for line in random.Random(0).sample(sorted(lines), len(lines)):
        taken[line.source] += 1
        turns.append((taken[line.source], line))
    return [line for _, line in sorted(turns)[:MOST_LINES]]


def _per_source(problem: Problem, sources: np.ndarray) -> ResultTable:
    result = problem.test(LINEAR)
    rows = []
    for source in np.unique(sources).tolist():
        own = result.take(np.flatnonzero(sources == source))
        rows.append([source, len(own.truth), metrics.accuracy(own), metrics.macro_f1(own)])
    return ResultTable(f"{TITLE}: the linear SVM by source", ("Source", "Lines", "Accuracy", "Macro F1"), rows)
