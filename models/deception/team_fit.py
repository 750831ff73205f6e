"""The choices that weights are fitted on: given the rest of the true team, which player is its last member?

This is Besag's pseudo-likelihood. It needs no sum over teams, and it is blind to the team's size.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .examples import WOLF, GameExample, Moment
from .sums_kernel import CONDUCT_FEATURES, PAIR_FEATURES, PAIR_WIDTH

_WOLVES_PER_MOMENT = 5
# A game's moments are much alike, so together they count for less than their number.
_MOMENT_DISCOUNT = 0.25

# Each weight's prior spread: around zero for the part that all communities share, and around that for a community's
# own. What differs in sign between communities is left mostly to each. Games are few, so most are held near zero.
# A feature that is seldom anything but zero needs a larger weight to matter as much.
_GENERAL, _LOCAL, _RARE = (0.2, 0.15), (0.07, 0.18), (0.2, 0.35)
_SPREADS = {
    "what the claims imply": (0.0, 0.15),
    "lines": _LOCAL,
    "lines today": _LOCAL,
    "silent today": (0.07, 0.35),
    "words": _LOCAL,
    "mentioned": _LOCAL,
    "has a vote standing": _LOCAL,
    "suspected more than trusted": (0.4, 0.3),
    "votes against": (0.2, 0.3),
    "voted back": _RARE,
    "voted for night victims": _RARE,
    "claimed to be good": _LOCAL,
    "claimed a plain role": _RARE,
    "claimed a power role": _RARE,
    "claimed to be a wolf": (0.1, 0.3),
    "claimed a neutral role": (0.1, 0.3),
    "survived a close vote on a plain claim": (0.1, 0.3),
    "survived a close vote on a power claim": (0.1, 0.3),
    "votes": (0.8, 0.4),
    "later votes": (0.4, 0.35),
    "accuses": _LOCAL,
    "guilty verdicts": (0.1, 0.2),
    "same verdicts": (0.1, 0.2),
}
SHARED_SPREADS, OWN_SPREADS = np.array([_SPREADS.get(name, _GENERAL) for name in (*CONDUCT_FEATURES, *PAIR_FEATURES)]).T
TEXT_SPREAD = 0.2
"""For a text feature with a standard deviation of 1."""


class TeamChoices(NamedTuple):
    seat: np.ndarray
    """For each option, its row among all the seats of all the moments."""
    features: np.ndarray
    """For each option, the player's conduct, and their pair features summed over the rest of the team."""
    sizes: np.ndarray
    weights: np.ndarray
    game: np.ndarray
    """For each choice."""


def team_choices(examples: Sequence[GameExample]) -> TeamChoices:
    seats, features, weights, games, first_seat = [], [], [], [], 0
    for game, example in enumerate(examples):
        for moment in example.moments:
            wolves, hidden, pairs = moment.teams == WOLF, moment.hidden, _all_pairs(moment)
            with_team, rivals = pairs[:, wolves].sum(axis=1), np.flatnonzero(hidden & ~wolves)
            for wolf in np.flatnonzero(hidden & wolves)[:_WOLVES_PER_MOMENT]:
                options = np.append(wolf, rivals)
                seats.append(first_seat + options)
                features.append(np.hstack([moment.conduct[options], with_team[options] - pairs[options, wolf]]))
                weights.append(len(example.moments) ** -_MOMENT_DISCOUNT)
                games.append(game)
            first_seat += len(hidden)
    sizes = np.array([*map(len, seats)])
    return TeamChoices(np.concatenate(seats), np.concatenate(features), sizes, np.array(weights), np.array(games))


def _all_pairs(moment: Moment) -> np.ndarray:
    pairs = np.zeros((len(moment.alive), len(moment.alive), PAIR_WIDTH), np.float32)
    first, second = moment.linked.T
    pairs[first, second] = pairs[second, first] = moment.pairs
    return pairs
