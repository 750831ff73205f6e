"""Fits a text table by ridge regression on who is a wolf, comparing only players who are alive at the same moment."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from .examples import Dossier
from .sums_kernel import ABOUT_FADING, OWN_FADING
from .text_kernel import ABOUT_BITS, OWN_BITS

INNER_FOLDS = 8
_STEPS = 16
_COMMON_COUNT = 300


class TextKind(NamedTuple):
    place: int
    bits: int
    fading: float
    min_games: int
    penalty: float


OWN = TextKind(0, OWN_BITS, OWN_FADING, min_games=12, penalty=4.0)
ABOUT = TextKind(1, ABOUT_BITS, ABOUT_FADING, min_games=8, penalty=8.0)


def fit_text(dossiers: Sequence[Dossier], kind: TextKind) -> tuple[np.ndarray, list[np.ndarray]]:
    """The table's weights, and each moment's text feature from weights that never saw its game.

    The second is what the team model is fitted on: a feature fitted on the same games would look too good to it.
    """
    talk, rows = _talk_matrix(dossiers, kind)
    weights = np.zeros(1 << kind.bits)
    moments = [(number, moment) for number, dossier in enumerate(dossiers) for moment in dossier.moments]
    sizes = [len(moment.alive) for _, moment in moments]
    if not len(rows):
        return weights, [np.zeros(size) for size in sizes]
    # Common words are shrunk, so that they do not drown the rest.
    scale = (talk.sum(axis=0) + _COMMON_COUNT).astype(np.float32) ** -0.5
    talk.data *= scale[talk.indices]
    sums = _sum_matrix(dossiers, kind)
    centre = sparse.block_diag([_centring(moment.alive) for _, moment in moments], format="csr", dtype=np.float32)
    alive = np.concatenate([moment.alive for _, moment in moments])
    wolves = np.concatenate([moment.wolves for _, moment in moments]).astype(np.float32)
    fold = np.repeat([number % INNER_FOLDS for number, _ in moments], sizes)
    # One column for each inner fold, and a last one that holds nothing out.
    used = (fold[:, None] != np.arange(INNER_FOLDS + 1)).astype(np.float32)
    design = centre @ sums
    penalty = kind.penalty * (sums.power(2) @ talk.power(2).sum(axis=1))[alive].mean()

    def weights_for(dual: np.ndarray) -> np.ndarray:
        return talk.T @ (design.T @ (used * dual))

    # Conjugate gradients on the dual problem, for all the columns at once.
    residual = used * (centre @ wolves)[:, None]
    dual, direction, error = np.zeros_like(residual), residual.copy(), (residual**2).sum(axis=0)
    for _ in range(_STEPS):
        image = used * (design @ (talk @ weights_for(direction))) + np.float32(penalty) * direction
        stride = error / ((direction * image).sum(axis=0) + 1e-30)
        dual += stride * direction
        residual -= stride * image
        previous, error = error, (residual**2).sum(axis=0)
        direction = residual + error / (previous + 1e-30) * direction
    fitted = weights_for(dual)
    held_out = (sums @ (talk @ fitted))[np.arange(len(fold)), fold].astype(float)
    weights[rows] = fitted[:, -1] * scale
    # The largest weight becomes 2, which uses half the integer table's range.
    unit = 2.0 / max(np.abs(weights).max(), 1e-30)
    return weights * unit, np.split(held_out * unit, np.cumsum(sizes)[:-1])


def _talk_matrix(dossiers: Sequence[Dossier], kind: TextKind) -> tuple[sparse.csr_array, np.ndarray]:
    """A row for each `Talk`, over the table rows that enough games use, and those rows."""
    games = np.zeros(1 << kind.bits, np.int32)
    for dossier in dossiers:
        used = np.zeros(len(games), bool)
        for talk in dossier.talk[kind.place]:
            used[talk.rows] = True
        games += used
    talks = [talk for dossier in dossiers for talk in dossier.talk[kind.place]]
    rows = np.flatnonzero(games >= kind.min_games)
    if not len(rows):
        return sparse.csr_array((0, 0)), rows
    starts = np.cumsum([0, *(len(talk.rows) for talk in talks)], dtype=np.int32)
    data = np.concatenate([talk.counts for talk in talks]), np.concatenate([talk.rows for talk in talks]), starts
    return sparse.csr_array(data, shape=(len(talks), len(games)))[:, rows], rows


def _sum_matrix(dossiers: Sequence[Dossier], kind: TextKind) -> sparse.csr_array:
    """What each `Talk` counts for in each seat's feature at each moment."""
    entries: list[tuple[float, int, int]] = []
    first_seat = first_talk = 0
    for dossier in dossiers:
        for moment in dossier.moments:
            scales = moment.scales[kind.place].tolist()
            entries += [
                (
                    kind.fading ** (moment.day - talk.day) * scales[talk.seat],
                    first_seat + talk.seat,
                    first_talk + number,
                )
                for number, talk in enumerate(dossier.talk[kind.place][: moment.talk[kind.place]])
            ]
            first_seat += len(scales)
        first_talk += len(dossier.talk[kind.place])
    values, seats, columns = zip(*entries, strict=True) if entries else ((), (), ())
    return sparse.csr_array((np.array(values, np.float32), (seats, columns)), shape=(first_seat, first_talk))


def _centring(alive: np.ndarray) -> sparse.coo_array:
    return sparse.coo_array(np.diag(alive * 1.0) - np.outer(alive, alive) / alive.sum())
