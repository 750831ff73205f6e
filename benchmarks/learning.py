"""Learning on real games: communities that the model never saw, teams that mean nothing, and a refit's cost."""

import multiprocessing
import random
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice

from msgspec.structs import replace

from tellstream.models import Model
from tellstream.models.analyzer.engine import Engine
from tellstream.models.base.challenger import Example
from tellstream.models.base.corpus import LabelledGame, TrainingData
from tellstream.models.base.history import History
from tellstream.models.deception.component import Deception
from tellstream.models.training.evaluation import group
from tellstream.models.training.learner import Learner
from tellstream.models.training.refitting import MOST_GAMES
from tellstream.models.training.trainer import Trainer
from tellstream.models.training.unseen import as_strangers
from tellstream.schemas.events import Elimination, Reveal
from tellstream.streams.corpora import read_games
from tests.support.corpora import GAMES

from .commands import Row

_LIVE = ("salem", "con", "llmafia", "onuw", "avalon")
_SHUFFLED_GAMES = 200


def measure(quick: bool) -> list[Row]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as alone:
        refit = alone.submit(_refit_cost).result()
    live = _read(*_LIVE)
    shuffled = [_shuffled_teams(live, 2 if quick else 10, reveals) for reveals in (False, True)]
    return [*_curves([*live, *_read("mafiascum")], quick), *shuffled, refit]


def _read(*names: str) -> list[LabelledGame]:
    return [game for name in names for game in read_games(GAMES / f"{name}.jsonl.gz") if game.teams]


def _curves(games: list[LabelledGame], quick: bool) -> list[Row]:
    trainer, groups = Trainer(TrainingData(games), Model.shipped()), group(games, only=["salem"] if quick else [])
    rows = []
    for table in as_strangers(trainer, groups, leave_out=True, orders=2 if quick else 5).tables:
        for cells in table.spelled() if "AUC" in table.columns else ():
            row = dict(zip(table.columns, cells, strict=True))
            what = f"{table.title}, games {row['Games']}" if "Games" in row else f"{row['Source']}, left out"
            beside = f"{row['Without learning']} without learning" if "Games" in row else ""
            rows.append((what, f"AUC {row['AUC']}, Brier skill {row['Brier skill']}", beside))
    return rows


def _shuffled_teams(games: list[LabelledGame], seeds: int, reveals: bool) -> Row:
    promotions = 0
    for rng in map(random.Random, range(seeds)):
        learner, drawn = Learner(Model.shipped()), rng.sample(games, _SHUFFLED_GAMES)
        promotions += sum(bool(learner.study(_shuffled(game, rng, reveals))) for game in drawn)
    what = f"{_SHUFFLED_GAMES} live games with shuffled teams and {'their' if reveals else 'no'} reveals, {seeds} seeds"
    return what, f"{promotions} promotions", "target: none"


def _shuffled(game: LabelledGame, rng: random.Random, reveals: bool) -> History:
    """With the true reveals left in, the learner can tell of most games that their teams are false."""
    teams = dict(zip(game.teams, rng.sample(list(game.teams.values()), len(game.teams)), strict=True))
    *played, (n, end) = (entry for entry in game.until_end if reveals or not isinstance(entry[1], Reveal))
    if not reveals:
        played = [(at, replace(it, team=None, role=None) if isinstance(it, Elimination) else it) for at, it in played]
    return [*played, (n, replace(end, teams=teams, roles=None))]


def _refit_cost() -> Row:
    engine = Model.shipped().derived(Engine)
    refitter = Deception.refitter(engine, engine)
    examples = [it.data for game in _read("salem") if isinstance(it := refitter.example(game.until_end), Example)]
    kept, began = list(islice(cycle(examples), MOST_GAMES)), time.process_time()
    refitter.refit(kept)
    seconds = time.process_time() - began
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    measured = f"{seconds:.1f} CPU-s, a peak of {peak:,.0f} MB; {sum(map(len, kept)) / 1e6:.1f} MB of examples"
    return f"a refit over {MOST_GAMES} games (salem's, repeated)", measured, "target: under 30 CPU-s and 1 GB"
