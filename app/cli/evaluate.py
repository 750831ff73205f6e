"""`tellstream evaluate`: cross-validates by game, or runs a study's experiments."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click
import msgspec

from ...models.experiments.results import Progress, ResultTable
from .options import Failure
from .printing import print_tables, progress_bar
from .training_options import NO_LABELS, training_options

if TYPE_CHECKING:
    from ...models.training.evaluation import Marked
    from ...models.training.trainer import Trainer

_MOST_ROWS = 12
_STUDIES = ("werewolf", "restaurant", "context", "tone")


@click.command()
@training_options
@click.option("--folds", type=click.IntRange(min=2), default=5, help="How many parts to split the games into.")
@click.option("--as-is", is_flag=True, help="Judge the model as it is, without fitting anything.")
@click.option("--pool", "pools", multiple=True, metavar="A,B", help="Also report these sources together.")
@click.option("--save-folds", type=click.Path(file_okay=False, path_type=Path), help="Keep each fold's model here.")
@click.option(
    "--study",
    "--paper",
    "studies",
    multiple=True,
    type=click.Choice(_STUDIES),
    help="Run instead a paper's experiments, the act model's context test, or the rudeness checks.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def command(
    trainer: "Trainer",
    folds: int,
    as_is: bool,
    pools: tuple[str, ...],
    save_folds: Path | None,
    studies: tuple[str, ...],
    as_json: bool,
) -> None:
    """Fit as `train` does on all but one fold of the games, and judge on that fold, for each fold in turn.

    `--paper werewolf` and `--paper restaurant` print those studies' tables for your games.
    """
    with progress_bar("Evaluating") as progress:
        if studies:
            tables = [table for study in studies for table in _study(study, trainer, folds, progress)]
        else:
            groups = _groups([game.source for game in trainer.data.games], pools)
            marked, tasks = _as_it_is(trainer) if as_is else _out_of_fold(trainer, folds, save_folds, progress)
            tables = _report(marked, groups, tasks)
    if not tables:
        raise Failure(NO_LABELS)
    print_tables(tables, as_json)


def _as_it_is(trainer: "Trainer") -> "tuple[list[Marked], Collection[str]]":
    from ...models.training.evaluation import mark

    if trainer.base_has_seen:
        raise Failure("this model was trained on some of these games, so its figures would mean nothing")
    return [mark(game, trainer.base) for game in trainer.data.games], trainer.wanted


def _out_of_fold(
    trainer: "Trainer", folds: int, save_to: Path | None, progress: Progress
) -> "tuple[list[Marked], Collection[str]]":
    """The marks, and the tasks for which they are honest."""
    from ...models.training.evaluation import cross_validate

    if len(trainer.data.games) < folds:
        raise Failure(f"{folds} folds need {folds} games or more; give fewer --folds, or --as-is")
    if trainer.base_has_seen and not trainer.from_scratch:
        click.echo("The starting model has seen some of these games, so each fold is fitted from scratch.", err=True)
        trainer = replace(trainer, from_scratch=True)
    marked, models, fold_of = cross_validate(trainer, folds, progress)
    if save_to:
        for number, model in enumerate(models):
            model.save(save_to / f"fold-{number}")
        (save_to / "folds.json").write_bytes(msgspec.json.encode(fold_of))
    return marked, trainer.tasks if trainer.base_has_seen else trainer.wanted


def _report(marked: "list[Marked]", groups: dict[str, list[str]], tasks: Collection[str]) -> list[ResultTable]:
    from ...models.training.evaluation import report

    by_group = defaultdict(list)
    for game in marked:
        for name in groups[game.source]:
            by_group[name].append(game)
    return report(by_group, tasks)


def _groups(sources: list[str], pools: tuple[str, ...]) -> dict[str, list[str]]:
    """The rows of the report in which each source counts."""
    # With a file for each game, a row for each would say nothing.
    apart = len(set(sources)) <= _MOST_ROWS
    groups = {source: [source if apart else "all"] for source in sources}
    for pool in pools:
        for source in pool.split(","):
            if source not in groups:
                raise Failure(f"--pool names {source!r}, but the sources are {', '.join(groups)}")
            groups[source].append(pool)
    return groups


def _study(name: str, trainer: "Trainer", folds: int, progress: Progress) -> list[ResultTable]:
    if name == "context":
        from ...models.acts import context_study

        return context_study.study(trainer.data, folds)
    if name == "tone":
        from ...models.personality import tone_study

        return tone_study.study(trainer.data)
    from ...models.analyzer.engine import Engine
    from ...models.studies.papers import restaurant, werewolf

    if name == "werewolf":
        return werewolf.study(trainer.data.games, progress)
    return restaurant.study(trainer.data.games, trainer.base.derived(Engine), progress)
