"""`tellstream train`: fits a model on labelled games."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from .options import Failure
from .output_files import OutputFile
from .training_options import NO_LABELS, training_options

if TYPE_CHECKING:
    from ...models.base.model import Model
    from ...models.training.trainer import Trainer


@click.command()
@training_options
@click.option("-o", "--output", type=click.Path(file_okay=False, path_type=Path), help="The model folder to write.")
@click.option(
    "--worth-labelling",
    type=OutputFile(made_of=("guess_p",), allow_dash=True),
    help="Write the lines most worth labelling next to this table.",
)
@click.option("--count", type=click.IntRange(min=1), default=100, help="How many lines to list.")
def command(trainer: "Trainer", output: Path | None, worth_labelling: Path | None, count: int) -> None:
    """Fit a model on games with teams, acts or ratings, for use with --model.

    Your own games tune the shipped model. The reference corpora's folder rebuilds it from scratch.
    """
    from ...models.studies.oneshot.component import Profiles

    if not (output or worth_labelling):
        raise click.UsageError("Give -o for the model, or --worth-labelling.")
    model = trainer.base
    if output:
        if not trainer.tasks:
            raise Failure(NO_LABELS)
        if trainer.base_has_seen and not trainer.from_scratch:
            click.echo("The starting model has seen some of these games. To forget them, add --from-scratch.", err=True)
        verb = "Fitting" if trainer.from_scratch else "Tuning"
        model = trainer.fit(trainer.data.games, lambda task: click.echo(f"{verb} {task}.", err=True))
        if trainer.rebuilds_all and trainer.data.corpora and (trainer.data.corpora / "oneshot").is_dir():
            from ...models.studies.oneshot.train import fit_shipped
            from ..studies.people import read_study

            model = model.with_folder(Profiles.name, fit_shipped(read_study(trainer.data.corpora / "oneshot")))
        model.save(output)
        click.echo(f"Wrote model {model.version} to {output}.", err=True)
    if worth_labelling:
        _list_lines(trainer, model, worth_labelling, count)


def _list_lines(trainer: "Trainer", model: "Model", path: Path, count: int) -> None:
    from ...models.acts.worth_labelling import lines_worth_labelling
    from ...streams.tables import table_writer

    lines = lines_worth_labelling(trainer.data.games, model, count)
    with table_writer(
        path, ("game", "n", "player", "text", "guess", "guess_p", "runner_up", "repeats", "act")
    ) as write:
        for line in lines:
            guess = (line.act, round(line.act_p, 3), line.runner_up)
            write((line.game, line.n, line.player, line.text, *guess, line.repeats, ""))
    click.echo(f"Listed {len(lines)} lines. Fill in the `act` column, and pass the table as --acts.", err=True)
