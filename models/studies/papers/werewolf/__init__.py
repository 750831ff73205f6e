"""Girlea, Girju and Amir (2016), Psycholinguistic Features for Deceptive Role Detection in Werewolf."""

from collections.abc import Sequence
from functools import partial

from ....base.corpus import LabelledGame
from ....experiments.results import Progress, ResultTable, no_progress
from ....syntax.talk import players_talk
from ..plan import FOLDS, MIN_GAMES, Experiment, by_source, not_run, run, sample_games
from . import tables
from .players import Players

MOST_GAMES = 300
MOST_PARSED = 2_000_000


def study(
    games: Sequence[LabelledGame],
    progress: Progress = no_progress,
    *,
    folds: int = FOLDS,
    parsed: int = MOST_PARSED,
    jobs: int = -1,
) -> list[ResultTable]:
    """The paper's three tables and its odds ratios, for each source. `parsed` bounds a source's parsed characters."""
    experiments: list[Experiment] = []
    for source, held in by_source(game for game in games if game.teams).items():
        talks = players_talk(sample_games(held, MOST_GAMES))
        usable = min(len({talk.game for talk in talks if talk.wolf is side}) for side in (False, True))
        if usable < MIN_GAMES:
            experiments += not_run(source, f"each side must speak in {MIN_GAMES} games, and one does in {usable}")
            continue
        players = Players(source, talks, len(held), folds, parsed)
        steps = (tables.classifiers, tables.feature_selection, tables.syntax, tables.odds_ratios)
        experiments += [partial(step, players) for step in steps]
    return run(experiments or not_run("The Werewolf paper", "no game has a `game_end` with `teams`"), progress, jobs)
