"""Updates suspicion after a line or a vote. Only the seats and pairs that an event touches are weighed again."""

from typing import Any, NamedTuple

import numpy as np

from ..base.compiled import kernel
from ..base.layout import Arrays
from ..base.text.token_kernel import NOBODY
from .forecast_kernel import forecast
from .stance_kernel import CLEAR, GUILTY, read_sentence, stance
from .sums_kernel import (
    ABOUT_FADING,
    OWN_FADING,
    PAIR_WIDTH,
    REGIMES,
    SEAT_WIDTH,
    own_scale,
    pair_features,
    regime_of,
    seat_features,
    share_of_majority,
)
from .team_kernel import infer
from .text_kernel import MAX_MENTIONS_READ, MAX_TOKENS_READ, about_features, own_features, total_weight

TEXT_UNIT = 2.0**-13
"""What a weight of 1 in a text table is worth. Integers add up the same in any order."""
SYNTAX_PRIOR_LINES = 5
"""The syntax model shifts a player's log-odds by their lines' evidence over (lines + this)."""
_CLOSE_VOTE = 0.7
_VOTE_FADING = 0.85
_LONGEST_PAUSE = 1200.0
# However long someone talks, talk alone never outweighs a reveal.
_MAX_TEXT_EVIDENCE = 3.0


class Weights(NamedTuple):
    own: np.ndarray
    about: np.ndarray
    taught: np.ndarray
    """Corrections to `own` from online learning; empty if there are none."""
    seat: np.ndarray
    """This and the next two have a row for each regime."""
    pair: np.ndarray
    forecast: np.ndarray


@kernel
def _weigh_seat(weights: Weights, seat: Any, room: Any, work: np.ndarray) -> None:
    seat_features(seat, room, work)
    row = weights.seat[room["regime"]]
    text = row[0] * work[0] + row[1] * work[1] + seat["taught_text"] * own_scale(seat["own_mass"])
    evidence = min(_MAX_TEXT_EVIDENCE, max(-_MAX_TEXT_EVIDENCE, text))
    for k in range(2, SEAT_WIDTH):
        evidence += row[k] * work[k]
    seat["evidence"] = evidence + seat["syntax"] / (seat["posts"] + SYNTAX_PRIOR_LINES)


@kernel
def _weigh_pair(weights: Weights, game: Arrays, i: int, j: int, work: np.ndarray) -> None:
    pair_features(game.seats, game.pairs, i, j, work)
    row, bond = weights.pair[game.room[0]["regime"]], 0.0
    for k in range(PAIR_WIDTH):
        bond += row[k] * work[k]
    game.bonds[i, j] = game.bonds[j, i] = np.exp(min(3.0, max(-6.0, bond))) - 1.0


