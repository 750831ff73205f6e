"""`tellstream oneshot`: predicts choices in one-shot games from a text written beforehand."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from ..studies.options import (
    NEW_FOLDER,
    TABLE,
    json_option,
    reads_tables,
    report_option,
    save_model,
    seed_option,
    show,
    table_output_option,
)
from .options import FOLDER, Command
from .output_files import OutputFile


@click.group("oneshot")
def command() -> None:
    """Predict choices in one-shot games from free text.

    DATA is a table with a row per person, or a folder with that table and tables of their attributes.
    """


def _study_options(command: Command) -> Command:
    options: list[Callable[[Command], Command]] = [
        click.argument("path", metavar="DATA", type=click.Path(exists=True, allow_dash=True, path_type=Path)),
        click.option(
            "--game",
            "games",
            multiple=True,
            metavar="COLUMN",
            help="A column of choices; repeat for more.  [default: chicken, box and door]",
        ),
        click.option("--text", metavar="COLUMN", help="The column of texts.  [default: text]"),
        click.option(
            "--attribute",
            "attributes",
            multiple=True,
            metavar="COLUMN",
            help="A column of ratings, or a pattern such as '*_mean'; repeat for more.  "
            "[default: the folder's table named *trait* or *attribute*, or else estimates from the texts]",
        ),
        click.option("--id", "id_column", metavar="COLUMN", help="Joins a folder's tables.  [default: first shared]"),
        click.option("--clusters", type=click.IntRange(1), help="How many.  [default: chosen on the training people]"),
        seed_option,
    ]
    for option in reversed(options):
        command = option(command)
    return command


@command.command()
@_study_options
@click.option("--splits", type=click.IntRange(1, 20_000), default=5000, help="Random splits into 90% and 10%.")
@click.option("--quick", is_flag=True, help="Only TAC and the baselines: no ablations, and nothing from text.")
@click.option(
    "--plot", type=OutputFile(".png", ".svg", ".pdf"), metavar="OUT.png", help="Draw the sweep over 2 to 30 clusters."
)
@report_option
@json_option
@reads_tables
def evaluate(
    clusters: int | None,
    seed: int,
    splits: int,
    quick: bool,
    plot: Path | None,
    report: Path | None,
    as_json: bool,
    **data: Any,
) -> None:
    """Judge TAC against the baselines and ablations, and on attributes estimated from text."""
    from ...models.studies.oneshot import evaluation
    from ...streams.files import atomic_output
    from ..studies.people import read_study
    from .printing import progress_bar

    study = read_study(**data)
    with progress_bar("Games") as progress:
        findings = evaluation.evaluate(study, clusters, splits, ablations=not quick, seed=seed, progress=progress)
    show(findings, f"One-shot games: {data['path'].resolve().name}", as_json, report)
    if plot:
        from ..studies.plots import draw

        sweeps = [finding for finding in findings.details if finding.plot == "lines"]
        with atomic_output(plot) as file:
            file.write(draw(sweeps, plot.suffix[1:].lower(), titled=True))


@command.command()
@_study_options
@click.option("-o", "--output", type=NEW_FOLDER, default="profile-model", help="The folder to write.")
@reads_tables
def train(clusters: int | None, seed: int, output: Path, **data: Any) -> None:
    """Write a model for `predict`, and for --profile-model on a stream."""
    from ...models.studies.oneshot.train import fit_profiler
    from ..studies.people import read_study
    from .printing import visible

    profiler = fit_profiler(read_study(**data), clusters, seed)
    save_model(profiler.files(), output)
    games = ", ".join(f"{game} ({len(frozen.choices)} clusters)" for game, frozen in profiler.games.items())
    click.echo(visible(f"Wrote {output}: {len(profiler.traits.names)} attributes; {games}."), err=True)


@command.command()
@click.argument("path", metavar="TABLE", type=TABLE)
@click.option("--model", "folder", type=FOLDER, help="A folder from `oneshot train`.  [default: the shipped model]")
@click.option("--text", metavar="COLUMN", default="text", help="The column of texts.")
@click.option("--rated", is_flag=True, help="Use the table's ratings of the model's attributes instead of its texts.")
@table_output_option("predicted_*")
@reads_tables
def predict(path: Path, folder: Path | None, text: str, rated: bool, output: Path, encoding: str) -> None:
    """Add each person's predicted choices and estimated attributes to a table."""
    import numpy as np

    from ...models.base.model import Model
    from ...models.studies.oneshot.profiler import Profiler
    from ..studies.sheet import Sheet

    profiler = Profiler.from_files(Model.load(folder).parts) if folder else Profiler.shipped()
    traits = profiler.traits.names
    sheet = Sheet(path, traits if rated else [text], encoding)
    names = [f"predicted_{game}" for game in profiler.games]
    if rated:
        ratings = sheet.numbers([sheet.index(name, f"{name}_mean") for name in traits], range(len(sheet.rows)))
        added = [list(profiler.predict_rated(np.array(row)).values()) for row in ratings]
    else:
        names += [f"estimated_{name}" for name in traits]
        predictions = (profiler.predict(cell) if cell else None for cell in sheet.column(text))
        added = [[*both[1].values(), *both[0].values()] if both else [""] * len(names) for both in predictions]
    sheet.write_with(output, names, added)
