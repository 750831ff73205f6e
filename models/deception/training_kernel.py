"""Hands the serving features and arithmetic to training and to explanations."""

import numpy as np

from ..base.compiled import kernel
from ..base.layout import Arrays
from .belief_kernel import bond_of, evidence_of
from .kernel import mention_counts
from .sums_kernel import CLAIMS, pair_features, seat_features
from .text_kernel import MAX_MENTIONS_READ, MAX_TOKENS_READ, ROOM_FOR_FEATURES, about_features, own_features


@kernel
def line_features(game: Arrays, whole: np.ndarray, out: np.ndarray) -> tuple[int, int]:
    """For the line just read, fills `out` with the own features, then (about feature, seat) pairs, and counts each."""
    line, spare = whole[:MAX_TOKENS_READ], out[ROOM_FOR_FEATURES:]
    own = own_features(line, out)
    about = mentions = 0
    for at in range(len(line)):
        if mention_counts(game, line[at]["seat"]) and mentions < MAX_MENTIONS_READ:
            mentions += 1
            for feature in spare[: about_features(line, at, spare)]:
                out[own + 2 * about] = feature
                out[own + 2 * about + 1] = line[at]["seat"]
                about += 1
    return own, about


@kernel
def table_features(game: Arrays, seats_out: np.ndarray, pairs_out: np.ndarray) -> None:
    """Each pair is given once, with the later seat first."""
    for i in range(len(game.seats)):
        seat_features(game.seats[i], game.room[0], seats_out[i])
        for j in range(i):
            pair_features(game.seats, game.pairs, game.room[0], i, j, pairs_out[i, j])


@kernel
def weigh_seats(row: np.ndarray, features: np.ndarray, evidence: np.ndarray) -> None:
    for i in range(len(features)):
        evidence[i] = evidence_of(row, features[i]) + row[CLAIMS] * features[i, CLAIMS]


@kernel
def weigh_pairs(row: np.ndarray, linked: np.ndarray, features: np.ndarray, bonds: np.ndarray) -> None:
    for k in range(len(linked)):
        i, j = linked[k, 0], linked[k, 1]
        bonds[i, j] = bonds[j, i] = bond_of(row, features[k])
