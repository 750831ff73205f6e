"""Weighs seats and pairs, and publishes suspicion. Only those that an event touches are weighed again."""

from typing import Any, NamedTuple

import numpy as np

from ..base.compiled import kernel
from ..base.layout import Arrays
from .size_kernel import headcount, team_sizes
from .style_kernel import REGIMES, pace_of, regime_of
from .sums_kernel import CLAIMS, PAIR_WIDTH, SEAT_WIDTH, TEXT_WIDTH, pair_features, seat_features
from .team_kernel import infer

SYNTAX_PRIOR_LINES = 5
"""The syntax model shifts a player's log-odds by their lines' evidence over (lines + this)."""
# However long someone talks, talk alone never outweighs a reveal.
_MAX_TEXT_EVIDENCE = 3.0


class Weights(NamedTuple):
    """A text table that was not fitted has a single row of zeros."""

    own: np.ndarray
    about: np.ndarray
    """This and `own` are the tables of the community that the model was taught."""
    own_by_style: np.ndarray
    about_by_style: np.ndarray
    styles: np.ndarray
    """What `regime_of` tells each style by."""
    seat: np.ndarray
    pair: np.ndarray
    """This and `seat` have a row for each regime."""
    forecast: np.ndarray
    """A row for each pace."""
    sizes: np.ndarray
    """How many times the usual are the mean and the spread of the number of wolves, when it is not announced."""


@kernel
def evidence_of(row: np.ndarray, features: np.ndarray) -> float:
    """A seat's log-odds, but for what the claims imply."""
    text = 0.0
    for k in range(TEXT_WIDTH):
        text += row[k] * features[k]
    evidence = min(_MAX_TEXT_EVIDENCE, max(-_MAX_TEXT_EVIDENCE, text))
    for k in range(CLAIMS + 1, SEAT_WIDTH):
        evidence += row[k] * features[k]
    return evidence


@kernel
def bond_of(row: np.ndarray, features: np.ndarray) -> float:
    bond = 0.0
    for k in range(PAIR_WIDTH):
        bond += row[k] * features[k]
    return np.exp(min(3.0, max(-6.0, bond))) - 1.0 if bond else 0.0


@kernel
def weigh_seat(weights: Weights, seat: Any, room: Any, work: np.ndarray) -> None:
    seat_features(seat, room, work)
    syntax = seat["syntax"] / (seat["posts"] + SYNTAX_PRIOR_LINES)
    seat["evidence"] = evidence_of(weights.seat[room["regime"]], work) + syntax


@kernel
def weigh_pair(weights: Weights, game: Arrays, i: int, j: int, work: np.ndarray) -> None:
    pair_features(game.seats, game.pairs, game.room[0], i, j, work)
    game.bonds[i, j] = game.bonds[j, i] = bond_of(weights.pair[game.room[0]["regime"]], work)


@kernel
def publish(weights: Weights, game: Arrays, work: np.ndarray) -> None:
    """Sets every seat's chance."""
    seats, room, players = game.seats, game.room[0], len(game.seats)
    pace = pace_of(room)
    regime = regime_of(weights.styles, room["jargon"], room["table_mass"], pace)
    if regime != room["regime"] or pace != room["pace"]:
        room["regime"], room["pace"] = regime, pace
        for i in range(players):
            weigh_seat(weights, seats[i], room, work)
            for j in range(i):
                weigh_pair(weights, game, i, j, work)
    chance, evidence, known = work[:players], work[players : 2 * players], work[2 * players : 3 * players]
    for i in range(players):
        evidence[i] = seats[i]["evidence"] + weights.seat[regime, CLAIMS] * seats[i]["claim_odds"]
        known[i] = seats[i]["known"] + room["wolf_rate"]
    infer(evidence, known, game.bonds, game.counts[: room["team_sizes"]], chance, work[3 * players :])
    for i in range(players):
        seats[i]["chance"] = chance[i]


@kernel
def count_votes_cast(game: Arrays, voter: int) -> None:
    """A vote is read again whenever a team is shown."""
    everyone = villagers = 0
    for target, seat in enumerate(game.seats):
        if game.pairs[voter, target]["votes"] > 0.0 and not seat["outsider"]:
            everyone += 1
            villagers += seat["known"] < 0.0 and not seat["shown_neutral"]
    game.seats[voter]["voted_for"], game.seats[voter]["voted_for_villagers"] = everyone, villagers


@kernel
def publish_afresh(weights: Weights, game: Arrays, work: np.ndarray) -> None:
    """Like `publish`, after a change that touches every seat."""
    room = game.room[0]
    room["living"] = 0
    for i in range(len(game.seats)):
        room["living"] += game.seats[i]["alive"]
        count_votes_cast(game, i)
    room["wolf_rate"], room["team_sizes"] = team_sizes(headcount(game), weights.sizes, game.counts)
    room["regime"], room["weighed"] = REGIMES, True
    publish(weights, game, work)
