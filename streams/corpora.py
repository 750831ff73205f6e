"""Reads labelled games from event files and the label files beside them."""

import gzip
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from ..models.analyzer.analyzer import Analyzer
from ..models.base.corpus import Checkpoint, LabelledGame
from ..models.base.history import History
from ..models.history import read_history
from ..schemas.codec import decode_all
from ..schemas.events import Act, Message
from ..schemas.predictions import Move, Rejection

_BATCH_EVENTS = 1000


class CorpusError(ValueError):
    """A training file that cannot be used. The message names the file and the line."""


class _Row(msgspec.Struct):
    game: str | int
    seq: int


class _ActRow(_Row):
    act: Act


class _MovesRow(_Row):
    moves: list[Move]


class _CheckpointRow(_Row):
    round: int
    alive: list[str]
    voted_out: str | None = None


Row = TypeVar("Row", bound=_Row)


def histories(events: Iterable[bytes], on_rejected: Callable[[int, str], None]) -> dict[str, History]:
    """Each game's public events, as the analyzer accepts them. `on_rejected` gets a line number and a reason."""
    analyzer = Analyzer()
    predictions: dict[str, list[bytes]] = defaultdict(list)
    numbered = ((number, raw) for number, raw in enumerate(events, 1) if raw.strip())
    while batch := dict(islice(numbered, _BATCH_EVENTS)):
        decoded: list[Any] = decode_all([*batch.values()])
        for number, event, outcome in zip(batch, decoded, analyzer.apply_all(decoded, [0.0] * len(batch)), strict=True):
            if isinstance(outcome, bytes):
                predictions[event.game].append(outcome)
            elif isinstance(outcome, Rejection):
                on_rejected(number, outcome.reason)
    return {game: read_history(said) for game, said in predictions.items()}


def source_name(file: Path) -> str:
    return file.name.removesuffix(".gz").removesuffix(".jsonl")


def read_games(file: Path) -> list[LabelledGame]:
    """The games in NAME.jsonl[.gz], with the labels in NAME.acts.jsonl, NAME.moves.jsonl and NAME.checkpoints.jsonl."""

    def refuse(line: int, reason: str) -> None:
        raise CorpusError(f"{file}:{line}: {reason}")

    with (gzip.open if file.suffix == ".gz" else open)(file, "rb") as lines:
        games = [LabelledGame(game, source_name(file), past) for game, past in histories(lines, refuse).items()]
    attach_labels(games, file)
    return games


def attach_labels(games: list[LabelledGame], file: Path) -> None:
    """Adds the labels that lie beside `file`. Rows about other games are ignored."""
    by_id = {game.id: game for game in games}
    places = {
        (game.id, n if event.seq is None else event.seq): (n, event) for game in games for n, event in game.history
    }

    def rows(kind: str, row_type: type[Row]) -> Iterator[tuple[LabelledGame, int, Row]]:
        path = file.with_name(f"{source_name(file)}.{kind}.jsonl")
        for number, line in enumerate(path.read_bytes().splitlines() if path.exists() else [], 1):
            try:
                row = msgspec.json.decode(line, type=row_type) if line.strip() else None
            except msgspec.DecodeError as error:
                raise CorpusError(f"{path}:{number}: {error}") from None
            if row and str(row.game) in by_id:
                n, event = places.get((str(row.game), row.seq), (None, None))
                if n is None or (kind != "checkpoints" and not isinstance(event, Message)):
                    raise CorpusError(f"{path}:{number}: game {row.game} has no such public event, `seq` {row.seq}")
                yield by_id[str(row.game)], n, row

    for game, n, act in rows("acts", _ActRow):
        game.acts[n] = act.act
    for game, n, moves in rows("moves", _MovesRow):
        game.moves = (game.moves or {}) | {n: moves.moves}
    for game, n, point in rows("checkpoints", _CheckpointRow):
        game.checkpoints.append(Checkpoint(n, point.round, point.alive, point.voted_out))
