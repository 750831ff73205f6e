"""The default coder's arithmetic: the opinions of its members, and how they are pooled."""

from typing import NamedTuple

import numpy as np

# Added to every probability, so that no one member can veto a code.
_FLOOR = 0.02


class Blend(NamedTuple):
    weights: np.ndarray
    """A row per feature. A column per code against the rest; then, for ordered codes, one per step up."""
    intercepts: np.ndarray
    shares: np.ndarray
    """Each code's share of the training rows."""
    trust: np.ndarray
    """The weight of each of the `opinions`."""


def opinions(margins: np.ndarray, votes: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Log probabilities by member, message and code: the code against the rest, the steps, the forest, the shares."""
    chances = 0.5 + 0.5 * np.tanh(margins / 2)
    alone, above = chances[:, : len(shares)], chances[:, len(shares) :]
    alone = alone / alone.sum(axis=1, keepdims=True).clip(min=1e-12)
    stepped = alone
    if above.size:
        stepped = -np.diff(np.minimum.accumulate(above, axis=1), axis=1, prepend=1.0, append=0.0)
    return np.log(_FLOOR + np.stack([alone, stepped, votes, np.broadcast_to(shares, alone.shape)]))


def pool(opinions: np.ndarray, trust: np.ndarray) -> np.ndarray:
    scores = (trust[:, None, None] * opinions).sum(axis=0)
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)
