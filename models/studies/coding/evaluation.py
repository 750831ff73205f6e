"""Judges machine coding on a sheet, with every analysis in the paper."""

import math
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from ...experiments import metrics
from ...experiments.results import Cell, Progress, ResultTable, no_progress
from ...experiments.runner import OutOfFold, cross_validate, learning_curve
from ...experiments.significance import PermutationTest, permutation_test, with_interval
from . import agreement, token_tables
from .findings import Finding, Findings
from .train import CodingTask

Stage = Callable[[str], AbstractContextManager[Progress]]
"""Opens a progress bar with a name."""

BLEND, CLASSIFIER, REGRESSOR = "default coder", "forest classifier", "forest regressor"
_TRAINING_SHARES = (0.1, 0.25, 0.5)
_HISTOGRAM_BINS = 15


@dataclass(frozen=True)
class Effort:
    quick: bool = False
    """Only the chosen method's agreement with people."""
    permutations: int = 100
    permutation_trees: int = 20
    jobs: int = 1


class Contender(NamedTuple):
    estimator: Any
    rows: Any
    labels: np.ndarray
    as_codes: Callable[[OutOfFold], OutOfFold]


def contenders(lesson: CodingTask) -> dict[str, Contender]:
    """The method that the settings name comes first."""
    truth, levels, found = lesson.messages.truth, lesson.messages.levels, {}
    if lesson.settings.method == "blend":
        found[BLEND] = Contender(*lesson.classifier("blend"), truth, lambda result: result)
    found[CLASSIFIER] = Contender(*lesson.classifier("forest"), truth, lambda result: result)
    if levels is not None:
        found[REGRESSOR] = Contender(
            lesson.regressor(), lesson.counts, levels[truth], lambda result: agreement.as_codes(result, levels)
        )
    return found


def evaluate(lesson: CodingTask, effort: Effort, stage: Stage = lambda name: nullcontext(no_progress)) -> Findings:
    messages, models = lesson.messages, contenders(lesson)
    chosen = next(iter(models))
    if effort.quick:
        models = {chosen: models[chosen]}
    results = {}
    for name, (estimator, rows, labels, as_codes) in models.items():
        with stage(f"Cross-validating the {name}") as progress:
            results[name] = as_codes(
                cross_validate(estimator, rows, labels, lesson.folds, jobs=effort.jobs, progress=progress)
            )
    figures = {name: _figures(result, messages.levels) for name, result in results.items()}
    headline = figures[chosen] | {
        "method": lesson.settings.method,
        "messages": len(messages.truth),
        "codes": messages.codes,
        "language": lesson.settings.language,
        "folds": len(lesson.folds),
        "majority": float(np.bincount(messages.truth).max() / len(messages.truth)),
        "models": {name.replace(" ", "_"): figure for name, figure in figures.items()},
    }
    details = [_summary(lesson, results, figures, headline["majority"])]
    details += [agreement.human_by_computer(name, result, messages.codes) for name, result in results.items()]
    details.append(agreement.by_confidence(results[chosen]))
    if messages.second_labels is not None:
        pairs = agreement.coder_agreement(messages, results[chosen])
        headline["second_coder_kappa"] = _defined(metrics.kappa(next(iter(pairs.values()))))
        details.append(agreement.coders_table(pairs))
    if messages.treatments is not None:
        details += agreement.by_treatment(messages, results[chosen])
    if not effort.quick:
        details += [token_tables.importance(lesson), token_tables.commonest(lesson), token_tables.regressions(lesson)]
        details.append(_by_training_size(lesson, models, results, effort, stage))
    if not effort.quick and effort.permutations:
        tests = _permutation_tests(lesson, models, effort, stage)
        for name, test in tests.items():
            figures[name]["permutation_p"] = test.p
        details += [_permutation_table(tests, effort), _chance_histogram(tests[CLASSIFIER], len(messages.truth))]
    return Findings(headline, details)


def _figures(result: OutOfFold, levels: np.ndarray | None) -> dict[str, Any]:
    correlation = math.nan if levels is None else agreement.level_correlation(result, levels)
    figures = {
        "accuracy": metrics.accuracy(result),
        "kappa": metrics.kappa(result),
        "macro_f1": metrics.macro_f1(result),
        "correlation": correlation,
        "r_squared": correlation**2,
    }
    return {name: _defined(figure) for name, figure in figures.items()}


