"""How the computer's codes compare with people's."""

from collections.abc import Sequence

import numpy as np

from ...experiments import metrics
from ...experiments.results import ResultTable
from ...experiments.runner import OutOfFold
from .findings import Finding
from .messages import Messages

_CONFIDENCE_STEPS = (0.9, 0.8, 0.7, 0.6, 0.5, 0.0)


def as_codes(numbers: OutOfFold, levels: np.ndarray) -> OutOfFold:
    """A regression's result, rounded to the nearest level."""
    truth, predicted = np.searchsorted((levels[1:] + levels[:-1]) / 2, [numbers.truth, numbers.predicted])
    return OutOfFold(truth, predicted, numbers.scores, np.arange(len(levels)))


def level_correlation(result: OutOfFold, levels: np.ndarray) -> float:
    return metrics.correlation(OutOfFold(levels[result.truth], levels[result.predicted], result.scores, result.classes))


def human_by_computer(name: str, result: OutOfFold, codes: Sequence[str]) -> Finding:
    counts = metrics.confusion(result)
    rows = [[code, *row, sum(row)] for code, row in zip(codes, counts.tolist(), strict=True)]
    note = f"Rows are the human codes. {counts.trace()} of {counts.sum()} agree."
    return Finding(
        ResultTable(f"Human by computer: {name}", ["human", *codes, "all"], rows, note), "grid", slice(1, -1)
    )


def by_confidence(result: OutOfFold) -> Finding:
    confidence, right = result.scores.max(axis=1), result.truth == result.predicted
    rows = []
    for least in _CONFIDENCE_STEPS:
        kept = confidence >= least
        rows.append([least, float(kept.mean()), float(right[kept].mean()) if kept.any() else None])
    note = "Use it to choose --check-below for `apply`."
    columns = ["confidence at least", "share of messages", "accuracy on them"]
    return Finding(ResultTable("Accuracy by confidence", columns, rows, note, decimals=2))


def coder_agreement(messages: Messages, result: OutOfFold) -> dict[str, OutOfFold]:
    """Each pair of coders, on the messages that both people coded."""
    second = np.array(messages.second_labels)
    both = second != ""
    if not both.any():
        raise ValueError("the second coder has no code for any of the coded messages")
    first, machine, second = (
        np.array(messages.labels)[both],
        np.array(messages.codes)[result.predicted][both],
        second[both],
    )
    classes = np.unique(np.concatenate([first, second, machine]))
    pairs = {
        "first and second coder": (first, second),
        "computer and first coder": (first, machine),
        "computer and second coder": (second, machine),
    }
    return {name: OutOfFold(*pair, result.scores[both], classes) for name, pair in pairs.items()}


def coders_table(pairs: dict[str, OutOfFold]) -> Finding:
    rows = [[name, len(pair.truth), metrics.accuracy(pair), metrics.kappa(pair)] for name, pair in pairs.items()]
    return Finding(ResultTable("Agreement beside a second coder", ["pair", "messages", "agreement", "kappa"], rows))


def by_treatment(messages: Messages, result: OutOfFold) -> list[Finding]:
    """Mean levels or, for codes that are not numbers, the share of each."""
    treatments = np.array([name or "(blank)" for name in messages.treatments or ()])
    if messages.levels is None:
        measures = {f"Share coded {code}": np.eye(len(messages.codes))[at] for at, code in enumerate(messages.codes)}
    else:
        measures = {"Mean code": messages.levels}
    parts = {name: result.take(np.flatnonzero(treatments == name)) for name in np.unique(treatments).tolist()}
    findings = []
    for title, values in measures.items():
        rows = []
        for name, part in parts.items():
            human, computer = values[part.truth].mean(), values[part.predicted].mean()
            rows.append([name, len(part.truth), human, computer, computer - human, metrics.accuracy(part)])
        columns = ["treatment", "messages", "human", "computer", "difference", "accuracy"]
        findings.append(Finding(ResultTable(f"{title} by treatment", columns, rows, decimals=2), "bars", slice(2, 4)))
    return findings
