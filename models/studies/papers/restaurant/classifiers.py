"""The study's classifiers, and the experiments that it runs on both of its problems."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import AdaBoostClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics.pairwise import polynomial_kernel, rbf_kernel
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier

from ....experiments import metrics
from ....experiments.folds import Fold, grouped_folds
from ....experiments.results import Cell, ResultTable
from ....experiments.runner import Metric, OutOfFold, cross_validate, learning_curve
from ....experiments.selection import TopInformationGain
from ....experiments.significance import with_interval
from ..plan import Experiment

_TOKEN = r"\w+(?:'\w+)?|[^\w\s]"
_BOOSTED_FEATURES = 100
_FEATURE_COUNTS = (5, 25, 100, 200, 500, 1000, 2000)


class WordBayes(MultinomialNB):
    """Takes row weights relative to their mean, since AdaBoost's sum to 1."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Any:
        return super().fit(X, y, None if sample_weight is None else sample_weight / np.mean(sample_weight))


class Boosted(AdaBoostClassifier):
    """Where naive Bayes is no better than chance on its own training rows, it stands alone instead of failing."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Any:
        try:
            return super().fit(X, y, sample_weight)
        except ValueError as error:
            if "worse than random" not in str(error):
                raise
            self.estimators_, self.estimator_weights_ = [copy(BAYES).fit(X, y)], np.ones(1)
            return self


COMMONEST = DummyClassifier(strategy="most_frequent")
BAYES = WordBayes(alpha=0.1)  # Rows have unit length, so a whole count of smoothing would drown them.
LINEAR = LinearSVC(random_state=0)
TREE = DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2, random_state=0)


def count_words(texts: list[str]) -> Any:
    """The bag of words, unstemmed, with marks as words. A column that no training row uses teaches nothing."""
    counts: Any = CountVectorizer(token_pattern=_TOKEN).fit_transform([text.strip() or "." for text in texts])
    return counts.astype(float)


@dataclass
class Problem:
    """Labelled rows, and the `weighting` step that each fold fits before its classifier."""

    title: str
    rows: Any
    labels: np.ndarray
    games: np.ndarray
    weighting: Any
    fold_count: int
    description: str

    @cached_property
    def folds(self) -> list[Fold]:
        return grouped_folds(self.games, self.fold_count)

    @property
    def measure(self) -> tuple[str, Metric]:
        """For tables of one figure. Two lopsided classes give every model the same accuracy."""
        return ("AUC", metrics.auc) if len(set(self.labels)) == 2 else ("accuracy", metrics.accuracy)

    def test(self, *steps: Any) -> OutOfFold:
        return cross_validate(make_pipeline(self.weighting, *steps), self.rows, self.labels, self.folds)

    def figures(self, result: OutOfFold) -> list[Cell]:
        """Accuracy and macro F1, and AUC if there are two classes."""
        figures = [with_interval(metrics.accuracy, result, self.games), metrics.macro_f1(result)]
        return [*figures, metrics.auc(result)] if len(result.classes) == 2 else figures

    def compare(self, heading: str, models: Mapping[str, Any], note: str = "") -> ResultTable:
        rows = [[name, *self.figures(self.test(model))] for name, model in models.items()]
        columns = ("Model", "Accuracy", "Macro F1", "AUC")[: len(rows[0])]
        return ResultTable(f"{self.title}: {heading}", columns, rows, note)


def full_comparison(problem: Problem) -> list[Experiment]:
    return [partial(step, problem) for step in (families, kernels, selection, curve)]


def families(problem: Problem) -> ResultTable:
    models = {"commonest class": COMMONEST, "naive Bayes": BAYES, "linear SVM": LINEAR, "decision tree": TREE}
    for rounds in (1, 50, 100):
        boosted = Boosted(BAYES, n_estimators=rounds, random_state=0)
        models[f"AdaBoost on naive Bayes, {rounds}"] = make_pipeline(TopInformationGain(_BOOSTED_FEATURES), boosted)
    note = (
        f"{problem.description} {len(problem.folds)} folds split by game; the 95% intervals resample games. "
        f"AdaBoost has the {_BOOSTED_FEATURES} most telling features and at most the given rounds."
    )
    return problem.compare("classifiers", models, note)


def kernels(problem: Problem) -> ResultTable:
    models = {
        f"polynomial, degree {degree}": _svm(partial(polynomial_kernel, degree=degree, gamma=1, coef0=0))
        for degree in range(1, 6)
    }
    models |= {
        f"RBF, gamma {gamma:g}, C {cost}": _svm(partial(rbf_kernel, gamma=gamma), cost)
        for gamma in (0.01, 0.1, 1.0)
        for cost in (1, 2)
    }
    return problem.compare("SVM kernels", models)


def _svm(kernel: Any, cost: float = 1.0) -> SVC:
    # Given a function, SVC computes each kernel value once rather than once for each pair of classes.
    return SVC(kernel=kernel, C=cost)


def selection(problem: Problem) -> ResultTable:
    features = problem.rows.shape[1]
    name, metric = problem.measure
    rows = [
        [count, *(metric(problem.test(TopInformationGain(count), model)) for model in (BAYES, LINEAR))]
        for count in (*(count for count in _FEATURE_COUNTS if count < features), features)
    ]
    title, note = f"{problem.title}: {name} by number of features", "Chosen by information gain inside each fold."
    return ResultTable(title, ("Features", "Naive Bayes", "Linear SVM"), rows, note)


def curve(problem: Problem) -> ResultTable:
    curves = [
        learning_curve(make_pipeline(problem.weighting, model), problem.rows, problem.labels, problem.folds)
        for model in (BAYES, LINEAR, TREE)
    ]
    name, metric = problem.measure
    rows = [[points[0][0], *(metric(result) for _, result in points)] for points in zip(*curves, strict=True)]
    columns = ("Training rows", "Naive Bayes", "Linear SVM", "Decision tree")
    return ResultTable(f"{problem.title}: {name} by training size", columns, rows)
