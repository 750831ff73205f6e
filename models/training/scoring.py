"""How well suspicion finds wolves. The living are ranked within each moment, so knowing their number earns nothing."""

import random
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple

_RESAMPLES = 400


class Moment(NamedTuple):
    round: int
    auc: float
    top_is_wolf: float
    voted_out_a_wolf: bool | None
    chance: float
    brier: float


class Verdict(NamedTuple):
    """One game, over the votes that eliminated someone. `chance` is the share of hits that guessing would get."""

    rounds: int
    model_hits: float
    village_hits: int
    chance: float
    auc: float


def auc(positive: Sequence[float], negative: Sequence[float]) -> float:
    return fmean((p > n) + (p == n) / 2 for p in positive for n in negative)


def judge_moment(
    suspicion: Mapping[str, float], teams: Mapping[str, str], round: int, voted_out: str | None = None
) -> Moment | None:
    """None unless the living include both a wolf and someone who is not."""
    wolf = {player: teams[player] == "wolf" for player in suspicion if player in teams}
    if len(set(wolf.values())) < 2:
        return None
    highest = max(suspicion[player] for player in wolf)
    return Moment(
        round=round,
        auc=auc([suspicion[p] for p in wolf if wolf[p]], [suspicion[p] for p in wolf if not wolf[p]]),
        top_is_wolf=fmean(wolf[p] for p in wolf if suspicion[p] == highest),
        voted_out_a_wolf=wolf.get(voted_out or ""),
        chance=fmean(wolf.values()),
        brier=fmean((suspicion[p] - wolf[p]) ** 2 for p in wolf),
    )


def judge_game(predictions: Sequence[Mapping[str, Any]]) -> Verdict | None:
    """Judges the scores just before each elimination by vote. None if the teams are unknown or nobody was voted out."""
    teams = next((row["teams"] for row in predictions if row["type"] == "game_end" and row.get("teams")), {})
    moments: list[Moment] = []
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


def summarise(games: Sequence[Sequence[Moment]]) -> dict[str, float]:
    """Means over all moments, with a 95% interval for the AUC from resampling whole games."""
    games = [game for game in games if game]
    every = [moment for game in games for moment in game]
    if not every:
        return {}
    rng = random.Random(0)
    resampled = sorted(
        fmean(moment.auc for game in rng.choices(games, k=len(games)) for moment in game) for _ in range(_RESAMPLES)
    )
    columns = {
        "auc": [moment.auc for moment in every],
        "auc_low": [resampled[_RESAMPLES // 40]],
        "auc_high": [resampled[-_RESAMPLES // 40 - 1]],
        "auc_round1": [moment.auc for moment in every if moment.round == 1],
        "top1": [moment.top_is_wolf for moment in every],
        "village_top1": [moment.voted_out_a_wolf for moment in every if moment.voted_out_a_wolf is not None],
        "chance_top1": [moment.chance for moment in every],
        "brier_skill": [1 - fmean(m.brier for m in every) / fmean(m.chance * (1 - m.chance) for m in every)],
    }
    return {"checkpoints": len(every)} | {name: fmean(values) for name, values in columns.items() if values}
