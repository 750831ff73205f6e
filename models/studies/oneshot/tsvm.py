"""A linear transductive SVM, solved for many splits of the same people at once.

It follows Joachims (1999): the test people get provisional labels in the training set's proportions, their weight is
raised in steps, and they are relabelled by rank after each fit. The loss is the squared hinge, which Newton's method
minimises in a few steps. More than two actions are settled by a vote of each pair's machine.
"""

from itertools import combinations

import numpy as np

from ...oneshot.measures import Scores
from .splits import Splits

_TEST_WEIGHTS = (0.01, 0.1, 0.3, 1.0, 1.0)
_MAX_NEWTON_STEPS = 10
_MAX_DIMENSIONS = 40


def transductive_svm(splits: Splits, scaled: np.ndarray) -> Scores:
    machine, rng = _Machine(scaled), np.random.default_rng(0)

    def predict(tests: np.ndarray) -> np.ndarray:
        trained = splits.trained(tests)
        votes = rng.random((len(splits.actions), *tests.shape))
        for first, second in combinations(range(len(splits.actions)), 2):
            signs = (splits.choices == first).astype(float) - (splits.choices == second)
            first_wins = machine.label(trained * signs, tests) > 0
            votes[first] += first_wins
            votes[second] += ~first_wins
        return votes.argmax(axis=0)

    return splits.judge(predict)


class _Machine:
    def __init__(self, scaled: np.ndarray) -> None:
        # The penalty is SVMlight's default, which the paper used: the mean squared length of a row.
        penalty = max(float(np.square(scaled).sum(axis=1).mean()), 1e-9)
        left, lengths, _ = np.linalg.svd(scaled - scaled.mean(axis=0), full_matrices=False)
        self.rows = np.column_stack([(left * lengths)[:, :_MAX_DIMENSIONS], np.ones(len(scaled))])
        size = self.rows.shape[1]
        self.squares = np.einsum("pi,pj->pij", self.rows, self.rows).reshape(len(scaled), -1)
        self.penalty = np.diag([penalty / 2] * (size - 1) + [1e-6])

    def label(self, signs: np.ndarray, tests: np.ndarray) -> np.ndarray:
        """`signs` has a row per split, with +1 or -1 for those who teach and 0 for the rest."""
        costs = np.abs(signs)
        positives = np.rint((signs > 0).sum(axis=1) / costs.sum(axis=1).clip(min=1) * tests.shape[1])

        def by_rank(outputs: np.ndarray) -> np.ndarray:
            ranks = (-np.take_along_axis(outputs, tests, axis=1)).argsort(axis=1).argsort(axis=1)
            return np.where(ranks < positives[:, None], 1.0, -1.0)

        outputs = self._outputs(signs, costs, np.zeros_like(signs))
        for weight in _TEST_WEIGHTS:
            np.put_along_axis(signs, tests, by_rank(outputs), axis=1)
            np.put_along_axis(costs, tests, weight, axis=1)
            outputs = self._outputs(signs, costs, outputs)
        return by_rank(outputs)

    def _outputs(self, signs: np.ndarray, costs: np.ndarray, start: np.ndarray) -> np.ndarray:
        outputs, unsettled = start.copy(), np.arange(len(signs))
        for _ in range(_MAX_NEWTON_STEPS):
            inside = signs[unsettled] * outputs[unsettled] < 1
            pull = costs[unsettled] * inside
            curvature = (pull @ self.squares).reshape(-1, *self.penalty.shape) + self.penalty
            weights = np.linalg.solve(curvature, ((pull * signs[unsettled]) @ self.rows)[..., None])[..., 0]
            outputs[unsettled] = weights @ self.rows.T
            unsettled = unsettled[(inside != (signs[unsettled] * outputs[unsettled] < 1)).any(axis=1)]
            if not len(unsettled):
                break
        return outputs
