"""What `train` and `evaluate` share: the labelled games, and how to fit them."""

import functools
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ...models.base.corpus import TrainingData
from ...models.training.trainer import TASKS, Trainer
from ...streams.archives.options import ReadOptions
from .archive_options import ARCHIVE, archive_options, read_labelled_games
from .options import Command, Failure, model_options
from .printing import visible
from .warm_up import warm_up

if TYPE_CHECKING:
    from ...models.base.model import Model

NO_LABELS = (
    "there is nothing to learn from: give `teams` or `ratings` in `game_end`, `label` events, --teams or --acts. "
    "Moves are fitted only with --from-scratch, and personality from scratch needs the reference corpora"
)


def training_options(command: Command) -> Command:
    """Adds FILES and the options for reading and fitting them, and passes a `trainer`."""

    @click.argument("files", nargs=-1, required=True, type=ARCHIVE)
    @click.option("--from-scratch", is_flag=True, help="Fit new weights instead of tuning the model's.")
    @click.option("--only", multiple=True, type=click.Choice([*TASKS, "moves"]), help="Fit just this; may be repeated.")
    @click.option("--syntax", is_flag=True, help="Add spaCy's syntax features to the deception model.")
    @archive_options
    @model_options
    @functools.wraps(command)
    def with_trainer(
        files: tuple[Path, ...],
        from_scratch: bool,
        only: tuple[str, ...],
        syntax: bool,
        reading: ReadOptions,
        model: "Model",
        **options: Any,
    ) -> Any:
        warm_up(model)
        corpora = next(filter(None, map(_reference_corpora, files)), None)
        paths = [path / "games" if path.resolve() == corpora else path for path in files]
        games = read_labelled_games(paths, reading)
        if twice := [game for game, count in Counter(game.id for game in games).items() if count > 1]:
            raise Failure(visible(f"the game {twice[0]!r} is in more than one file"))
        # Moves are a part of the model of claims.
        wanted = (*("claims" if task == "moves" else task for task in only or TASKS), *["syntax"] * syntax)
        trainer = Trainer(TrainingData(games, corpora), model, wanted, from_scratch or bool(corpora))
        try:
            return command(trainer=trainer, **options)
        except (ValueError, OSError) as error:
            raise Failure(visible(str(error))) from None

    return with_trainer


def _reference_corpora(path: Path) -> Path | None:
    """The folder with `games/` and `tone/` that `path` is, or lies in."""
    path = path.resolve()
    return next((up for up in (path, *path.parents[:2]) if (up / "games").is_dir() and (up / "tone").is_dir()), None)
