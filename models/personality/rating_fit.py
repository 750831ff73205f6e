"""Fits the ratings to rated games, starting from the rules."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from .kernel import HEARD, RATINGS, SIGN_COUNT, WORD_BITS
from .parts import RatingWeights, no_words
from .portraits import Portrait
from .rules import rule_weights

# How far each kind of weight is expected to stray from its rule, which for a word is 0.
_SIGN_SPREAD = 1.0
_WORD_SPREAD = 0.3
_MUTUAL = 1.5
_MIN_USERS = 4


def fit_ratings(portraits: Sequence[Portrait]) -> RatingWeights:
    signs, words = rule_weights(), no_words()
    for column, rating in enumerate(RATINGS):
        rated = [portrait for portrait in portraits if rating in portrait.targets]
        if not rated:
            continue
        said = _matrix([portrait.said for portrait in rated])
        heard = _matrix([portrait.heard if rating == "good" else {} for portrait in rated])
        users = np.bincount(said.indices, minlength=len(words))
        rows = np.flatnonzero(users >= _MIN_USERS)
        spread = _WORD_SPREAD * (1 + np.log(len(rated) / users[rows]))
        said, heard = said[:, rows] * spread, heard[:, rows] * spread
        shown = np.array([portrait.signs for portrait in rated])
        # Liking is largely mutual, so each word also has a weight that is the same whoever said it.
        features = sparse.hstack([shown * _SIGN_SPREAD, said, heard, (said + heard) * _MUTUAL], format="csr")
        truth, weight = np.array([portrait.targets[rating] for portrait in rated], float).T
        change = _logistic_regression(features, shown @ signs[column], truth, weight)
        signs[column] += change[:SIGN_COUNT] * _SIGN_SPREAD
        own, partners, mutual = change[SIGN_COUNT:].reshape(3, -1) * spread
        words[rows, column] = own + mutual * _MUTUAL
        if rating == "good":
            words[rows, HEARD] = partners + mutual * _MUTUAL
    return RatingWeights.of(signs, words)


def _logistic_regression(features: Any, offset: np.ndarray, truth: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """With a standard normal prior, and an offset, which scikit-learn's does not take."""

    def loss(point: np.ndarray) -> tuple[Any, np.ndarray]:
        log_odds = offset + features @ point
        value = weight @ (np.logaddexp(0, log_odds) - truth * log_odds) + point @ point / 2
        return value, (weight * (expit(log_odds) - truth)) @ features + point

    return minimize(loss, np.zeros(features.shape[1]), method="L-BFGS-B", jac=True, options={"maxiter": 100}).x


def _matrix(bags: Sequence[dict[int, float]]) -> sparse.csr_array:
    values = np.array([value for bag in bags for value in bag.values()], float)
    columns = np.array([row for bag in bags for row in bag], int)
    return sparse.csr_array((values, columns, np.cumsum([0, *map(len, bags)])), (len(bags), 1 << WORD_BITS))
