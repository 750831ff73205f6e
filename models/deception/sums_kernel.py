"""The running sums behind suspicion, and the features that are read off them."""

from typing import Any

import numpy as np

from ..base.compiled import kernel
from ..base.layout import Fields
from .text_kernel import MAX_STYLES

LINES_REMEMBERED = 16

SEAT_FIELDS: Fields = [
    ("evidence", "<f8"),  # log-odds, from the seat's features
    ("known", "<f8"),  # log-odds, from reveals and the manner of death
    ("chance", "<f8"),
    ("own_text", "<f8"),
    ("own_mass", "<f8"),
    ("about_text", "<f8"),
    ("about_mass", "<f8"),
    ("syntax", "<f8"),
    ("own_by_style", "<f4", (MAX_STYLES,)),
    ("about_by_style", "<f4", (MAX_STYLES,)),
    ("posts", "<f4"),
    ("posts_today", "<f4"),
    ("said", "<f4"),
    ("questions", "<f4"),
    ("mentioned", "<f4"),
    ("mentioned_today", "<f4"),
    ("suspects", "<f4"),
    ("suspected", "<f4"),
    ("suspected_lately", "<f4"),
    ("trusted_lately", "<f4"),
    ("voted_for_victims", "<f4"),
    ("fresh_votes", "<f4"),  # today's votes against them, each fading as later votes are cast
    ("fresh_mentions", "<f4"),
    ("earlier_votes", "<f4"),  # votes against them that stood at the end of earlier days
    ("mentioned_in", "<f8"),  # the table's count of lines, at the latest mention of them that counted
    ("latest_lines", "<u2", (LINES_REMEMBERED,)),
    ("votes_against", "<i2"),
    ("voting_for", "<i2"),  # a seat plus one
    ("judging", "<i2"),  # on whom they have given a verdict, as a seat plus one
    ("named_by", "<i2"),  # who mentioned them last, as a seat plus one
    ("voted_for", "<i2"),  # this and the next three count players, not votes
    ("voted_for_villagers", "<i2"),
    ("voted_first", "<i2"),
    ("voted_back", "<i2"),
    ("named_in_a_row", "u1"),
    ("next_line_slot", "u1"),
    ("shown_neutral", "?"),
    ("abstains", "?"),
    ("near_death", "?"),  # a vote against them has come close today
    ("survived_vote", "?"),
]
ROOM_FIELDS: Fields = [
    ("wolf_rate", "<f8"),  # log-odds of being a wolf before any evidence
    ("table_posts", "<f8"),
    ("table_said", "<f8"),
    ("table_mass", "<f8"),
    ("jargon", "<f8", (MAX_STYLES,)),  # how much of `table_mass` is typical of each style
    ("paused", "<f8"),
    ("pauses", "<f8"),
    ("last_post_at", "<f8"),
    ("living", "<i2"),
    ("stated_wolves", "<i2"),  # or UNSTATED
    ("team_sizes", "<i2"),  # how many of `counts` are in use
    ("latest_target", "<i2"),  # a seat plus one
    ("wolves_outlived", "<i2"),  # the wolves who had been shown dead when the latest day began
    ("regime", "u1"),
    ("pace", "u1"),
    ("has_vote_out", "?"),
    ("line_counted", "?"),
    ("fixed_roster", "?"),
    ("weighed", "?"),  # the bonds, the counts and the chances follow from the rest
]
PAIR_FIELDS: Fields = [
    *((name, "<f4") for name in ("votes", "late_votes", "mentions", "accuses", "defends")),
    ("accuses_today", "u1"),
    ("defends_today", "u1"),
    ("same_verdicts", "u1"),
    ("verdict", "i1"),  # the latest: 1 for guilty, -1 for innocent
]

_TOWN, _PLAIN, _POWER, _INVESTIGATOR, _WOLF, _NEUTRAL = range(1, 7)
"""The values of the claims model's `claim_kind`."""

TEXT_FEATURES = (
    "own words",
    "others' words about them",
    *(f"own words, in style {style}" for style in range(MAX_STYLES)),
    *(f"others' words about them, in style {style}" for style in range(MAX_STYLES)),
)
CONDUCT_FEATURES = (
    "what the claims imply",
    "lines",
    "lines today",
    "silent today",
    "words",
    "share of questions",
    "mentioned",
    "mentioned today",
    "accuses others",
    "suspected",
    "suspected more than trusted",
    "votes against",
    "has a vote standing",
    "voted for others",
    "voted first",
    "voted back",
    "voted for shown villagers",
    "voted for night victims",
    "claimed to be good",
    "claimed a plain role",
    "claimed a power role",
    "claimed to be a wolf",
    "claimed a neutral role",
    "survived a close vote on a plain claim",
    "survived a close vote on a power claim",
)
SEAT_FEATURES = (*TEXT_FEATURES, *CONDUCT_FEATURES)
PAIR_FEATURES = (
    "votes",
    "later votes",
    "standing vote",
    "same target",
    "mentions",
    "accuses",
    "defends",
    "guilty verdicts",
    "same verdicts",
)
TEXT_WIDTH, SEAT_WIDTH, PAIR_WIDTH = len(TEXT_FEATURES), len(SEAT_FEATURES), len(PAIR_FEATURES)
OWN_BY_STYLE, ABOUT_BY_STYLE, CLAIMS = 2, 2 + MAX_STYLES, TEXT_WIDTH
"""Places in SEAT_FEATURES."""

