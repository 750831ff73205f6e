"""The paper's tables, for one source's players."""

from collections.abc import Iterable
from itertools import compress
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression, Perceptron
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from ....experiments.results import ResultTable
from ....experiments.significance import percentile_interval, resamples
from ....syntax.parser import DEPENDENCY, RULE, TAG
from .players import Players
from .protocols import COLUMNS, EXPLAINED, balanced, judge
from .weka import CorrelationSubset, OneAtATime, VotedPerceptron

_LOGISTIC = LogisticRegression(C=1e8)  # The paper's ridge of 1e-8.
_BASELINE = make_pipeline(StandardScaler(), _LOGISTIC)
_CLASSIFIERS = {
    "SVM": make_pipeline(MinMaxScaler(), LinearSVC(random_state=0)),
    "perceptron": make_pipeline(StandardScaler(), Perceptron(random_state=0)),
    "logistic regression": _BASELINE,
    "naive Bayes": GaussianNB(),
    "decision tree": DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2, random_state=0),
    "voted perceptron": make_pipeline(StandardScaler(), VotedPerceptron()),
    "random forest": RandomForestClassifier(random_state=0),
}
_SYNTAX_SETS = {
    "POS": (TAG,),
    "POS+dep": (TAG, DEPENDENCY),
    "POS+con": (TAG, RULE),
    "POS+syn": (TAG, DEPENDENCY, RULE),
}
_PUBLISHED_ODDS = {
    "type-token ratio": 3.49,
    "hesitations": 0.91,
    "negative emotions": 1.16,
    "motion words": 1.25,
    "sense words": 0.76,
    "exclusions": 1.31,
    "connectors": 0.92,
    "conjunctions": 0.92,
    "prepositions": 1.32,
}
_ODDS_ROUNDS = 200


def classifiers(players: Players) -> ResultTable:
    models = ((name, estimator, players.cues) for name, estimator in _CLASSIFIERS.items())
    return _table(players, "Table 1, classifiers on the cues", "Model", models, f"{players.describe()} {EXPLAINED}")


def feature_selection(players: Players) -> ResultTable:
    # The mild penalty lets Newton's method converge in a few steps, and the search makes many fits.
    judge_of_subsets = LogisticRegression(solver="newton-cholesky")
    selectors = {"CFS, best first": CorrelationSubset(), "one at a time": OneAtATime(judge_of_subsets)}
    models = [("all cues", _BASELINE, players.cues)]
    note = "Cues are chosen inside each fold. On all the players:"
    drawn = balanced(players.wolf)
    for name, selector in selectors.items():
        pipeline = make_pipeline(StandardScaler(), selector, _LOGISTIC)
        models.append((name, pipeline, players.cues))
        selector.fit(StandardScaler().fit_transform(players.cues[drawn]), players.wolf[drawn])
        kept = compress(players.cue_names, selector.kept_)
        note += f' "{name}" keeps {", ".join(kept)}.'
    return _table(players, "Table 2, feature selection for logistic regression", "Cues", models, note)


def syntax(players: Players) -> ResultTable:
    title = "Table 3, syntax features for logistic regression"
    if players.no_parser:
        return ResultTable(f"{players.source}: {title}", note=f"Not run: {players.no_parser}.")
    cues = players.cues.shape[1]
    rows: dict[str, Any] = {
        name: sparse.hstack([players.cues, players.syntax(kinds)], "csr") for name, kinds in _SYNTAX_SETS.items()
    }
    models = [("cues alone", _BASELINE, players.cues)]
    models += [(name, make_pipeline(MaxAbsScaler(), _LOGISTIC), matrix) for name, matrix in rows.items()]
    weighted = make_column_transformer(
        (MaxAbsScaler(), slice(cues)),
        (TfidfTransformer(), list(range(cues, rows["POS+syn"].shape[1]))),
        sparse_threshold=1,
    )
    models.append(("POS+syn, tf-idf", make_pipeline(weighted, _LOGISTIC), rows["POS+syn"]))
    models.append(("the same, ridge 1", make_pipeline(weighted, LogisticRegression()), rows["POS+syn"]))
    note = (
        "Each set adds to the cues: POS is tags, dep is dependency types, con is production rules read off the "
        "dependency tree, and syn is both. The last row is not in the paper, whose ridge is 1e-8."
    )
    return _table(players, title, "Features", models, note)


def odds_ratios(players: Players) -> ResultTable:
    standard = StandardScaler().fit_transform(players.cues)

    def odds(rows: np.ndarray) -> np.ndarray:
        if np.ptp(players.wolf[rows].astype(int)) == 0:
            return np.full(standard.shape[1], np.nan)
        return np.exp(LogisticRegression(solver="newton-cholesky").fit(standard[rows], players.wolf[rows]).coef_[0])

    draws = np.array([odds(rows) for rows in resamples(players.game, _ODDS_ROUNDS)])
    rows = []
    for name, ratio, drawn in zip(players.cue_names, odds(np.arange(len(standard))), draws.T, strict=True):
        interval = percentile_interval(ratio, drawn)
        side = "wolf" if interval.low > 1 else "not wolf" if interval.high < 1 else ""
        rows.append([name, interval, side, _PUBLISHED_ODDS.get(name)])
    note = (
        "The odds of being a wolf per standard deviation, with the other cues held fixed (ridge 1, since the counts "
        "overlap). The 95% intervals resample games, and one in twenty misses 1 by chance. The paper's ratios are "
        "per unit, so only their side of 1 compares."
    )
    return ResultTable(f"{players.source}: odds ratios", ("Cue", "Odds ratio", "Points to", "Published"), rows, note, 2)


def _table(
    players: Players, title: str, heading: str, models: Iterable[tuple[str, Any, Any]], note: str
) -> ResultTable:
    rows = [[name, *judge(estimator, features, players)] for name, estimator, features in models]
    return ResultTable(f"{players.source}: {title}", (heading, *COLUMNS), rows, note, decimals=2)
