"""Online learning on real games: a community that the starting model never saw, and teams that mean nothing."""

import random
from statistics import fmean

import msgspec

from tellstream.models import Model
from tellstream.models.base.corpus import LabelledGame, TrainingData
from tellstream.models.base.history import History
from tellstream.models.experiments.results import spell
from tellstream.models.experiments.significance import bootstrap
from tellstream.models.training.learner import Learner
from tellstream.models.training.trainer import Trainer
from tellstream.models.training.unseen import judge
from tellstream.schemas.events import Elimination
from tellstream.streams.corpora import read_games
from tests.support.corpora import GAMES, SHARED

from .commands import NO_CORPORA, Row

_LESSONS = 150


def measure(quick: bool) -> list[Row]:
    if not SHARED.is_dir():
        return [("learning", NO_CORPORA, "")]
    chat = [game for name in ("con", "llmafia", "onuw", "avalon") for game in read_games(GAMES / f"{name}.jsonl.gz")]
    forum = read_games(GAMES / "mafiascum.jsonl.gz")
    start = Trainer(TrainingData(chat), Model.shipped(), ["deception"], from_scratch=True).fit(chat)
    return [_new_community(start, forum), _random_teams(forum[: 50 if quick else 200])]


def _new_community(start: Model, games: list[LabelledGame]) -> Row:
    learner = Learner(start)
    promoted = [number for number, game in enumerate(games[:_LESSONS], 1) if learner.study(game.history)]
    before, after = (
        [fmean(moment.auc for moment in judge(game, model).moments) for game in games[_LESSONS:]]
        for model in (start, learner.serving)
    )
    gain = bootstrap(lambda rows: fmean(after[row] - before[row] for row in rows), range(len(before)))
    return (
        f"a model trained on live chat alone, taught {_LESSONS} forum games and judged on {len(before)} later ones",
        f"promoted after games {promoted}; mean AUC of a game {fmean(after):.3f}, a gain of {spell(gain)}",
        f"{fmean(before):.3f} without learning",
    )


def _random_teams(games: list[LabelledGame]) -> Row:
    learner, rng = Learner(Model.shipped()), random.Random(0)
    promotions = sum(bool(learner.study(_shuffled(game, rng))) for game in games)
    lessons = next(standing.lessons for standing in learner.standings() if standing.task == "deception")
    return f"the shipped model, taught {lessons} forum games with shuffled teams", f"{promotions} promotions", "none"


def _shuffled(game: LabelledGame, rng: random.Random) -> History:
    """The reveals go too, or the learner would see at once that the teams are false."""
    teams = dict(zip(game.teams, rng.sample(list(game.teams.values()), len(game.teams)), strict=True))
    *played, (n, end) = game.history
    hidden = [(at, msgspec.structs.replace(e, team=None) if isinstance(e, Elimination) else e) for at, e in played]
    return [*hidden, (n, msgspec.structs.replace(end, teams=teams))]
