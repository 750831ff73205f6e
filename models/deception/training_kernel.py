"""Hands the serving features to training and to explanations."""

import numpy as np

from ..base.compiled import kernel
from ..base.layout import Arrays
from .kernel import counts_as_mention
from .sums_kernel import pair_features, seat_features
from .text_kernel import MAX_MENTIONS_READ, MAX_TOKENS_READ, ROOM_FOR_FEATURES, about_features, own_features


@kernel
def line_features(seats: np.ndarray, whole: np.ndarray, speaker: int, out: np.ndarray) -> tuple[int, int]:
    """Fills `out` with the own features, then (about feature, seat) pairs. Returns how many there are of each."""
    line, spare = whole[:MAX_TOKENS_READ], out[ROOM_FOR_FEATURES:]
    own = own_features(line, out)
    about = mentions = 0
    for at in range(len(line)):
        if counts_as_mention(seats, line[at]["seat"], speaker) and mentions < MAX_MENTIONS_READ:
            mentions += 1
            for feature in spare[: about_features(line, at, spare)]:
                out[own + 2 * about] = feature
                out[own + 2 * about + 1] = line[at]["seat"]
                about += 1
    return own, about


@kernel
def table_features(game: Arrays, seats_out: np.ndarray, pairs_out: np.ndarray) -> None:
    for i in range(len(game.seats)):
        seat_features(game.seats[i], game.room[0], seats_out[i])
        for j in range(len(game.seats)):
            if i != j:
                pair_features(game.seats, game.pairs, i, j, pairs_out[i, j])
