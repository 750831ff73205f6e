"""Fits a text table by ridge regression on who is a wolf, comparing only players who are alive at the same moment."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from .examples import VILLAGE, WOLF, GameExample
from .sums_kernel import ABOUT_FADING, OWN_FADING, SLOWEST_PACE
from .text_kernel import ABOUT_BITS, OWN_BITS

FOLDS = 5
_STEPS = 16
_COMMON_COUNT = 300


class TextKind(NamedTuple):
    place: int
    bits: int
    fading: float
    penalties: tuple[float, float]
    """In live chat and in a forum, where each player says far more."""


OWN = TextKind(0, OWN_BITS, OWN_FADING, penalties=(8.0, 2.0))
ABOUT = TextKind(1, ABOUT_BITS, ABOUT_FADING, penalties=(12.0, 12.0))


class Text:
    """One kind of text in some games. Its results have a row for each seat at each moment, in order."""

    def __init__(self, examples: Sequence[GameExample], kind: TextKind) -> None:
        self._kind = kind
        talks = [talk for example in examples for talk in example.talk[kind.place]]
        starts = np.cumsum([0, *(len(talk.rows) for talk in talks)], dtype=np.int32)
        counts = np.concatenate([np.zeros(0, np.float32), *(talk.counts for talk in talks)])
        rows = np.concatenate([np.zeros(0, np.int32), *(talk.rows for talk in talks)])
        self._talk = sparse.csr_array((counts, rows, starts), shape=(len(talks), 1 << kind.bits))
        self._examples = examples
        self._sums = sparse.block_diag([_sum_matrix(example, kind) for example in examples], format="csr")
        self.game = np.repeat(range(len(examples)), [sum(len(m.alive) for m in each.moments) for each in examples])
        moments = [moment for example in examples for moment in example.moments]
        # Neutral roles have things to hide too, so they would blur what tells a wolf from a villager.
        compared = [moment.alive & np.isin(moment.teams, (WOLF, VILLAGE)) for moment in moments]
        self._compared = np.concatenate(compared)
        self._moment = np.repeat(range(len(moments)), [len(seats) for seats in compared])
        self._wolves = np.concatenate([moment.teams == WOLF for moment in moments]).astype(np.float32)
        members = sparse.csr_array((self._compared.astype(np.float32), (self._moment, np.arange(len(self._moment)))))
        self._means = sparse.csr_array(members / members.sum(axis=1).clip(min=1)[:, None], dtype=np.float32)

    def by_game(self) -> sparse.csr_array:
        """How often each game uses each row of the table."""
        owner = np.repeat(range(len(self._examples)), [len(each.talk[self._kind.place]) for each in self._examples])
        shape = len(self._examples), len(owner)
        return sparse.csr_array((np.ones(len(owner), np.float32), (owner, np.arange(len(owner)))), shape) @ self._talk

    def read(self, table: np.ndarray) -> np.ndarray:
        """The feature under a table, as serving computes it. A table with columns gives a feature for each."""
        talk, shape = self._talk, (len(self._talk.indptr) - 1, len(table))
        folded = sparse.csr_array((talk.data, talk.indices & (len(table) - 1), talk.indptr), shape)
        return self._sums @ (folded @ table.astype(np.float32))

    def spread(self, feature: np.ndarray) -> float:
        """Its standard deviation among the players of one moment."""
        return float(np.sqrt((self._centred(feature[:, None]) ** 2).sum() / max(1, self._compared.sum())))

    def fit(self, used: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Fits a table for each column of `used`, which says which games it may see.

        Returns the last column's table, and the feature under each.
        """
        table = np.zeros(1 << self._kind.bits)
        games = np.bincount(self.by_game().indices, minlength=len(table))
        rows = np.flatnonzero(games >= np.clip(len(self._examples) // 25, 2, 8))
        talk, sums, mask = self._talk[:, rows], self._sums, used[self.game].astype(np.float32)
        # Common words are shrunk, so that they do not drown the rest.
        scale = (talk.sum(axis=0) + _COMMON_COUNT).astype(np.float32) ** -0.5
        talk.data *= scale[talk.indices]
        pace = np.mean([example.moments[-1].pace for example in self._examples])
        penalty = np.interp(pace, (0, SLOWEST_PACE), self._kind.penalties)
        penalty *= (sums.power(2) @ talk.power(2).sum(axis=1))[self._compared].mean()
        if not penalty > 0:
            return table, np.zeros(mask.shape)

        def weights_for(dual: np.ndarray) -> np.ndarray:
            return talk.T @ (sums.T @ self._centred(mask * dual.reshape(mask.shape)))

        def image(dual: np.ndarray) -> np.ndarray:
            return (mask * self._centred(sums @ (talk @ weights_for(dual)))).ravel() + np.float32(penalty) * dual

        # The dual problems of all the columns are solved as one, so that each step reads the talk once.
        problem = LinearOperator(shape=(mask.size, mask.size), matvec=image, dtype=np.float32)  # pyright: ignore
        dual, _ = cg(problem, (mask * self._centred(self._wolves[:, None])).ravel(), rtol=0.01, maxiter=_STEPS)
        fitted = weights_for(dual)
        table[rows] = fitted[:, -1] * scale
        return table, (sums @ (talk @ fitted)).astype(float)

    def fit_held_out(self) -> tuple[np.ndarray, np.ndarray]:
        """The table, and the feature under tables that never saw its game.

        The second is what its weight is fitted on: a feature fitted on the same games would look too good.
        """
        fold = np.arange(len(self._examples)) % FOLDS
        table, features = self.fit(fold[:, None] != np.arange(FOLDS + 1))
        return table, features[np.arange(len(features)), fold[self.game]]

    def _centred(self, columns: np.ndarray) -> np.ndarray:
        return (columns - (self._means @ columns)[self._moment]) * self._compared[:, None]


def _sum_matrix(example: GameExample, kind: TextKind) -> sparse.coo_array:
    """What each `Talk` counts for in each seat's feature at each moment."""
    talks = example.talk[kind.place]
    days, seats = np.array([(talk.day, talk.seat) for talk in talks], int).reshape(-1, 2).T
    values, rows, columns, first_seat = [], [], [], 0
    for moment in example.moments:
        heard = np.arange(moment.talk[kind.place])
        values.append(kind.fading ** (moment.day - days[heard]) * moment.scales[kind.place][seats[heard]])
        rows.append(first_seat + seats[heard])
        columns.append(heard)
        first_seat += len(moment.alive)
    entries = np.concatenate(values).astype(np.float32), (np.concatenate(rows), np.concatenate(columns))
    return sparse.coo_array(entries, shape=(first_seat, len(talks)))