def _defined(figure: float) -> float | None:
    return figure if math.isfinite(figure) else None


def _summary(
    lesson: CodingTask, results: dict[str, OutOfFold], figures: dict[str, dict[str, Any]], majority: float
) -> Finding:
    groups, kept = lesson.messages.groups, len(token_tables.kept_tokens(lesson))
    rows: list[list[Cell]] = [
        [name, with_interval(metrics.accuracy, result, groups), *list(figures[name].values())[1:]]
        for name, result in results.items()
    ]
    rows.append(["always the commonest code", majority, 0.0, None, None, None])
    note = (
        f"{len(lesson.folds)}-fold cross-validation{', by group' if groups else ''}. The forests are the paper's "
        f"method, on {kept} tokens (language: {lesson.settings.language}). Correlation and R² are between the human "
        "and the computer's codes, where those are numbers."
    )
    columns = ["model", "accuracy (95% interval)", "kappa", "macro F1", "correlation", "R²"]
    return Finding(ResultTable("Agreement with the human codes", columns, rows, note))


def _by_training_size(
    lesson: CodingTask, models: dict[str, Contender], results: dict[str, OutOfFold], effort: Effort, stage: Stage
) -> Finding:
    sizes, accuracies = [], []
    for name, (estimator, rows, labels, as_codes) in models.items():
        with stage(f"Training the {name} on fewer messages") as progress:
            settings: Any = {"seed": lesson.settings.seed, "jobs": effort.jobs, "progress": progress}
            curve = learning_curve(estimator, rows, labels, lesson.folds, _TRAINING_SHARES, **settings)
        sizes = [size for size, _ in curve]
        accuracies.append(
            [*(metrics.accuracy(as_codes(result)) for _, result in curve), metrics.accuracy(results[name])]
        )
    sizes.append(round(float(np.mean([len(fold.train) for fold in lesson.folds]))))
    rows = list(zip(sizes, *accuracies, strict=True))
    note = "The test messages stay the same. If accuracy still climbs at the end, coding more by hand will help."
    return Finding(ResultTable("Accuracy by training size", ["messages learned from", *models], rows, note), "lines")


def _permutation_tests(
    lesson: CodingTask, models: dict[str, Contender], effort: Effort, stage: Stage
) -> dict[str, PermutationTest]:
    # Tokens that are rare in all the messages are rare in every fold, and would only slow each round.
    counts, tests = lesson.counts[:, np.sort(token_tables.kept_tokens(lesson))], {}
    for name in (name for name in models if name != BLEND):
        model = models[name]
        forest: Any = clone(model.estimator)
        with stage(f"Shuffling the codes for the {name}") as progress:
            tests[name] = permutation_test(
                forest.set_params(trees=effort.permutation_trees),
                counts,
                model.labels,
                lesson.folds,
                lambda result, as_codes=model.as_codes: metrics.accuracy(as_codes(result)),
                effort.permutations,
                seed=lesson.settings.seed,
                jobs=effort.jobs,
                progress=progress,
            )
    return tests


def _permutation_table(tests: dict[str, PermutationTest], effort: Effort) -> Finding:
    rows = [[name, test.observed, test.shuffled.mean(), test.shuffled.max(), test.p] for name, test in tests.items()]
    note = (
        f"The whole cross-validation, repeated with the codes shuffled {effort.permutations:,} times. Real and "
        f"shuffled runs alike use {effort.permutation_trees} trees. The paper's test is --permutations 2000."
    )
    columns = ["model", "accuracy", "mean when shuffled", "highest when shuffled", "p"]
    return Finding(ResultTable("Permutation test", columns, rows, note, decimals=4))


def _chance_histogram(test: PermutationTest, messages: int) -> Finding:
    right = np.rint(test.shuffled * messages).astype(int)
    width = math.ceil((np.ptp(right) + 1) / _HISTOGRAM_BINS)
    rows = []
    for place, runs in enumerate(np.bincount((right - right.min()) // width).tolist()):
        low = right.min() + place * width
        rows.append([f"{low} to {low + width - 1}" if width > 1 else str(low), runs])
    note = f"With the real codes, the {CLASSIFIER} gets {round(test.observed * messages)} right."
    return Finding(
        ResultTable("Messages coded right by chance", ["messages right", "shuffles"], rows, note), "histogram"
    )
