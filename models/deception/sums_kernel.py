"""The running sums behind suspicion, and the features that are read off them."""

from typing import Any

import numpy as np

from ..base.compiled import kernel

SEAT_FIELDS: list[tuple[Any, ...]] = [
    ("evidence", "<f8"),  # log-odds, from the seat's features
    ("known", "<f8"),  # log-odds, from reveals and the manner of death
    ("own_text", "<f8"),
    ("taught_text", "<f8"),
    ("own_mass", "<f8"),
    ("about_text", "<f8"),
    ("about_mass", "<f8"),
    ("syntax", "<f8"),
    ("posts", "<f4"),
    ("said", "<f4"),
    ("mentioned", "<f4"),
    ("mentioned_today", "<f4"),
    ("suspected", "<f4"),
    ("suspected_lately", "<f4"),
    ("trusted_lately", "<f4"),
    ("called_guilty", "<f4"),
    ("called_clear", "<f4"),
    ("voted_for_victims", "<f4"),
    ("fresh_votes", "<f4"),  # today's votes against them, each fading as later votes are cast
    ("fresh_mentions", "<f4"),
    ("earlier_votes", "<f4"),  # votes against them that stood at the end of earlier days
    ("label_size", "<i2"),  # the bytes of this player's entry in the board
    ("votes_against", "<i2"),
    ("voting_for", "<i2"),  # the target's seat plus one
    ("claims", "u1"),  # a bit for each kind of claim
    ("abstains", "?"),
    ("near_death", "?"),  # a vote against them has come close today
    ("survived_vote", "?"),
]
ROOM_FIELDS: list[tuple[Any, ...]] = [
    ("wolf_rate", "<f8"),  # log-odds of being a wolf before any evidence
    ("table_posts", "<f8"),
    ("table_said", "<f8"),
    ("paused", "<f8"),
    ("pauses", "<f8"),
    ("last_post_at", "<f8"),
    ("living", "<i2"),
    ("latest_target", "<i2"),  # a seat plus one
    ("regime", "u1"),
    ("has_votes", "?"),
    ("has_vote_out", "?"),
]

PAIR_FIELDS = [(name, "<f4") for name in ("votes", "late_votes", "mentions", "accuses", "defends")]
CLAIMS_WOLF, CLAIMS_PLAIN, CLAIMS_POWER, CLAIMS_GOOD = 1, 2, 4, 8

SEAT_FEATURES = (
    "own words",
    "others' words about them",
    "lines",
    "words",
    "votes against",
    "has a vote standing",
    "mentioned",
    "suspected",
    "suspected more than trusted",
    "called guilty",
    "called clear",
    "claimed to be a wolf",
    "claimed a plain role",
    "claimed a power role",
    "claimed to be good",
    "survived a close vote on a plain claim",
    "survived a close vote on a power claim",
    "voted for night victims",
)
PAIR_FEATURES = ("votes", "later votes", "mentions", "accuses", "defends", "standing vote", "same target")
SEAT_WIDTH, PAIR_WIDTH = len(SEAT_FEATURES), len(PAIR_FEATURES)

# A regime is how forum-like the talk is, in steps from 0 to 1, and whether anyone has voted yet.
FORUM_STEPS = 5
REGIMES = 2 * FORUM_STEPS
OWN_FADING, ABOUT_FADING = 0.75, 0.3
"""What a new day leaves of each text sum."""


@kernel
def regime_of(room: Any) -> int:
    """Long lines or long pauses make a forum. Both start from a few imagined lines of live chat."""
    length = (room["table_said"] + 40.0) / (room["table_posts"] + 4.0)
    pause = (room["paused"] + 100.0) / (room["pauses"] + 10.0)
    forum = min(1.0, max(0.0, (length - 25.0) / 15.0, (pause - 60.0) / 120.0))
    return int(forum * (FORUM_STEPS - 1) + 0.5) + (FORUM_STEPS if room["has_votes"] else 0)


@kernel
def own_scale(mass: float) -> float:
    """Evidence grows with the amount of text, but more slowly, since a player's lines are not independent."""
    return 1.0 / np.sqrt(mass + 500.0)


@kernel
def about_scale(mass: float) -> float:
    return 1.0 / np.sqrt(mass + 10.0)


@kernel
def _damped(count: float) -> float:
    return np.log(1.0 + count) if count > 0.0 else 0.0


@kernel
def share_of_majority(seat: Any, room: Any) -> float:
    return min(1.0, seat["votes_against"] / (room["living"] // 2 + 1))


@kernel
def seat_features(seat: Any, room: Any, out: np.ndarray) -> None:
    """Fills `out` in the order of SEAT_FEATURES."""
    doubt, trust, claims = seat["suspected_lately"], seat["trusted_lately"], seat["claims"]
    out[0] = seat["own_text"] * own_scale(seat["own_mass"])
    out[1] = seat["about_text"] * about_scale(seat["about_mass"])
    out[2] = _damped(seat["posts"])
    out[3] = _damped(seat["said"] / 5.0)
    out[4] = share_of_majority(seat, room)
    out[5] = seat["voting_for"] > 0
    out[6] = _damped(seat["mentioned"])
    out[7] = _damped(seat["suspected"])
    out[8] = (doubt - trust) / (doubt + trust + 4.0)
    out[9] = _damped(seat["called_guilty"])
    out[10] = _damped(seat["called_clear"])
    out[11] = claims & CLAIMS_WOLF != 0
    out[12] = claims & CLAIMS_PLAIN != 0
    out[13] = claims & CLAIMS_POWER != 0
    out[14] = claims & CLAIMS_GOOD != 0
    out[15] = seat["survived_vote"] and claims & CLAIMS_PLAIN != 0
    out[16] = seat["survived_vote"] and claims & CLAIMS_POWER != 0
    out[17] = _damped(seat["voted_for_victims"])


@kernel
def _mutual(given: float, returned: float) -> float:
    return _damped(given + returned + given * returned)


@kernel
def pair_features(seats: np.ndarray, pairs: np.ndarray, i: int, j: int, out: np.ndarray) -> None:
    """Fills `out` in the order of PAIR_FEATURES, with both directions added up."""
    given, returned = pairs[i, j], pairs[j, i]
    out[0] = _mutual(given["votes"], returned["votes"])
    out[1] = _mutual(given["late_votes"], returned["late_votes"])
    out[2] = _mutual(given["mentions"], returned["mentions"])
    out[3] = _mutual(given["accuses"], returned["accuses"])
    out[4] = _mutual(given["defends"], returned["defends"])
    first, second = seats[i]["voting_for"], seats[j]["voting_for"]
    out[5] = (first == j + 1) + (second == i + 1)
    out[6] = first == second and first > 0
