"""How well suspicion finds wolves. The living are ranked within each moment, so knowing their number earns nothing."""

from collections.abc import Mapping
from statistics import fmean
from typing import NamedTuple

import numpy as np

from ..experiments.counting import rank_auc


class JudgedMoment(NamedTuple):
    round: int
    auc: float
    top_is_wolf: float
    voted_out_a_wolf: bool | None
    chance: float
    brier: float


def judge_moment(
    suspicion: Mapping[str, float], teams: Mapping[str, str], round: int, voted_out: str | None = None
) -> JudgedMoment | None:
    """None unless the living include both a wolf and someone who is not."""
    wolf = {player: teams[player] == "wolf" for player in suspicion if player in teams}
    if len(set(wolf.values())) < 2:
        return None
    highest = max(suspicion[player] for player in wolf)
    return JudgedMoment(
        round=round,
        auc=rank_auc(np.array([*wolf.values()]), np.array([suspicion[p] for p in wolf])),
        top_is_wolf=fmean(wolf[p] for p in wolf if suspicion[p] == highest),
        voted_out_a_wolf=wolf.get(voted_out or ""),
        chance=fmean(wolf.values()),
        brier=fmean((suspicion[p] - wolf[p]) ** 2 for p in wolf),
    )
