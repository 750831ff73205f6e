"""Fits the deception model on labelled games: afresh, or with another model as the prior."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...schemas.events import Alias, GameStart
from ..base.component import FitJob
from ..base.corpus import LabelledGame
from ..base.model import Parts
from ..base.roster import Roster
from ..base.text.name_kernel import personal_words
from .belief_kernel import Weights
from .communities import sort_into_communities
from .community_fit import CommunityFit
from .component import Deception
from .examples import GameExample
from .forecast_fit import fit_forecast
from .gather import gather
from .joint_fit import fit_together
from .moments import moments_of
from .team_fit import OWN_SPREADS, SHARED_SPREADS
from .weights import blank, pack, pack_taught


def can_fit(job: FitJob) -> bool:
    return any(game.teams for game in job.data.games)


def fit(job: FitJob) -> Parts:
    if "deception" not in job.cache:
        every_game = job.every_game or job.data.games
        personal = _personal_words(every_game)
        job.cache["deception"] = {
            game.id: gather(game.history, game.teams, moments_of(game), job.start, personal) for game in every_game
        }
    gathered: dict[str, Any] = job.cache["deception"]
    games = [game for game in job.data.games if isinstance(gathered[game.id], GameExample)]
    if not games:
        [(reason, _)] = Counter(gathered[game.id] for game in job.data.games if game.teams).most_common(1)
        raise ValueError(f"no game can teach deception. Most often, {reason}. Choose the other models with --only")
    examples = [gathered[game.id] for game in games]
    if job.from_scratch:
        return pack(fit_afresh(examples, [_community_of(game) for game in games]))
    return pack_taught(CommunityFit(job.start.component(Deception).weights, examples).weights())


def fit_afresh(examples: Sequence[GameExample], labels: Sequence[str]) -> Weights:
    communities = sort_into_communities(examples, labels)
    if len(communities) > 1:
        weights = fit_together(communities)
    else:
        weights = CommunityFit(blank(), examples, np.hypot(SHARED_SPREADS, OWN_SPREADS)).weights()
    return weights._replace(forecast=fit_forecast([ballot for example in examples for ballot in example.ballots]))


def _community_of(game: LabelledGame) -> str:
    named = (event.community for _, event in game.history if isinstance(event, GameStart))
    return next(named, None) or game.source


def _personal_words(games: Sequence[LabelledGame]) -> np.ndarray:
    names: set[str] = set()
    for _, event in (entry for game in games for entry in game.history):
        if isinstance(event, GameStart):
            names.update(event.players or (), (event.names or {}).values())
        elif isinstance(event, Alias):
            names.add(event.name)
    names.update(player for game in games for player in game.teams)
    words = [personal_words(Roster([name], [[name]], True).name_keys()) for name in names]
    return np.unique(np.concatenate([[0], *words]))
