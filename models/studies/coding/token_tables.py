"""Which tokens go with which codes."""

from typing import Any

import numpy as np
from scipy import stats

from ...experiments.results import Cell, ResultTable
from .findings import Finding
from .train import CodingTask

_IMPORTANT, _COMMONEST, _REGRESSED, _SHOWN = 30, 10, 100, 10
_SIGNIFICANCE = 0.05


def kept_tokens(lesson: CodingTask) -> np.ndarray:
    """Those that pass the rare-token cut, commonest first."""
    totals = lesson.counts.sum(axis=0)
    return np.argsort(-totals, kind="stable")[: np.count_nonzero(totals >= lesson.settings.min_count)]


def importance(lesson: CodingTask) -> Finding:
    messages = lesson.messages
    forests = {"classifier": lesson.classifier("forest")[0].fit(lesson.counts, messages.truth)}
    if messages.levels is not None:
        forests["regressor"] = lesson.regressor().fit(lesson.counts, messages.levels[messages.truth])
    shares = 100 * np.array([forest.feature_importances_ for forest in forests.values()])
    ranked = sorted(kept_tokens(lesson), key=lambda token: -shares[:, token].sum())[:_IMPORTANT]
    rows = [[lesson.tokens[token], *shares[:, token]] for token in ranked]
    note = "Each token's share of the fall in Gini impurity or squared error, in the paper's forests on all messages."
    return Finding(ResultTable("Token importance (%)", ["token", *forests], rows, note, decimals=1), "bars")


def commonest(lesson: CodingTask) -> Finding:
    kept, rows = kept_tokens(lesson), []
    for place, code in enumerate(lesson.messages.codes):
        members = np.flatnonzero(lesson.messages.truth == place)
        totals = lesson.counts[members].sum(axis=0)
        ranked = sorted(kept[totals[kept] > 0], key=lambda token: -totals[token])[:_COMMONEST]
        rows.append([code, len(members), ", ".join(f"{lesson.tokens[token]} {totals[token]:.0f}" for token in ranked)])
    return Finding(ResultTable("Commonest tokens of each code", ["code", "messages", "tokens and counts"], rows))


def regressions(lesson: CodingTask) -> Finding:
    """Each of the commonest tokens alone, fitted on 70% of the messages and checked on the rest."""
    messages, tokens = lesson.messages, kept_tokens(lesson)[:_REGRESSED]
    folds = messages.folds(10, lesson.settings.seed)
    test = np.concatenate([fold.test for fold in folds[: max(1, round(0.3 * len(folds)))]])
    train = np.setdiff1d(np.arange(len(messages.truth)), test)
    counts = lesson.counts[:, tokens].toarray()
    if messages.levels is None:
        targets = {f"is {code}": (messages.truth == place).astype(float) for place, code in enumerate(messages.codes)}
    else:
        targets = {"level": messages.levels[messages.truth]}

    rows: list[list[Cell]] = []
    strengths = []
    bar = _SIGNIFICANCE / max(len(tokens) * len(targets), 1)
    for name, target in targets.items():
        for token, column in zip(tokens, counts.T, strict=True):
            if fit := _line(column[train], target[train]):
                check = _line(column[test], target[test])
                holds = check and max(fit.pvalue, check.pvalue) < bar and fit.rvalue * check.rvalue > 0
                figures = [fit.intercept, fit.slope, fit.rvalue**2, fit.rvalue, check.rvalue if check else None]
                rows.append([lesson.tokens[token], name, *figures, "yes" if holds else "no"])
                strengths.append(abs(fit.rvalue))
    rows = [rows[place] for place in np.argsort(strengths, kind="stable")[::-1][:_SHOWN]]
    columns = ["token", "predicts", "intercept", "slope", "R²", "r, training", "r, test", "significant in both"]
    note = (
        f"The strongest of the {len(tokens)} commonest tokens, fitted on {len(train)} messages and checked on "
        f"{len(test)}. Significance is at 5%, with Bonferroni's correction for the number tried."
    )
    return Finding(ResultTable("Single-token regressions", columns, rows, note, decimals=2))


def _line(counts: np.ndarray, target: np.ndarray) -> Any:
    return stats.linregress(counts, target) if len(target) > 2 and np.ptp(counts) and np.ptp(target) else None
