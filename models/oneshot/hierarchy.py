"""Ward's hierarchy over people, and the votes within its clusters."""

from collections.abc import Sequence

import numpy as np
from scipy.cluster.hierarchy import fcluster, ward

from .clusters import Range
from .measures import macro_f1

CLUSTER_COUNTS = range(2, 31)
UNKNOWN = -1
"""The choice of someone who made none, or whose choice is to be predicted."""


def cluster_counts(people: int) -> list[int]:
    return [count for count in CLUSTER_COUNTS if count <= people]


def partitions(attributes: np.ndarray, counts: Sequence[int]) -> list[np.ndarray]:
    """Each person's cluster, from 0, for each count. Identical people stay together, which can give fewer clusters."""
    tree = ward(Range.of(attributes).scale(attributes))
    return [fcluster(tree, count, "maxclust") - 1 for count in counts]


def tally(clusters: np.ndarray, choices: np.ndarray, actions: int) -> np.ndarray:
    """How many in each cluster made each choice."""
    known = choices != UNKNOWN
    size = (clusters.max() + 1) * actions
    return np.bincount(clusters[known] * actions + choices[known], minlength=size).reshape(-1, actions)


def left_out_score(votes: np.ndarray) -> np.ndarray:
    """The macro F1 when each voter is predicted by the rest of their cluster. Takes any stack of tallies."""
    actions = votes.shape[-1]
    confusion = np.empty((*votes.shape[:-2], actions, actions))
    for action, own_vote in enumerate(np.eye(actions, dtype=int)):
        others = votes - own_vote
        winners = others == others.max(axis=-1, keepdims=True)
        share = votes[..., action] / winners.sum(axis=-1)
        confusion[..., action, :] = np.einsum("...c,...ca->...a", share, winners)
    return macro_f1(confusion)
