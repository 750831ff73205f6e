"""Updates suspicion after a vote or a verdict, and clears them at a death or a change of phase."""

import numpy as np

from ..base.compiled import kernel
from ..base.layout import Arrays
from ..base.text.token_kernel import NOBODY
from .belief_kernel import Weights, count_votes_cast, publish, weigh_pair, weigh_seat
from .sums_kernel import ABOUT_FADING, OWN_FADING, share_of_majority
from .text_kernel import MAX_STYLES

_CLOSE_VOTE = 0.7
_VOTE_FADING = 0.85


@kernel
def read_vote(weights: Weights, game: Arrays, voter: int, named: int, abstain: bool, work: np.ndarray) -> None:
    """Counts a living player's vote. A vote for the dead is for nobody."""
    seats, room = game.seats, game.room[0]
    target = named if named != NOBODY and seats[named]["alive"] else NOBODY
    before = seats[voter]["voting_for"] - 1
    seats[voter]["abstains"] = abstain and target == NOBODY
    if target == before:
        return
    seats[voter]["voting_for"] = room["latest_target"] = target + 1
    for seat in seats:
        seat["fresh_votes"] *= _VOTE_FADING
        seat["fresh_mentions"] *= _VOTE_FADING
    if before != NOBODY:
        seats[before]["votes_against"] -= 1
    if target != NOBODY:
        _cast(game, voter, target)
    for other in range(len(seats)):
        theirs = seats[other]["voting_for"] - 1
        if other in (voter, before, target):
            weigh_seat(weights, seats[other], room, work)
        if other != voter and (other in (before, target) or (theirs != NOBODY and theirs in (before, target))):
            weigh_pair(weights, game, voter, other, work)
    publish(weights, game, work)


@kernel
def _cast(game: Arrays, voter: int, target: int) -> None:
    room, pair, theirs = game.room[0], game.pairs[voter, target], game.seats[target]
    if pair["votes"] == 0.0:
        game.seats[voter]["voted_first"] += theirs["votes_against"] == 0
        game.seats[voter]["voted_back"] += theirs["voting_for"] == voter + 1
    pair["votes"] += 1.0
    pair["late_votes"] += room["has_vote_out"]
    theirs["votes_against"] += 1
    theirs["fresh_votes"] += 1.0
    theirs["near_death"] |= share_of_majority(theirs, room) > _CLOSE_VOTE
    count_votes_cast(game, voter)


@kernel
def read_verdict(weights: Weights, game: Arrays, juror: int, accused: int, verdict: int, work: np.ndarray) -> None:
    """`verdict` is 1 for guilty, -1 for innocent and 0 for an abstention. A change of mind makes no new allies."""
    seats = game.seats
    first = seats[juror]["judging"] != accused + 1
    seats[juror]["judging"] = accused + 1
    game.pairs[juror, accused]["verdict"] = verdict
    weigh_pair(weights, game, juror, accused, work)
    for other in range(len(seats) if first else 0):
        judged = other != juror and seats[other]["judging"] == accused + 1
        if judged and game.pairs[other, accused]["verdict"] == verdict:
            game.pairs[juror, other]["same_verdicts"] = min(255, game.pairs[juror, other]["same_verdicts"] + 1)
            weigh_pair(weights, game, juror, other, work)
    publish(weights, game, work)


@kernel
def turn_phase(game: Arrays, new_day: bool) -> None:
    """Clears the standing votes."""
    game.room[0]["latest_target"] = 0
    for seat in game.seats:
        seat["survived_vote"] |= seat["near_death"] and seat["alive"]
        seat["earlier_votes"] += seat["votes_against"]
        seat["fresh_votes"] = 0.0
        seat["votes_against"] = seat["voting_for"] = seat["judging"] = 0
        seat["near_death"] = seat["abstains"] = False
    if new_day:
        _begin_day(game)


@kernel
def _begin_day(game: Arrays) -> None:
    """Makes earlier talk count for less."""
    room = game.room[0]
    room["wolves_outlived"] = 0
    for i, seat in enumerate(game.seats):
        room["wolves_outlived"] += seat["known"] > 0.0 and not seat["alive"]
        seat["own_text"] *= OWN_FADING
        seat["own_mass"] *= OWN_FADING
        seat["about_text"] *= ABOUT_FADING
        seat["about_mass"] *= ABOUT_FADING
        for style in range(MAX_STYLES):
            seat["own_by_style"][style] *= OWN_FADING
            seat["about_by_style"][style] *= ABOUT_FADING
        seat["suspected_lately"] *= ABOUT_FADING
        seat["trusted_lately"] *= ABOUT_FADING
        seat["posts_today"] = seat["mentioned_today"] = seat["fresh_mentions"] = 0.0
        seat["named_by"] = 0
        for pair in game.pairs[i]:
            pair["accuses_today"] = pair["defends_today"] = 0


@kernel
def unseat(game: Arrays, gone: int, by_vote: bool, by_night: bool) -> None:
    """Clears the vote of a player who has just left the game, and the votes against them."""
    seats = game.seats
    game.room[0]["has_vote_out"] |= by_vote
    if seats[gone]["voting_for"] > 0:
        seats[seats[gone]["voting_for"] - 1]["votes_against"] -= 1
    seats[gone]["voting_for"] = seats[gone]["votes_against"] = 0
    for i in range(len(seats)):
        if seats[i]["voting_for"] == gone + 1:
            seats[i]["voting_for"] = 0
        if by_night and game.pairs[i, gone]["votes"] > 0.0:
            seats[i]["voted_for_victims"] += 1.0
