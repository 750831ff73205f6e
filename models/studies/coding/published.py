"""Repeats the results of Penczynski (2019) on the paper's own 851 messages from coordination games."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ...experiments.results import ResultTable
from ...experiments.runner import cross_validate
from .evaluation import CLASSIFIER, REGRESSOR, contenders
from .findings import Finding
from .messages import Messages, Settings
from .train import CodingTask

_MESSAGES = 851
TEXT, GAME, LEVEL, PAYOFF, LABEL = COLUMNS = ("message", "game", "lower.lvl", "salience.payoff.x", "salience.label.x")
_SETTINGS = Settings("german", method="forest")
_ASYMMETRIC = ("ASL", "AML", "ALL", "AM2", "AM4")


def is_the_papers(columns: Sequence[str], rows: int) -> bool:
    return rows == _MESSAGES and set(COLUMNS) <= set(columns)


def beside_the_paper(column: Callable[[str], Sequence[str]], seed: int) -> Finding:
    """`column` gives the cells of one of `COLUMNS`."""
    texts, games = np.array(column(TEXT)), np.array(column(GAME))

    def right(label: str, model: str = CLASSIFIER, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        messages = Messages(texts[rows].tolist(), np.array(column(label))[rows].tolist(), games[rows].tolist())
        lesson = CodingTask(messages, replace(_SETTINGS, seed=seed))
        estimator, counts, labels, as_codes = contenders(lesson)[model]
        result = as_codes(cross_validate(estimator, counts, labels, lesson.folds))
        return result.truth == result.predicted

    by_label = right(LABEL)
    results = [
        ("level, classifier", 568, 851, right(LEVEL)),
        ("level, regressor", 536, 851, right(LEVEL, REGRESSOR)),
        ("payoff salience, asymmetric games", 353, 534, right(PAYOFF, rows=np.isin(games, _ASYMMETRIC))),
        ("label salience, game SL", 74, 105, by_label[games == "SL"]),
        ("label salience, game ALL", 99, 104, by_label[games == "ALL"]),
    ]
    rows = [
        [name, 100 * hits / total, f"{hits} of {total}", 100 * ours.mean(), f"{ours.sum()} of {len(ours)}"]
        for name, hits, total, ours in results
    ]
    note = "These are the paper's own messages. Ours is the paper's method, with the folds balanced by game."
    columns = ["result", "paper (%)", "paper", "ours (%)", "ours"]
    return Finding(ResultTable("Beside the paper", columns, rows, note, decimals=1))
