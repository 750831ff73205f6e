"""Fits the deception model: the text tables first, then the weights that choose the true team among the possible."""

from collections.abc import Sequence
from itertools import combinations
from math import comb

import numpy as np

from ...schemas.events import Alias, GameStart
from ..base.challenger import study_endings
from ..base.component import FitJob
from ..base.corpus import LabelledGame
from ..base.history import Rerunner
from ..base.model import Parts
from ..base.roster import Roster
from ..base.text.name_kernel import personal_words
from .challenger import Challenger
from .choice_fit import Choice, fit_choices
from .component import Deception
from .examples import Ballot, Dossier, Moment, gather
from .forecast_kernel import FORECAST_WIDTH
from .kernel import Weights
from .sums_kernel import PAIR_FEATURES, SEAT_FEATURES, SEAT_WIDTH
from .text_fit import ABOUT, OWN, fit_text
from .weights import blank, pack, text_table

_MAX_TEAMS = 400
# The prior spread of each weight in a forum, in live chat, and what is added in live chat once votes begin.
# The two text features are in standard deviations. There are few games, so most weights are held near zero.
_SPREADS = {
    "own words": (0.5, 0.1, 0.1),
    "others' words about them": (0.2, 0.1, 0),
    "lines": (0.1, 0, 0),
    "words": (0.1, 0.03, 0.2),
    "votes against": (0.5, 0.1, 0),
    "has a vote standing": (0.2, 0.2, 0),
    "mentioned": (0.03, 0.15, 0),
    "suspected": (0.03, 0.15, 0),
    "suspected more than trusted": (0.1, 0, 0),
    "called guilty": (0.2, 0, 0),
    "called clear": (0.1, 0, 0),
    "claimed to be a wolf": (0.05, 0.4, 0),
    "claimed a plain role": (0.3, 0.4, 0),
    "claimed a power role": (0.1, 0.4, 0),
    "claimed to be good": (0.2, 0, 0),
    "survived a close vote on a plain claim": (0.4, 0, 0),
    "survived a close vote on a power claim": (0.4, 0, 0),
    "voted for night victims": (0.05, 0.3, 0),
    "votes": (0.03, 0.5, 0),
    "later votes": (0.03, 0.5, 0),
    "mentions": (0.02, 0.15, 0),
    "accuses": (0.02, 0.03, 0),
    "defends": (0.02, 0.03, 0),
    "standing vote": (0.05, 0.3, 0),
    "same target": (0.1, 0.2, 0),
}
# In live chat the tally decides, so its first seven features are freer than the rest.
_FORECAST_SPREADS = np.array([[1.0, 1.5 if feature < 7 else 0.3, 0.0] for feature in range(FORECAST_WIDTH)]).T
# So that a few long games do not outweigh many short ones.
_BALLOTS_PER_GAME = 50
_NEEDS = "deception: it needs talk among living wolves and villagers, with `teams` that agree with the reveals"


def can_fit(job: FitJob) -> bool:
    return any(game.teams for game in job.data.games)


def fit(job: FitJob) -> Parts:
    if not job.from_scratch:
        return study_endings(Challenger(job.start), job.data.games, _NEEDS)
    if "deception" not in job.cache:
        job.cache["deception"] = dossiers_of(job.every_game or job.data.games, job.start)
    return pack(fit_weights([job.cache["deception"][game.id] for game in job.data.games if game.teams]))


def dossiers_of(games: Sequence[LabelledGame], base: Rerunner) -> dict[str, Dossier]:
    """No weight of `base` reaches a dossier, so one set serves every fold."""
    engine = base.replacing(Deception(blank()))
    personal = _personal_words(games)
    return {game.id: gather(game, engine, personal) for game in games if game.teams}


def fit_weights(dossiers: Sequence[Dossier]) -> Weights:
    dossiers = [dossier for dossier in dossiers if dossier.moments]
    moments = [moment for dossier in dossiers for moment in dossier.moments]
    if not moments:
        raise ValueError("no game has both a `game_end` with `teams` and talk among living wolves and villagers")
    (own, own_held_out), (about, about_held_out) = fit_text(dossiers, OWN), fit_text(dossiers, ABOUT)
    texts = [np.stack(pair, axis=1) for pair in zip(own_held_out, about_held_out, strict=True)]
    spreads = np.array([_SPREADS[name] for name in (*SEAT_FEATURES, *PAIR_FEATURES)]).T
    spreads[:, :2] /= np.concatenate([text - text.mean(axis=0) for text in texts]).std(axis=0) + 1e-9
    rng = np.random.default_rng(0)
    team = fit_choices([_team_choice(moment, text, rng) for moment, text in zip(moments, texts, strict=True)], spreads)
    ballots = [Choice(*ballot) for dossier in dossiers for ballot in _thinned(dossier.ballots)]
    return blank()._replace(
        own=text_table(own),
        about=text_table(about),
        seat=np.ascontiguousarray(team[:, :SEAT_WIDTH]),
        pair=np.ascontiguousarray(team[:, SEAT_WIDTH:]),
        forecast=fit_choices(ballots, _FORECAST_SPREADS),
    )


def _thinned(ballots: list[Ballot]) -> list[Ballot]:
    return ballots[:: 1 + len(ballots) // _BALLOTS_PER_GAME]


def _team_choice(moment: Moment, text: np.ndarray, rng: np.random.Generator) -> Choice:
    """The true team, then the others that agree with the reveals: all of them, or a sample at a large table."""
    open_seats = np.flatnonzero(~moment.settled)
    hidden = int(moment.wolves[open_seats].sum())
    if comb(len(open_seats), hidden) <= _MAX_TEAMS:
        rivals = [list(team) for team in combinations(open_seats, hidden) if not moment.wolves[list(team)].all()]
    else:
        rivals = [rng.choice(open_seats, hidden, replace=False).tolist() for _ in range(_MAX_TEAMS)]
    teams = np.tile(moment.wolves & moment.settled, (len(rivals) + 1, 1)).astype(float)
    teams[0] = moment.wolves
    for row, rival in enumerate(rivals, 1):
        teams[row, rival] = 1
    seats = np.concatenate([text, moment.seats[:, 2:]], axis=1)
    bonds = (np.tensordot(teams, moment.pairs, 1) * teams[:, :, None]).sum(axis=1) / 2
    return Choice(moment.regime, np.concatenate([teams @ seats, bonds], axis=1), 0)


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
