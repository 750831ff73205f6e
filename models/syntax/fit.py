"""Fits the syntax model on finished games."""

from collections import Counter
from typing import Any

import msgspec
import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import logit
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import Ridge

from ..base.component import FitJob
from ..base.model import Parts
from ..deception.belief_kernel import SYNTAX_PRIOR_LINES
from ..experiments.counting import rank_auc
from ..experiments.folds import grouped_folds
from ..experiments.runner import cross_validate
from .component import Syntax
from .model import FILE, FORMAT, Saved, line_features
from .talk import Talk, parse_sample, players_talk

_CHARACTERS = 4_000_000
_MIN_GAMES = 5
_MIN_PLAYERS_A_FEATURE = 5
_RIDGE = 1.0
_SLOPE_PRIOR = 4.0
"""The standard deviation of the slope's prior. A slope near 5 trusts the regression in full."""


def can_fit(job: FitJob) -> bool:
    """Always, so that a request for it with too few games is told why."""
    return True


def fit(job: FitJob) -> Parts:
    """A ridge regression gives the weights' direction. Its scores on unseen games set their size, which may be zero."""
    talks = players_talk(job.data.games)
    sides = {(talk.game, talk.wolf) for talk in talks}
    talks = [talk for talk in talks if (talk.game, not talk.wolf) in sides]
    names, game = np.unique([talk.game for talk in talks], return_inverse=True)
    if len(names) < _MIN_GAMES:
        raise ValueError(
            f"the syntax model needs {_MIN_GAMES} games with `teams` in which both sides spoke; found {len(names)}"
        )
    vectorizer = DictVectorizer()
    rows: Any = vectorizer.fit_transform(map(_player_features, talks, parse_sample(talks, _CHARACTERS)))
    common = np.flatnonzero((rows != 0).sum(axis=0).ravel() >= _MIN_PLAYERS_A_FEATURE)
    rows = rows[:, common]
    wolf = np.array([talk.wolf for talk in talks], dtype=float)
    # Judged against their own game's share of wolves, so that a community's style is not taken for evidence.
    prior = (np.bincount(game, wolf) / np.bincount(game))[game]
    ridge = Ridge(_RIDGE, fit_intercept=False, solver="lsqr")
    held_out = cross_validate(ridge, rows, wolf - prior, grouped_folds(game, 5)).predicted
    weights = _slope(held_out, wolf, prior) * ridge.fit(rows, wolf - prior).coef_
    features = zip(vectorizer.get_feature_names_out()[common].tolist(), weights.round(6).tolist(), strict=True)
    saved = Saved(FORMAT, {name: weight for name, weight in features if weight}, _auc_within(held_out, wolf, game))
    return {f"{Syntax.name}/{FILE}": msgspec.json.encode(saved)}


def _player_features(talk: Talk, parsed: list[Counter[str]]) -> dict[str, float]:
    """What the stream would have summed by the end of the game, estimated from the sampled lines."""
    scale = len(talk.lines) / (len(talk.lines) + SYNTAX_PRIOR_LINES) / len(parsed)
    sums: dict[str, float] = {}
    for counts in parsed:
        for name, value in line_features(counts).items():
            sums[name] = sums.get(name, 0.0) + scale * value
    return sums


def _slope(scores: np.ndarray, wolf: np.ndarray, prior: np.ndarray) -> float:
    def loss(slope: float) -> float:
        log_odds = logit(prior) + slope * scores
        return float(np.sum(np.logaddexp(0, log_odds) - wolf * log_odds)) + (slope / _SLOPE_PRIOR) ** 2 / 2

    best: Any = minimize_scalar(loss)
    return max(float(best.x), 0.0)


def _auc_within(scores: np.ndarray, wolf: np.ndarray, game: np.ndarray) -> float:
    return round(float(np.mean([rank_auc(wolf[game == g] == 1, scores[game == g]) for g in np.unique(game)])), 3)
