"""Fits weights for choosing one option among several: the true team, or the player who is voted out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .sums_kernel import FORUM_STEPS, REGIMES

_NEWTON_STEPS = 8


class Choice(NamedTuple):
    regime: int
    options: np.ndarray
    chosen: int


def _styles() -> np.ndarray:
    """For each regime, how far it is a forum, live chat, and live chat in which votes have begun."""
    forum = np.arange(REGIMES) % FORUM_STEPS / (FORUM_STEPS - 1)
    return np.stack([forum, 1 - forum, (1 - forum) * (np.arange(REGIMES) >= FORUM_STEPS)], axis=1)


STYLES = _styles()


def fit_choices(choices: Sequence[Choice], spreads: np.ndarray) -> np.ndarray:
    """A conditional logit's weights, a row for each regime.

    `spreads[style, feature]` is the prior standard deviation of that style's weight. Zero leaves it out.
    """
    styles, features = np.nonzero(spreads)
    weights = np.zeros(spreads.shape)
    if not choices:
        return STYLES @ weights
    scale = spreads[styles, features]
    options = np.concatenate(
        [(c.options - c.options[c.chosen])[:, features] * (STYLES[c.regime, styles] * scale) for c in choices]
    )
    sizes = np.array([len(choice.options) for choice in choices])
    starts = np.cumsum(sizes) - sizes
    fitted = np.zeros(len(scale))

    def loss_and_chances(candidate: np.ndarray) -> tuple[float, np.ndarray]:
        scores = options @ candidate
        normaliser = np.logaddexp.reduceat(scores, starts)
        return normaliser.sum() + candidate @ candidate / 2, np.exp(scores - np.repeat(normaliser, sizes))

    loss, chances = loss_and_chances(fitted)
    for _ in range(_NEWTON_STEPS):
        weighted = options * chances[:, None]
        means = np.add.reduceat(weighted, starts)
        step = np.linalg.solve(weighted.T @ options - means.T @ means + np.eye(len(fitted)), means.sum(axis=0) + fitted)
        while (tried := loss_and_chances(fitted - step))[0] > loss + 1e-6:
            step /= 2
        fitted, (loss, chances) = fitted - step, tried
    weights[styles, features] = fitted * scale
    return STYLES @ weights
