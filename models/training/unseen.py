"""Judges suspicion as a new community meets it: a stranger to the model at first, and then teaching it game by game."""

import random
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import count, pairwise
from typing import NamedTuple, cast

from ..base.corpus import LabelledGame, TrainingData
from ..base.model import Model
from ..deception.component import Deception
from ..deception.judge import Judge
from ..deception.scoring import JudgedMoment, Summary, summarise
from ..experiments.results import Progress, ResultTable, no_progress
from .evaluation import Evaluation, Groups, mark
from .learner import TASKS, Learner
from .trainer import Trainer

_SPELLS = (10, 25, 50, 100, 250, 500, 1000)
_SHORTEST_SPELL = 5
_PLOTTED_SPELLS = 12


def as_strangers(
    trainer: Trainer, groups: Groups, leave_out: bool, orders: int = 0, progress: Progress = no_progress
) -> Evaluation:
    """Judges each group by a model that has seen none of it and then, if there are `orders`, as that model learns.

    That is the trainer's model, unless it has seen the group or `leave_out` asks for a fit on the other games alone.
    """
    afresh, result, judged = _on_answers_alone(trainer), Evaluation(), {}
    groups = {name: games for name, games in groups.items() if any(game.teams for game in games)}
    done, total = count(1), sum(sum(bool(game.teams) for game in games) for games in groups.values()) * max(1, orders)
    for name, games in groups.items():
        start, taught = trainer.base, [game for game in games if game.teams]
        if leave_out or trainer.has_seen(games):
            start = _fit_without(afresh, name, games)
            result.models[f"without-{name}"] = Model(start.parts)
        judged[name] = [judge(game, start) for game in taught]
        turns = []
        for turn in _teach_in_turn(taught, judged[name], start, orders):
            turns.append(turn)
            progress(next(done), total)
        if any(turn.learning for turn in turns):
            result.tables.append(_curve_table(name, turns))
            result.curves.append(_curve_points(name, turns))
    before = [replace(it, title=f"{it.title}, before any learning") for it in Judge.tables(judged) if it.rows]
    result.tables[:0] = before
    return result


def _on_answers_alone(trainer: Trainer) -> Trainer:
    """Fits afresh what is learned from how games end. What only reads lines keeps its weights, being slow to fit."""
    games = [LabelledGame(it.id, it.source, it.history, checkpoints=it.checkpoints) for it in trainer.data.games]
    refitted = [task for task, component in TASKS.items() if component.refits()]
    return Trainer(TrainingData(games, trainer.data.corpora), trainer.base, refitted, from_scratch=True)


def _fit_without(trainer: Trainer, name: str, games: Sequence[LabelledGame]) -> Model:
    left_out = {game.id for game in games}
    others = [game for game in trainer.data.games if game.id not in left_out]
    if not any(game.teams for game in others):
        raise ValueError(f"a model that has not seen {name} must be fitted on another file of games with `teams`")
    return trainer.fit(others)


def judge(game: LabelledGame, model: Model) -> Judge:
    return cast(Judge, mark(game, model, [Deception.name])[Deception.name])


class Turn(NamedTuple):
    """One game in one order. `place` counts from 1, and `taught` says whether a promoted model scored it."""

    place: int
    taught: bool
    learning: list[JudgedMoment]
    stranger: list[JudgedMoment]


def _teach_in_turn(games: Sequence[LabelledGame], at_start: list[Judge], start: Model, orders: int) -> Iterator[Turn]:
    """Runs the learner that `serve` runs over seeded orders of the games. Each is scored before it is learned from."""
    for order in range(orders):
        learner = Learner(start)
        for place, drawn in enumerate(random.Random(order).sample(range(len(games)), len(games)), 1):
            game, stranger, taught = games[drawn], at_start[drawn].moments, learner.serving is not start
            yield Turn(place, taught, judge(game, learner.serving).moments if taught else stranger, stranger)
            learner.study(game.until_end)


def _curve_table(name: str, turns: Sequence[Turn]) -> ResultTable:
    rows = []
    for first, last, spell in _spells(turns, _SPELLS):
        now, then = _summaries(spell)
        promoted = sum(turn.taught for turn in spell) / len(spell)
        figures = (now.top_suspect, now.village, now.chance, now.brier_skill)
        rows.append([f"{first} to {last}", now.auc, then.auc, *figures, promoted])
    columns = ("Games", "AUC", "Without learning", "Top suspect", "Village", "Chance", "Brier skill", "Promoted")
    note = (
        f"Orders of the games: {sum(turn.place == 1 for turn in turns)}. Each game is scored before it is "
        "learned from. Promoted is the share of games that a promoted model scored."
    )
    return ResultTable(f"Learning curve: {name}", columns, rows, note)


def _curve_points(name: str, turns: Sequence[Turn]) -> ResultTable:
    """The same curve in even steps, to plot."""
    games = max(turn.place for turn in turns)
    spells = _spells(turns, range(0, games, max(_SHORTEST_SPELL, games // _PLOTTED_SPELLS)))
    rows = [[(first + last) / 2, *(it.auc for it in _summaries(spell)), 0.5] for first, last, spell in spells]
    return ResultTable(f"{name}: AUC of suspicion", ("Games played", "Learning", "Without learning", "Chance"), rows)


def _spells(turns: Sequence[Turn], after: Collection[int]) -> Iterator[tuple[int, int, list[Turn]]]:
    """The turns between each of these numbers of games and the next. A short last spell joins the one before."""
    games = max(turn.place for turn in turns)
    for before, last in pairwise([0, *(place for place in after if 0 < place <= games - _SHORTEST_SPELL), games]):
        if spell := [turn for turn in turns if before < turn.place <= last and turn.learning]:
            yield before + 1, last, spell


def _summaries(spell: Sequence[Turn]) -> tuple[Summary, Summary]:
    return summarise([m for it in spell for m in it.learning]), summarise([m for it in spell for m in it.stranger])