OWN_FADING, ABOUT_FADING = 0.75, 0.3
"""What a new day leaves of each text sum."""
SLOWEST_PACE = 4
"""A table's pace goes in steps from 0, for live chat, to this, for a forum."""


@kernel
def own_scale(mass: float) -> float:
    """Evidence grows with the amount of text, but more slowly, since a player's lines are not independent."""
    return 1.0 / np.sqrt(mass + 500.0)


@kernel
def about_scale(mass: float) -> float:
    return 1.0 / np.sqrt(mass + 10.0)


_LOGS = np.log1p(np.arange(256.0))


@kernel
def _damped(count: float) -> float:
    whole = int(count)
    return _LOGS[whole] if whole == count and whole < len(_LOGS) else np.log(1.0 + count)


@kernel
def share_of_majority(seat: Any, room: Any) -> float:
    return min(1.0, seat["votes_against"] / (room["living"] // 2 + 1))


@kernel
def seat_features(seat: Any, room: Any, out: np.ndarray) -> None:
    """Fills `out` in the order of SEAT_FEATURES."""
    own, about = own_scale(seat["own_mass"]), about_scale(seat["about_mass"])
    out[0] = seat["own_text"] * own
    out[1] = seat["about_text"] * about
    for style in range(MAX_STYLES):
        out[OWN_BY_STYLE + style] = seat["own_by_style"][style] * own
        out[ABOUT_BY_STYLE + style] = seat["about_by_style"][style] * about
    _conduct_features(seat, room, out[TEXT_WIDTH:])


@kernel
def _conduct_features(seat: Any, room: Any, out: np.ndarray) -> None:
    doubt, trust, claim = seat["suspected_lately"], seat["trusted_lately"], seat["claim_kind"]
    power = claim in (_POWER, _INVESTIGATOR)
    out[0] = seat["claim_odds"]
    out[1] = _damped(seat["posts"])
    out[2] = _damped(seat["posts_today"])
    out[3] = seat["posts_today"] == 0.0
    out[4] = _damped(seat["said"] / 5.0)
    out[5] = 3.0 * (seat["questions"] + 0.5) / (seat["posts"] + 3.0)
    out[6] = _damped(seat["mentioned"])
    out[7] = _damped(seat["mentioned_today"])
    out[8] = _damped(seat["suspects"])
    out[9] = _damped(seat["suspected"])
    out[10] = (doubt - trust) / (doubt + trust + 4.0)
    out[11] = share_of_majority(seat, room)
    out[12] = seat["voting_for"] > 0
    out[13] = _damped(seat["voted_for"])
    out[14] = _damped(seat["voted_first"])
    out[15] = _damped(seat["voted_back"])
    out[16] = _damped(seat["voted_for_villagers"])
    out[17] = _damped(seat["voted_for_victims"])
    out[18] = claim == _TOWN
    out[19] = claim == _PLAIN
    out[20] = power
    out[21] = claim == _WOLF
    out[22] = claim == _NEUTRAL
    out[23] = seat["survived_vote"] and claim == _PLAIN
    out[24] = seat["survived_vote"] and power


@kernel
def _both_ways(there: float, back: float) -> float:
    return _damped(there + back + there * back)


@kernel
def pair_features(seats: np.ndarray, pairs: np.ndarray, room: Any, i: int, j: int, out: np.ndarray) -> None:
    """Fills `out` in the order of PAIR_FEATURES, with both directions added up."""
    there, back, first, second = pairs[i, j], pairs[j, i], seats[i]["voting_for"], seats[j]["voting_for"]
    out[0] = int(there["votes"] > 0.0) + int(back["votes"] > 0.0)
    out[1] = int(there["late_votes"] > 0.0) + int(back["late_votes"] > 0.0)
    out[2] = int(first == j + 1) + int(second == i + 1)
    out[3] = first == second and first > 0
    out[4] = _both_ways(there["mentions"], back["mentions"])
    out[5] = _both_ways(there["accuses"], back["accuses"])
    out[6] = _both_ways(there["defends"], back["defends"])
    out[7] = there["verdict"] + back["verdict"]
    out[8] = _damped(there["same_verdicts"] + back["same_verdicts"])
    # With days to think, wolves plan how they treat each other, and so it gives less away.
    spontaneity = 1.0 - 0.75 * room["pace"] / SLOWEST_PACE
    for k in range(PAIR_WIDTH):
        out[k] *= spontaneity
