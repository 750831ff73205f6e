"""Trains the network that finds accusations and role claims."""

import random
from collections.abc import Iterator, Sequence
from math import nan
from typing import NamedTuple

import numpy as np

from ...schemas.events import GameStart, Message
from ..base.corpus import LabelledGame, split_by_game
from ..base.features import feature_names
from ..base.layout import Layout
from ..base.messages import Said
from ..base.model import Parts, pack_arrays
from ..base.network.context import Judged, fit_context
from ..base.network.kernel import Network
from ..base.network.learn_kernel import Rates
from ..base.network.stored import network_arrays
from ..base.network.student import Student, features_of, scores_of
from ..base.reading_kernel import READING_FIELDS as SHARED_FIELDS
from ..base.scratch import MAX_SEATS, scratch
from ..base.table import GameTable
from ..base.text.lines import own_tokens_of
from ..base.text.noise import retyped
from ..base.text.token_kernel import NOBODY
from .component import NETWORK_PART, Claims, take_setup
from .grammar import grammar
from .kernel import READING_FIELDS, ROOM_FIELDS, SEAT_FIELDS, parse
from .material import classes_of, recast, written_lines
from .moves_kernel import ACCUSATION, CLASSES, CUE_COUNT, CUE_VALUES, ROLE_CLAIM, chances, follow
from .testimony import Testimonies

_BITS, _WIDTH = 15, 32
_RATES = Rates(rows=0.2, head=0.03, word_dropout=0.12, feature_dropout=0.25, lane_dropout=0.2)
_EPOCHS = 6
_INNER_FOLDS = 5
_MIN_MOVES = 50
_CONTEXT_EVENTS = 6
_LAYOUT = Layout(SEAT_FIELDS, ROOM_FIELDS)
_READING = np.dtype([*SHARED_FIELDS, *READING_FIELDS], align=True)


class _Line(NamedTuple):
    said: Said
    features: np.ndarray
    cues: np.ndarray
    """The grammar's are filled in."""
    label: int | None
    """None for a line that is only there as context."""


def fit_moves(games: Sequence[LabelledGame]) -> Parts:
    network, judged = _fit_network(games)
    context = fit_context(judged, CUE_VALUES)
    both = np.array([chances(scores) for scores in context.apply(judged)]).reshape(-1, 2)
    thresholds = [_threshold(both[:, i], judged.truth & move > 0) for i, move in enumerate((ACCUSATION, ROLE_CLAIM))]
    arrays = network_arrays(context.calibrated(network)) | feature_names(Claims.features)
    return {NETWORK_PART: pack_arrays(**arrays, cues=context.table, thresholds=np.array(thresholds))}


def _fit_network(games: Sequence[LabelledGame]) -> tuple[Network, Judged]:
    """The network, and the games as scored by networks that were trained without them."""
    classes = classes_of(games)
    games = [game for game in games if game.id in classes]
    talks = {game.id: list(_talk(game, classes[game.id])) for game in games}
    rng = random.Random(0)
    lines = [("", said, _features(said), label) for said, label in written_lines(rng, 8)]
    for game, talk in talks.items():
        lines += [(game, line.said, line.features, line.label) for line in talk if line.label is not None]
    for game, said, _, label in list(lines):
        lines.append((game, said, _features(said._replace(text=retyped(recast(said.text, rng), rng))), label))
    owners, _, features, labels = zip(*lines, strict=True)
    untrained = Student.untrained(features, CLASSES, _BITS, _WIDTH)
    examples = untrained.examples(features, np.eye(CLASSES)[list(labels)])

    def trained(without: Sequence[LabelledGame]) -> Network:
        student = untrained.copy()
        student.study(examples, np.flatnonzero(~np.isin(owners, [game.id for game in without])), _EPOCHS, _RATES)
        return student.network()

    parts = []
    for _, unseen in split_by_game(games, _INNER_FOLDS):
        network = trained(unseen)
        parts += [_judge(network, game.id, talks[game.id]) for game in unseen]
    return trained([]), Judged.joined(parts, CLASSES, CUE_COUNT)


def _features(said: Said) -> np.ndarray:
    return features_of(*own_tokens_of(said.text, said.names))


def _talk(game: LabelledGame, classes: dict[int, int]) -> Iterator[_Line]:
    """The labelled lines, and those just before them."""
    wanted = {n - back for n in classes for back in range(_CONTEXT_EVENTS + 1)}
    table, reading = GameTable(_LAYOUT), np.zeros(1, _READING)[0]
    table.notes[Claims.name] = Testimonies()
    for n, event in game.history:
        if not isinstance(event, Message):
            if table.rearrange(event) and isinstance(event, GameStart):
                take_setup(table, event, n)
            table.dismiss(event)
            continue
        reading["speaker"], reading["to"] = table.seat(event.player), NOBODY
        if n in wanted:
            text, tokens = own_tokens_of(event.text, table.arrays.keys)
            parse(grammar(), table.arrays, text, tokens, reading, scratch.work)
            said = Said(n, event.text, table.arrays.keys, int(reading["speaker"]), nan)
            yield _Line(
                said, features_of(text, tokens), scratch.work[:CUE_COUNT].view(np.int64).copy(), classes.get(n)
            )


def _judge(network: Network, game: str, talk: list[_Line]) -> Judged:
    scores = scores_of(network, [line.features for line in talk])
    seats, room = np.zeros(MAX_SEATS, _LAYOUT.seat), np.zeros(1, _LAYOUT.room)[0]
    cues = np.array([line.cues for line in talk], np.int64).reshape(-1, CUE_COUNT)
    for line, row, out in zip(talk, scores, cues, strict=True):
        follow(row, seats, room, line.said.speaker, out)
    labels = np.array([-1 if line.label is None else line.label for line in talk], int)
    return Judged(scores, cues, labels, np.full(len(talk), game)).take(labels >= 0)


def _threshold(chance: np.ndarray, present: np.ndarray) -> float:
    """Half the best F1, which is where calibrated chances reach it. That is steadier than the best cut itself."""
    if present.sum() < _MIN_MOVES:
        return 0.5
    hits = np.cumsum(present[np.argsort(-chance, kind="stable")])
    return float(np.max(hits / (present.sum() + np.arange(1, len(hits) + 1))))
