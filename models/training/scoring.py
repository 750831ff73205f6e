"""How the model and the village did in one game, from its predictions alone."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from ..deception.scoring import JudgedMoment, judge_moment


class Verdict(NamedTuple):
    """One game, over the votes that eliminated someone. `chance` is the share of hits that guessing would get."""

    rounds: int
    model_hits: float
    village_hits: int
    chance: float
    auc: float


def judge_game(predictions: Sequence[Mapping[str, Any]]) -> Verdict | None:
    """Judges the scores just before each elimination by vote. None if the teams are unknown or nobody was voted out."""
    teams = next((row["teams"] for row in predictions if row["type"] == "game_end" and row.get("teams")), {})
    moments: list[JudgedMoment] = []
    before: Mapping[str, float] = {}
    for row in predictions:
        if row["type"] == "game_end":
            break
        if row["type"] == "elimination" and row["cause"] == "vote" and row["player"] in before:
            moment = judge_moment(before, teams, len(moments) + 1, row["player"])
            moments += [moment] if moment else []
        before = row.get("suspicion", before)
    if not moments:
        return None
    return Verdict(
        rounds=len(moments),
        model_hits=sum(moment.top_is_wolf for moment in moments),
        village_hits=sum(bool(moment.voted_out_a_wolf) for moment in moments),
        chance=fmean(moment.chance for moment in moments),
        auc=fmean(moment.auc for moment in moments),
    )
