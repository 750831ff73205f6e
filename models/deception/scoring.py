"""How well suspicion finds wolves. The living are ranked within each moment, so knowing their number earns nothing."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from ..base.corpus import who_is_wolf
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
    wolf = who_is_wolf(suspicion, teams)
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


class Summary(NamedTuple):
    """Means over moments."""

    auc: float
    first_round_auc: float | None
    top_suspect: float
    village: float | None
    chance: float
    brier_skill: float


def summarise(moments: Sequence[JudgedMoment]) -> Summary:
    first = [moment.auc for moment in moments if moment.round == 1]
    village = [moment.voted_out_a_wolf for moment in moments if moment.voted_out_a_wolf is not None]
    guess_brier = fmean(moment.chance * (1 - moment.chance) for moment in moments)
    return Summary(
        auc=fmean(moment.auc for moment in moments),
        first_round_auc=fmean(first) if first else None,
        top_suspect=fmean(moment.top_is_wolf for moment in moments),
        village=fmean(village) if village else None,
        chance=fmean(moment.chance for moment in moments),
        brier_skill=1 - fmean(moment.brier for moment in moments) / guess_brier,
    )
