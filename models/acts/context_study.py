"""Does context earn its place? Each way of using it, against the same model without it."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import log_softmax
from sklearn.feature_extraction import FeatureHasher
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from ...schemas.events import ACTS
from ..base.corpus import LabelledGame, TrainingData, fold_numbers
from ..base.messages import said_in
from ..base.network.context import Judged, fit_context
from ..experiments.folds import Fold, folds_from
from ..experiments.results import Cell, ResultTable
from ..experiments.runner import cross_validate
from ..experiments.significance import bootstrap
from .context_kernel import CUE_COUNT, CUE_VALUES
from .fit import fit_network, trainable

TITLE = "Speech acts: what context adds"
_COLUMNS = ("Context", "Accuracy", "Gain", "Gain with 3 or more speakers", "Fall in log loss")
_CUE_SETS = {
    "the previous two acts, as learned weights": 2,
    "and who spoke last (the default model)": CUE_COUNT,
}
_PAST_SHARE = 0.5
_WORD_BITS = 16


def study(data: TrainingData, folds: int) -> list[ResultTable]:
    games = trainable(data.games)
    fold_of = fold_numbers(games, folds)
    if len(set(fold_of.values())) < 2 or len({act for game in games for act in game.acts.values()}) < 2:
        return [ResultTable(TITLE, note="Not run: it needs 2 different acts, labelled in 2 games of one source.")]
    lines = fit_network(data, folds=folds)[1]
    splits = folds_from([fold_of[game] for game in lines.games])
    crowds = [game.id for game in games if len({said.speaker for said in said_in(game.history)}) > 2]
    compare = partial(_compare, lines, np.isin(lines.games, crowds))
    note = (
        f"{len(lines.truth):,} lines of {len(games):,} games, in {len(splits)} folds by game. Gains are "
        "over the first row, with 95% intervals from resampling games."
    )
    return [
        ResultTable(TITLE, _COLUMNS, compare(_with_network(lines, splits), losses=True), note),
        ResultTable(
            "Speech acts: the Restaurant study's two variants, on its bag-of-words linear SVM",
            _COLUMNS[:-1],
            compare(_with_svm(games, lines, splits), losses=False),
            note,
        ),
    ]


def _with_network(lines: Judged, splits: Sequence[Fold]) -> dict[str, np.ndarray]:
    def out_of_fold(scores: Callable[[Judged, Judged], np.ndarray]) -> np.ndarray:
        result = np.zeros_like(lines.scores)
        for train, test in splits:
            result[test] = scores(lines.take(train), lines.take(test))
        return result

    def with_cues(used: int, train: Judged, test: Judged) -> np.ndarray:
        return fit_context(train, CUE_VALUES, used).apply(test)

    plain = out_of_fold(partial(with_cues, 0))
    return {
        "none": plain,
        "the study's idea: times P(act | previous act)": plain + out_of_fold(partial(_transitions, False)),
        "the same, divided by P(act)": plain + out_of_fold(partial(_transitions, True)),
    } | {name: out_of_fold(partial(with_cues, used)) for name, used in _CUE_SETS.items()}


def _transitions(relative: bool, train: Judged, test: Judged) -> np.ndarray:
    """The log chance of each act after the act that the previous line was given."""
    counts = np.ones((CUE_VALUES, len(ACTS)))
    np.add.at(counts, (train.cues[:, 0], train.truth), 1)
    after = np.log(counts / counts.sum(axis=1, keepdims=True))
    return after[test.cues[:, 0]] - relative * np.log(counts.sum(axis=0) / counts.sum())


def _with_svm(games: Sequence[LabelledGame], lines: Judged, splits: Sequence[Fold]) -> dict[str, np.ndarray]:
    by_id = {game.id: game for game in games}
    pairs = []
    for game in map(by_id.__getitem__, dict.fromkeys(lines.games.tolist())):
        talk = list(said_in(game.history))
        pasts = [talk[0]._replace(text=""), *talk[:-1]]
        pairs += [(said, past) for said, past in zip(talk, pasts, strict=True) if said.n in game.acts]
    now, past = (_bag_of_words([said.tokens() for said in side]) for side in zip(*pairs, strict=True))
    variants = {
        "none": now,
        "the previous line's scaled features, appended": sparse.hstack([now, _PAST_SHARE * past], format="csr"),
        "a linear combination of the two lines' features": now + _PAST_SHARE * past,
    }
    svm = LinearSVC(C=1.0, random_state=0)
    return {
        name: np.eye(len(ACTS))[cross_validate(svm, rows, lines.truth, splits).predicted]
        for name, rows in variants.items()
    }


def _bag_of_words(lines: list[tuple[bytes, np.ndarray]]) -> Any:
    hasher = FeatureHasher(1 << _WORD_BITS, input_type="string", alternate_sign=False)
    return normalize(hasher.transform([str(word) for word in line["word"]] for _, line in lines))


def _compare(lines: Judged, crowded: np.ndarray, scores: dict[str, np.ndarray], losses: bool) -> list[list[Cell]]:
    everywhere = np.ones_like(crowded)
    right = {name: (values.argmax(axis=1) == lines.truth).astype(float) for name, values in scores.items()}
    likely = {name: log_softmax(values, axis=1)[np.arange(len(values)), lines.truth] for name, values in scores.items()}

    def gain(figures: dict[str, np.ndarray], name: str, among: np.ndarray) -> Cell:
        change = (figures[name] - figures["none"])[among]
        if name == "none" or not len(change):
            return None
        return bootstrap(lambda rows: float(change[rows].mean()), lines.games[among])

    return [
        [name, float(right[name].mean()), gain(right, name, everywhere), gain(right, name, crowded)]
        + ([gain(likely, name, everywhere)] if losses else [])
        for name in scores
    ]
