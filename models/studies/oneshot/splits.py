"""The paper's protocol: many random splits of the same people, all scored at once.

The clusters and the distances between people do not depend on the split, so a split only takes its test people's
votes away. That is why this does not refit an estimator per split, as the general experiment runner would.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np
from sklearn.neighbors import NearestNeighbors

from ...experiments.counting import confusions
from ...oneshot.hierarchy import UNKNOWN, left_out_score, tally
from ...oneshot.measures import Scores, score

TEST_SHARE = 0.1
NEIGHBOUR_COUNTS = range(1, 6)
_CELLS_AT_ONCE = 200_000
# Enough that five are in training, however many of the nearest a split takes for its test.
_NEIGHBOURS_KEPT = 40

Predict = Callable[[np.ndarray], np.ndarray]
"""From the people tested in each of some splits to the action predicted for each."""


class Splits:
    """`choices` numbers the `actions` in sorted order. People without a choice are never tested and never vote."""

    def __init__(self, choices: Sequence[str], count: int, seed: int = 0) -> None:
        self.actions = sorted(set(choices) - {""})
        self.choices = np.array([self.actions.index(choice) if choice else UNKNOWN for choice in choices])
        self.voters = np.flatnonzero(self.choices != UNKNOWN)
        self._seed = seed
        rng, size = np.random.default_rng(seed), math.ceil(TEST_SHARE * len(self.voters))
        # Each shuffle is dealt into several test sets. Testing everyone about equally often steadies the means.
        dealt = len(self.voters) // size
        shuffles = [rng.permutation(self.voters)[: dealt * size] for _ in range(math.ceil(count / dealt))]
        self.tests = np.concatenate(shuffles).reshape(-1, size)[:count]

    def judge(self, predict: Predict) -> Scores:
        """The mean scores, worked out a block of splits at a time to bound the memory."""
        blocks = np.array_split(self.tests, math.ceil(len(self.tests) * len(self.choices) / _CELLS_AT_ONCE))
        tables = [confusions(self.choices[tests], predict(tests), len(self.actions)) for tests in blocks if len(tests)]
        return score(np.concatenate(tables))

    def guess(self, chances: np.ndarray) -> Scores:
        """The scores of the expected table when each action is guessed with a fixed chance."""
        return score(np.outer(self.shares(), chances)[None])

    def shares(self) -> np.ndarray:
        return np.bincount(self.choices[self.voters]) / len(self.voters)

    def tac(self, clusters: np.ndarray) -> Scores:
        rng = np.random.default_rng([self._seed, 1])
        return self.judge(lambda tests: _majority(self._votes(clusters, tests), clusters[tests], rng))

    def nested_tac(self, candidates: Sequence[np.ndarray]) -> Scores:
        """Each split picks among the `candidates` by leave-one-out macro F1 on its own training people."""
        rng = np.random.default_rng([self._seed, 1])

        def predict(tests: np.ndarray) -> np.ndarray:
            best, predicted = np.full(len(tests), -1.0), np.zeros_like(tests)
            for clusters in candidates:
                votes = self._votes(clusters, tests)
                inner = left_out_score(votes)
                better = inner > best
                best[better] = inner[better]
                predicted[better] = _majority(votes[better], clusters[tests[better]], rng)
            return predicted

        return self.judge(predict)

    def nearest_neighbours(self, scaled: np.ndarray) -> dict[int, Scores]:
        """For each number of neighbours. A tie goes to the first action, as in the paper's code."""
        kept = min(_NEIGHBOURS_KEPT, len(self.voters) - 1)
        neighbours = np.zeros((len(self.choices), kept), int)
        found = NearestNeighbors(n_neighbors=kept).fit(scaled[self.voters]).kneighbors(return_distance=False)
        neighbours[self.voters] = self.voters[found]

        def predict(tests: np.ndarray, count: int) -> np.ndarray:
            near = neighbours[tests]
            asked = np.take_along_axis(self.trained(tests), near.reshape(len(tests), -1), axis=1).reshape(near.shape)
            votes = np.where(asked & (asked.cumsum(axis=2, dtype=np.int8) <= count), self.choices[near], UNKNOWN)
            return np.argmax([(votes == action).sum(axis=2) for action in range(len(self.actions))], axis=0)

        return {count: self.judge(lambda tests, count=count: predict(tests, count)) for count in NEIGHBOUR_COUNTS}

    def trained(self, tests: np.ndarray) -> np.ndarray:
        """For each split, whether each person's choice may be used."""
        usable = np.tile(self.choices != UNKNOWN, (len(tests), 1))
        np.put_along_axis(usable, tests, False, axis=1)
        return usable

    def _votes(self, clusters: np.ndarray, tests: np.ndarray) -> np.ndarray:
        everyone = tally(clusters, self.choices, len(self.actions))
        cells = np.arange(len(tests))[:, None] * everyone.size + (clusters * len(self.actions) + self.choices)[tests]
        return everyone - np.bincount(cells.ravel(), minlength=len(tests) * everyone.size).reshape(-1, *everyone.shape)


def _majority(votes: np.ndarray, clusters: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return np.take_along_axis((votes + rng.random(votes.shape)).argmax(axis=2), clusters, axis=1)
