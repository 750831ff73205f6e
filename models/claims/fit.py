"""Trains the moves model."""

import random
from collections.abc import Sequence

import numpy as np

from ..base.component import FitJob
from ..base.corpus import LabelledGame, TrainingData, split_by_game
from ..base.messages import Said, said_in
from ..base.model import Parts, pack_arrays
from ..base.network.context import Judged, fit_context
from ..base.network.kernel import Network
from ..base.network.learn_kernel import Rates
from ..base.network.learner import Learner, features_of, scores_of
from ..base.network.stored import network_arrays
from ..base.scratch import MAX_SEATS
from ..base.text.noise import retyped
from .component import PART
from .kernel import ACCUSATION, CLASSES, CUE_COUNT, CUE_VALUES, ROLE_CLAIM, ROOM_FIELDS, SEAT_FIELDS, chances, follow
from .material import recast, with_extra_labels, written_lines

_BITS, _WIDTH = 15, 32
_RATES = Rates(rows=0.2, head=0.03, word_dropout=0.12, feature_dropout=0.25, lane_dropout=0.2)
_EPOCHS = 6
_INNER_FOLDS = 5
_MIN_MOVES = 50


def can_fit(job: FitJob) -> bool:
    return job.from_scratch and any(game.moves is not None for game in job.data.games)


def fit(job: FitJob) -> Parts:
    network, judged = fit_network(job.data)
    context = fit_context(judged, CUE_VALUES)
    both = np.array([chances(scores) for scores in context.apply(judged)]).reshape(-1, 2)
    thresholds = [_threshold(both[:, i], judged.truth & move > 0) for i, move in enumerate((ACCUSATION, ROLE_CLAIM))]
    arrays = network_arrays(context.calibrated(network))
    return {PART: pack_arrays(**arrays, cues=context.table, thresholds=np.array(thresholds))}


def fit_network(data: TrainingData) -> tuple[Network, Judged]:
    """The network, and the games as scored by networks that were trained without them."""
    games = [game for game in data.games if game.moves is not None] + with_extra_labels(data.games)
    talks = {game.id: [(said, _class_of(game, said)) for said in said_in(game.history)] for game in games}
    rng = random.Random(0)
    lines = [("", *line) for line in written_lines(rng, 8)]
    lines += [(game, *line) for game, talk in talks.items() for line in talk]
    lines += [(game, said._replace(text=retyped(recast(said.text, rng), rng)), label) for game, said, label in lines]
    owners, labels = np.array([line[0] for line in lines]), np.array([line[2] for line in lines])
    features = [features_of(*said.tokens()) for _, said, _ in lines]
    untrained = Learner.untrained(features, CLASSES, _BITS, _WIDTH)
    examples = untrained.examples(features, np.eye(CLASSES)[labels])

    def trained(without: Sequence[LabelledGame]) -> Network:
        learner = untrained.copy()
        learner.study(examples, np.flatnonzero(~np.isin(owners, [game.id for game in without])), _EPOCHS, _RATES)
        return learner.network()

    parts = []
    for _, unseen in split_by_game(games, _INNER_FOLDS):
        network = trained(unseen)
        parts += [_judge(network, game.id, talks[game.id]) for game in unseen]
    return trained([]), Judged.joined(parts, CLASSES, CUE_COUNT)


def _class_of(game: LabelledGame, said: Said) -> int:
    moves = (game.moves or {}).get(said.n, ())
    return ACCUSATION * ("accusation" in moves) + ROLE_CLAIM * ("role_claim" in moves)


def _judge(network: Network, game: str, talk: list[tuple[Said, int]]) -> Judged:
    lines = [said.tokens() for said, _ in talk]
    scores = scores_of(network, [features_of(*line) for line in lines])
    seats = np.zeros(MAX_SEATS, np.dtype(SEAT_FIELDS, align=True))
    room = np.zeros(1, np.dtype(ROOM_FIELDS, align=True))[0]
    cues = np.zeros((len(talk), CUE_COUNT), np.int64)
    for (said, _), (_, line), row, out in zip(talk, lines, scores, cues, strict=True):
        follow(row, line, seats, room, said.speaker, out)
    return Judged(scores, cues, np.array([label for _, label in talk], int), np.full(len(talk), game))


def _threshold(chance: np.ndarray, present: np.ndarray) -> float:
    """Half the best F1, which is where calibrated chances reach it. That is steadier than the best cut itself."""
    if present.sum() < _MIN_MOVES:
        return 0.5
    hits = np.cumsum(present[np.argsort(-chance, kind="stable")])
    return float(np.max(hits / (present.sum() + np.arange(1, len(hits) + 1))))