@kernel
def _write_board(seats: np.ndarray, chance: np.ndarray, board: bytearray) -> None:
    """Writes each living player's figure over its blank, to six decimals."""
    end = 0
    for i in range(len(seats)):
        if seats[i]["alive"]:
            end += 1 + seats[i]["label_size"]
            figure = np.uint32(chance[i] * 1e6 + 0.5)
            for place in range(1, 7):
                board[np.uint32(end - place)] = 48 + figure % np.uint32(10)
                figure = np.uint32(figure // np.uint32(10))
            board[np.uint32(end - 8)] = 48 + figure


@kernel
def publish(weights: Weights, game: Arrays, work: np.ndarray) -> None:
    """Writes the board, and leaves every seat's chance at the start of `work`."""
    seats, room, players = game.seats, game.room[0], len(game.seats)
    regime = regime_of(room)
    if regime != room["regime"]:
        room["regime"] = regime
        for i in range(players):
            _weigh_seat(weights, seats[i], room, work)
            for j in range(i):
                _weigh_pair(weights, game, i, j, work)
    chance, evidence, known = work[:players], work[players : 2 * players], work[2 * players : 3 * players]
    for i in range(players):
        evidence[i] = seats[i]["evidence"]
        known[i] = seats[i]["known"] + room["wolf_rate"]
    infer(evidence, known, game.bonds, game.counts, chance, work[3 * players :])
    _write_board(seats, chance, game.board)


@kernel
def counts_as_mention(seats: np.ndarray, named: int, speaker: int) -> bool:
    return named != NOBODY and named != speaker and seats[named]["alive"]


@kernel
def _read_mention(
    weights: Weights, game: Arrays, line: np.ndarray, at: int, speaker: int, cues: int, share: float, work: np.ndarray
) -> None:
    named = line[at]["seat"]
    seat, features = game.seats[named], work.view(np.int64)
    seat["about_text"] += total_weight(weights.about, features[: about_features(line, at, features)]) * TEXT_UNIT
    seat["about_mass"] += 1.0
    seat["mentioned"] += 1.0
    seat["mentioned_today"] += 1.0
    seat["fresh_mentions"] += share
    seat["called_guilty"] += share if cues & GUILTY else 0.0
    seat["called_clear"] += share if cues & CLEAR else 0.0
    game.pairs[speaker, named]["mentions"] += 1.0
    leaning = stance(cues, len(line))
    if leaning > 0:
        seat["suspected"] += share
        seat["suspected_lately"] += share
        game.pairs[speaker, named]["accuses"] += share
    elif leaning < 0:
        seat["trusted_lately"] += share
        game.pairs[speaker, named]["defends"] += share
    _weigh_seat(weights, seat, game.room[0], work)
    _weigh_pair(weights, game, speaker, named, work)


@kernel
def read_line(weights: Weights, game: Arrays, text: bytes, whole: np.ndarray, reading: Any, work: np.ndarray) -> None:
    seats, room, line = game.seats, game.room[0], whole[:MAX_TOKENS_READ]
    speaker, when = reading["scored"], reading["when"]
    if speaker == NOBODY or not room["werewolf"]:
        return
    seat, features = seats[speaker], work.view(np.int64)
    features = features[: own_features(line, features)]
    seat["own_text"] += total_weight(weights.own, features) * TEXT_UNIT
    if len(weights.taught):
        seat["taught_text"] += total_weight(weights.taught, features) * TEXT_UNIT
    seat["own_mass"] += len(features)
    seat["posts"] += 1.0
    seat["said"] += len(line)
    room["table_posts"] += 1.0
    room["table_said"] += min(len(line), 200)
    if when >= room["last_post_at"] > 0.0:
        room["paused"] += min(when - room["last_post_at"], _LONGEST_PAUSE)
        room["pauses"] += 1.0
    if not np.isnan(when):
        room["last_post_at"] = when
    start = mentions = 0
    while start < len(line):
        end, cues, claims = read_sentence(line, start)
        seat["claims"] |= claims
        named = 0
        for at in range(start, end):
            named += counts_as_mention(seats, line[at]["seat"], speaker)
        for at in range(start, end if named else start):
            if counts_as_mention(seats, line[at]["seat"], speaker) and mentions < MAX_MENTIONS_READ:
                _read_mention(weights, game, line, at, speaker, cues, 1.0 / named, work)
                mentions += 1
        start = end
    _weigh_seat(weights, seat, room, work)
    publish(weights, game, work)


@kernel
def _count_vote(weights: Weights, game: Arrays, voter: int, target: int, abstain: bool, work: np.ndarray) -> None:
    seats, room = game.seats, game.room[0]
    before = seats[voter]["voting_for"] - 1
    seats[voter]["abstains"] = abstain and target == NOBODY
    if target == before:
        return
    seats[voter]["voting_for"] = room["latest_target"] = target + 1
    room["has_votes"] = True
    for seat in seats:
        seat["fresh_votes"] *= _VOTE_FADING
        seat["fresh_mentions"] *= _VOTE_FADING
    if before != NOBODY:
        seats[before]["votes_against"] -= 1
    if target != NOBODY:
        seats[target]["votes_against"] += 1
        seats[target]["fresh_votes"] += 1.0
        seats[target]["near_death"] |= share_of_majority(seats[target], room) > _CLOSE_VOTE
        game.pairs[voter, target]["votes"] += 1.0
        game.pairs[voter, target]["late_votes"] += room["has_vote_out"]
    for other in range(len(seats)):
        theirs = seats[other]["voting_for"] - 1
        if other in (voter, before, target):
            _weigh_seat(weights, seats[other], room, work)
        if other != voter and (other in (before, target) or (theirs != NOBODY and theirs in (before, target))):
            _weigh_pair(weights, game, voter, other, work)
    publish(weights, game, work)


@kernel
def read_vote(
    weights: Weights, game: Arrays, voter: int, target: int, abstain: bool, board: bytearray, work: np.ndarray
) -> None:
    """Counts a living player's vote, and writes the forecast on `board`. A vote for the dead is for nobody."""
    seats, room = game.seats, game.room[0]
    if voter != NOBODY and seats[voter]["alive"] and not room["ended"]:
        living_target = target if target != NOBODY and seats[target]["alive"] else NOBODY
        _count_vote(weights, game, voter, living_target, abstain, work)
    forecast(weights.forecast[room["regime"]], seats, room, work[: len(seats)], work[len(seats) :])
    _write_board(seats, work, board)


@kernel
def turn_phase(game: Arrays, new_day: bool) -> None:
    """Clears the standing votes. A new day also makes earlier talk count for less."""
    game.room[0]["latest_target"] = 0
    for seat in game.seats:
        seat["survived_vote"] |= seat["near_death"] and seat["alive"]
        seat["earlier_votes"] += seat["votes_against"]
        seat["fresh_votes"] = 0.0
        seat["votes_against"] = seat["voting_for"] = 0
        seat["near_death"] = seat["abstains"] = False
        if new_day:
            seat["own_text"] *= OWN_FADING
            seat["taught_text"] *= OWN_FADING
            seat["own_mass"] *= OWN_FADING
            seat["about_text"] *= ABOUT_FADING
            seat["about_mass"] *= ABOUT_FADING
            seat["suspected_lately"] *= ABOUT_FADING
            seat["trusted_lately"] *= ABOUT_FADING
            seat["mentioned_today"] = seat["fresh_mentions"] = 0.0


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


@kernel
def publish_afresh(weights: Weights, game: Arrays, work: np.ndarray) -> None:
    """Like `publish`, after a change that touches every seat."""
    room = game.room[0]
    room["living"] = 0
    for seat in game.seats:
        room["living"] += seat["alive"]
    room["regime"] = REGIMES
    publish(weights, game, work)
