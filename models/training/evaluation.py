"""Judges models on labelled games: as they are, or by cross-validation by game."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ..analyzer.components import offering
from ..analyzer.engine import Engine
from ..base.component import Judge
from ..base.corpus import LabelledGame, fold_numbers, split_by_game
from ..base.model import Model
from ..experiments.by_game import each_once
from ..experiments.results import Progress, ResultTable, no_progress
from .trainer import Trainer

_JUDGED = offering("judge")
_MOST_ROWS = 12

Groups = Mapping[str, Sequence[LabelledGame]]
"""The games of each row of a report. A game may be in several."""


@dataclass
class Evaluation:
    tables: list[ResultTable] = field(default_factory=list)
    models: dict[str, Model] = field(default_factory=dict)
    """Those that were fitted, such as `fold-0`."""
    fold_of: dict[str, int] = field(default_factory=dict)
    curves: list[ResultTable] = field(default_factory=list)
    """To plot: the first column against each of the others."""


def group(games: Sequence[LabelledGame], pools: Collection[str] = (), only: Collection[str] = ()) -> Groups:
    """By source, and by each of `pools`, which are sources joined by commas. `only` keeps just the groups it names."""
    sources = dict.fromkeys(game.source for game in games)
    # With a file for each game, a row for each would say nothing.
    members = {source: [source] for source in sources} if len(sources) <= _MOST_ROWS else {"all": list(sources)}
    members |= {name: name.split(",") for name in (*pools, *only) if name not in members}
    if unknown := [source for named in members.values() for source in named if source not in sources]:
        raise ValueError(f"no source is called {unknown[0]!r}; they are {', '.join(sources)}")
    return {name: [game for game in games if game.source in members[name]] for name in only or members}


def mark(game: LabelledGame, model: Model, tasks: Collection[str]) -> dict[str, Judge]:
    """One game's answers beside the model's predictions, by component."""
    judges = {component.name: component.judge(game) for component in _JUDGED if component.name in tasks}
    for step in model.derived(Engine).rerun(game.history):
        for judge in judges.values():
            judge.follow(step)
    return judges


def as_it_is(trainer: Trainer, groups: Groups) -> Evaluation:
    if trainer.base_has_seen:
        raise ValueError("this model was trained on some of these games, so its figures would mean nothing")
    marked = {game.id: mark(game, trainer.base, trainer.wanted) for game in each_once(groups)}
    return Evaluation(_report(groups, marked))


def by_folds(trainer: Trainer, groups: Groups, folds: int, progress: Progress = no_progress) -> Evaluation:
    """If the trainer's model has seen any of the games, each fold is fitted from scratch."""
    games = trainer.data.games
    if len(games) < folds:
        raise ValueError(f"{folds} folds need {folds} games or more; give fewer --folds, or --as-is")
    if trainer.base_has_seen:
        trainer = replace(trainer, from_scratch=True)
    # Weights that are not fitted again may have seen the games too.
    tasks = trainer.tasks if trainer.base_has_seen else trainer.wanted
    judged, marked, models = {game.id for game in each_once(groups)}, {}, {}
    for number, (seen, unseen) in enumerate(split_by_game(games, folds)):
        progress(number, folds)
        model = trainer.fit(seen)
        marked |= {game.id: mark(game, model, tasks) for game in unseen if game.id in judged}
        # A copy, so that what was unpacked from this fold's model can be freed.
        models[f"fold-{number}"] = Model(model.parts)
    return Evaluation(_report(groups, marked), models, fold_numbers(games, folds))


def _report(groups: Groups, marked: Mapping[str, Mapping[str, Judge]]) -> list[ResultTable]:
    """A row for each group of games, in the tables for which there are labels."""
    return [
        table
        for task, judge in next(iter(marked.values()), {}).items()
        for table in judge.tables({name: [marked[game.id][task] for game in games] for name, games in groups.items()})
        if table.rows
    ]
