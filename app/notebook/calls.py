"""What a notebook calls."""

import os
from collections.abc import Collection, Mapping
from contextlib import closing
from typing import Any

import pyarrow as pa

from ...models.base.corpus import TrainingData
from ...models.base.model import Model
from ...models.experiments.results import ResultTable
from ...models.training import evaluation
from ...models.training.trainer import TASKS, Trainer
from ...schemas.privacy import ALL_PRIVATE
from ...streams.archives.labelled import labelled_games
from ...streams.replay.arrow import ArrowColumns
from ...streams.replay.replayer import Replayer
from ...streams.replay.sifting import accepted
from ..cli.training_options import NO_LABELS
from .inputs import is_data_frame, opened

AnyModel = Model | str | os.PathLike[str] | None


def predict(data: Any, *, model: AnyModel = None, strict: bool = True, **reading: Any) -> Any:
    """The predictions for a DataFrame, an Arrow table, a list of dicts, or archives, with a row for each event.

    A DataFrame gives a DataFrame, and anything else an Arrow table. `reading` takes the options of `replay`, such as
    `wolves=2`. Rejected input raises a `ValueError`, or only warns if `strict` is false.
    """
    columns, parts = ArrowColumns(predictions=True), []
    with opened(data, reading, strict) as archives, closing(Replayer(_model(model))) as replayer:
        for batch, outcomes in replayer.run(archives.batches()):
            if (batch := accepted(batch, outcomes, archives.tally)).events:
                parts.append(columns.of(batch))
        for game in replayer.all_private():
            archives.tally.note(f"game {game}", None, ALL_PRIVATE)
    return _like(data, pa.Table.from_batches(parts, columns.schema))


def train(
    data: Any,
    *,
    model: AnyModel = None,
    from_scratch: bool = False,
    only: Collection[str] = (),
    strict: bool = True,
    **reading: Any,
) -> Model:
    """Fits a model on games with teams, acts or ratings, starting from `model`. `only` names what to fit."""
    trainer = _trainer(data, model, from_scratch, only, strict, reading)
    if not trainer.tasks:
        raise ValueError(NO_LABELS)
    return trainer.fit(trainer.data.games)


def evaluate(
    data: Any,
    *,
    model: AnyModel = None,
    folds: int = 5,
    as_is: bool = False,
    from_scratch: bool = False,
    only: Collection[str] = (),
    strict: bool = True,
    **reading: Any,
) -> dict[str, Any]:
    """Cross-validates `train` by game, or with `as_is` judges `model` itself. Returns the tables by their titles."""
    trainer = _trainer(data, model, from_scratch, only, strict, reading)
    groups = evaluation.group(trainer.data.games)
    result = evaluation.as_it_is(trainer, groups) if as_is else evaluation.by_folds(trainer, groups, folds)
    if not result.tables:
        raise ValueError(NO_LABELS)
    return {table.title: _like(data, _as_arrow(table)) for table in result.tables}


def _trainer(
    data: Any, model: AnyModel, from_scratch: bool, only: Collection[str], strict: bool, reading: Mapping[str, Any]
) -> Trainer:
    wanted = (only,) if isinstance(only, str) else tuple(only) or TASKS
    if unknown := set(wanted) - set(TASKS):
        raise ValueError(f"only takes {', '.join(TASKS)}; got {unknown.pop()!r}")
    with opened(data, reading, strict) as archives:
        games = labelled_games(archives)
    return Trainer(TrainingData(games, None), _model(model), wanted, from_scratch)


def _as_arrow(table: ResultTable) -> pa.Table:
    columns: dict[str, list[Any]] = {}
    for name, cells in zip(table.columns, zip(*table.as_json()["rows"], strict=True), strict=True):
        columns[name] = [cell["value"] if isinstance(cell, dict) else cell for cell in cells]
        if any(isinstance(cell, str) for cell in cells):
            columns[name] = [None if cell is None else str(cell) for cell in columns[name]]
        for end in ("low", "high") if any(isinstance(cell, dict) for cell in cells) else ():
            columns[f"{name} {end}"] = [cell[end] if isinstance(cell, dict) else None for cell in cells]
    return pa.table(columns)


def _model(model: AnyModel) -> Model:
    return model if isinstance(model, Model) else Model.load(os.fspath(model)) if model else Model.shipped()


def _like(data: Any, table: pa.Table) -> Any:
    return table.to_pandas(maps_as_pydicts="lossy") if is_data_frame(data) else table
