"""What `train` and `evaluate` share: the labelled games, and how to fit them."""

import functools
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ...models.base.corpus import LabelledGame, TrainingData
from ...models.training.trainer import TASKS, Trainer
from ...streams.archives.options import ReadOptions
from ...streams.flag_table import read_flag_table
from ...streams.tables import TableError
from .archive_options import ARCHIVE, archive_options, read_labelled_games
from .options import Command, Failure, model_options
from .printing import visible
from .warm_up import warm_up

if TYPE_CHECKING:
    from ...models.base.model import Model

NO_LABELS = (
    "there is nothing to learn from: give `teams` or `ratings` in `game_end`, `label` events, --teams, --acts or "
    "--flags. Moves are fitted only with --from-scratch, and personality from scratch needs the reference corpora"
)
_FLAGS_HELP = "A table of lines with their right flags, in columns `text` and `flags`."


def training_options(command: Command) -> Command:
    """Adds FILES and the options for reading and fitting them, and passes a `trainer`."""

    @click.argument("files", nargs=-1, type=ARCHIVE)
    @click.option("--flags", "flag_tables", multiple=True, type=ARCHIVE, metavar="TABLE", help=_FLAGS_HELP)
    @click.option("--from-scratch", is_flag=True, help="Fit new weights instead of tuning the model's.")
    @click.option("--only", multiple=True, type=click.Choice([*TASKS, "moves"]), help="Fit just this; may be repeated.")
    @click.option("--syntax", is_flag=True, help="Add spaCy's syntax features to the deception model.")
    @archive_options
    @model_options
    @functools.wraps(command)
    def with_trainer(
        files: tuple[Path, ...],
        flag_tables: tuple[Path, ...],
        from_scratch: bool,
        only: tuple[str, ...],
        syntax: bool,
        reading: ReadOptions,
        model: "Model",
        **options: Any,
    ) -> Any:
        if not (files or flag_tables):
            raise click.UsageError("Give FILES of games, or --flags.")
        warm_up(model)
        corpora = next(filter(None, map(_reference_corpora, files)), None)
        paths = [path / "games" if path.resolve() == corpora else path for path in files]
        games = (read_labelled_games(paths, reading) if paths else []) + _flagged_lines(flag_tables, reading)
        # Moves are a part of the model of claims.
        wanted = (*("claims" if task == "moves" else task for task in only or TASKS), *["syntax"] * syntax)
        trainer = Trainer(TrainingData(games, corpora), model, wanted, from_scratch or bool(corpora))
        try:
            return command(trainer=trainer, **options)
        except (ValueError, OSError) as error:
            raise Failure(visible(str(error))) from None

    return with_trainer


def _flagged_lines(tables: tuple[Path, ...], reading: ReadOptions) -> list[LabelledGame]:
    try:
        return [game for table in tables for game in read_flag_table(table, reading.encoding)]
    except TableError as error:
        raise Failure(visible(str(error))) from None


def _reference_corpora(path: Path) -> Path | None:
    """The folder with `games/` and `tone/` that `path` is, or lies in."""
    path = path.resolve()
    return next((up for up in (path, *path.parents[:2]) if (up / "games").is_dir() and (up / "tone").is_dir()), None)
