"""`tellstream evaluate`: judges models on labelled games, or runs a study's experiments."""

from pathlib import Path
from typing import TYPE_CHECKING

import click
import msgspec

from ...models.experiments.results import Progress, ResultTable
from ...streams.files import atomic_output
from .options import Failure
from .output_files import OutputFile
from .printing import print_tables, progress_bar
from .training_options import NO_LABELS, training_options

if TYPE_CHECKING:
    from ...models.training.evaluation import Evaluation
    from ...models.training.trainer import Trainer

_STUDIES = ("werewolf", "restaurant", "context", "tone", "harm")


@click.command()
@training_options
@click.option("--folds", type=click.IntRange(min=2), default=5, help="How many parts to split the games into.")
@click.option("--as-is", is_flag=True, help="Judge the model as it is, without fitting anything.")
@click.option("--leave-out", is_flag=True, help="Judge suspicion in each file by a model fitted on the others alone.")
@click.option("--learning-curve", is_flag=True, help="Teach each file's games in turn, scoring each one first.")
@click.option("--orders", type=click.IntRange(1, 1000), default=5, help="How many orders a curve is averaged over.")
@click.option("--plot", type=OutputFile(".png", ".svg", ".pdf"), metavar="OUT.png", help="Draw the learning curves.")
@click.option("--judge", "only_judged", multiple=True, metavar="A[,B]", help="Report just these sources.")
@click.option("--pool", "pools", multiple=True, metavar="A,B", help="Also report these sources together.")
@click.option("--save-folds", type=click.Path(file_okay=False, path_type=Path), help="Keep the fitted models here.")
@click.option(
    "--study",
    "--paper",
    "studies",
    multiple=True,
    type=click.Choice(_STUDIES),
    help="Run instead a paper's experiments, the act model's context test, or the checks of tones or harm.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def command(
    trainer: "Trainer",
    folds: int,
    as_is: bool,
    leave_out: bool,
    learning_curve: bool,
    orders: int,
    plot: Path | None,
    only_judged: tuple[str, ...],
    pools: tuple[str, ...],
    save_folds: Path | None,
    studies: tuple[str, ...],
    as_json: bool,
) -> None:
    """Fit as `train` does on all but one fold of the games, and judge on that fold, for each fold in turn.

    `--leave-out` and `--learning-curve` show how a community that the model has never seen would fare.
    `--paper werewolf` and `--paper restaurant` print those studies' tables for your games.
    """
    from ...models.training import evaluation

    learning_curve = learning_curve or bool(plot)
    if sum(map(bool, (as_is, leave_out or learning_curve, studies))) > 1:
        raise click.UsageError("Give just one of --as-is, --study, and --leave-out or --learning-curve.")
    groups = evaluation.group(trainer.data.games, pools, only_judged)
    with progress_bar("Evaluating") as progress:
        if studies:
            result = evaluation.Evaluation([it for study in studies for it in _study(study, trainer, folds, progress)])
        elif as_is:
            result = evaluation.as_it_is(trainer, groups)
        elif leave_out or learning_curve:
            from ...models.training.unseen import as_strangers

            result = as_strangers(trainer, groups, leave_out, orders if learning_curve else 0, progress)
        else:
            result = evaluation.by_folds(trainer, groups, folds, progress)
    if not result.tables:
        raise Failure(NO_LABELS)
    if result.models and trainer.base_has_seen and not (trainer.from_scratch or leave_out):
        click.echo("The starting model had seen some of these games, so it was fitted from scratch.", err=True)
    print_tables(result.tables, as_json)
    if save_folds:
        _save(result, save_folds)
    if plot:
        _plot(result.curves, plot)


def _save(result: "Evaluation", folder: Path) -> None:
    for name, model in result.models.items():
        model.save(folder / name)
    if result.fold_of:
        (folder / "folds.json").write_bytes(msgspec.json.encode(result.fold_of))


def _plot(curves: list[ResultTable], path: Path) -> None:
    from ...models.studies.coding.findings import Finding
    from ..studies.plots import draw

    with atomic_output(path) as file:
        file.write(draw([Finding(curve, "lines") for curve in curves], path.suffix[1:].lower(), titled=True))


def _study(name: str, trainer: "Trainer", folds: int, progress: Progress) -> list[ResultTable]:
    if name == "context":
        from ...models.acts import context_study

        return context_study.study(trainer.data, folds)
    if name == "harm":
        from ...models.analyzer.engine import Engine
        from ...models.harm.study import study

        return study(trainer.data, trainer.base.derived(Engine))
    if name == "tone":
        from ...models.personality import tone_study

        return tone_study.study(trainer.data)
    from ...models.analyzer.engine import Engine
    from ...models.studies.papers import restaurant, werewolf

    if name == "werewolf":
        return werewolf.study(trainer.data.games, progress)
    return restaurant.study(trainer.data.games, trainer.base.derived(Engine), progress)
