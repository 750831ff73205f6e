"""Each living player's chance of being the one voted out today."""

from typing import Any

import numpy as np

from ..base.compiled import kernel
from .sums_kernel import share_of_majority

FORECAST_FEATURES = (
    "has a vote",
    "share of a majority",
    "share of a majority, squared",
    "has a majority",
    "leads",
    "leads, by the share who have voted",
    "cannot catch up",
    "came close today",
    "target of the latest vote",
    "mentioned today",
    "suspected lately",
    "trusted lately",
    "survived a close vote",
    "has a vote standing",
    "claimed a role",
    "fresh votes",
    "fresh mentions",
    "votes on earlier days",
    "lines",
    "leads alone",
)
FORECAST_WIDTH = len(FORECAST_FEATURES)


@kernel
def forecast_features(seats: np.ndarray, room: Any, out: np.ndarray) -> None:
    """Fills `out` with FORECAST_WIDTH numbers for each seat."""
    most = leaders = undecided = 0
    for seat in seats:
        most = max(most, seat["votes_against"])
        undecided += seat["alive"] and seat["voting_for"] == 0 and not seat["abstains"]
    for seat in seats:
        leaders += seat["votes_against"] == most
    for i in range(len(seats)):
        seat, row = seats[i], out[i * FORECAST_WIDTH :]
        votes, share = seat["votes_against"], share_of_majority(seat, room)
        leads = 1.0 if 0 < votes == most else 0.0
        row[0] = votes > 0
        row[1] = share
        row[2] = share * share
        row[3] = share >= 1.0
        row[4] = leads
        row[5] = leads * (1.0 - undecided / max(1, room["living"])) ** 2
        row[6] = votes + undecided < most
        row[7] = seat["near_death"]
        row[8] = room["latest_target"] == i + 1
        row[9] = np.sqrt(np.sqrt(seat["mentioned_today"]))
        row[10] = np.sqrt(np.sqrt(seat["suspected_lately"]))
        row[11] = np.sqrt(np.sqrt(seat["trusted_lately"]))
        row[12] = seat["survived_vote"]
        row[13] = seat["voting_for"] > 0
        row[14] = seat["claim_kind"] != 0
        row[15] = np.sqrt(seat["fresh_votes"])
        row[16] = np.sqrt(np.sqrt(seat["fresh_mentions"]))
        row[17] = np.sqrt(seat["earlier_votes"])
        row[18] = np.log(1.0 + seat["posts"])
        row[19] = leads if leaders == 1 else 0.0


@kernel
def forecast(weights: np.ndarray, seats: np.ndarray, room: Any, chance: np.ndarray, work: np.ndarray) -> None:
    forecast_features(seats, room, work)
    total = 0.0
    for i in range(len(seats)):
        score = 0.0
        for k in range(FORECAST_WIDTH):
            score += weights[k] * work[i * FORECAST_WIDTH + k]
        chance[i] = np.exp(min(100.0, max(-100.0, score))) if seats[i]["alive"] else 0.0
        total += chance[i]
    for i in range(len(seats)):
        chance[i] /= max(total, 1e-300)
