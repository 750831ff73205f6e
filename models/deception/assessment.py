"""Scores stored examples as serving would have scored their games."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..base.scratch import scratch
from ..experiments.counting import rank_auc
from .belief_kernel import Weights
from .examples import WOLF, GameExample, Moment
from .size_kernel import team_sizes
from .style_kernel import regime_of
from .team_kernel import infer
from .text_fit import ABOUT, OWN, Text
from .text_kernel import JARGON, MAX_STYLES, STYLE_UNIT, TEXT_UNIT
from .training_kernel import weigh_pairs, weigh_seats


class Readings(NamedTuple):
    """For each seat at each moment, in order: its features under some weights' tables, and its table's regime."""

    features: np.ndarray
    regimes: np.ndarray

    def of(self, rows: np.ndarray) -> "Readings":
        return Readings(self.features[rows], self.regimes[rows])


class Assessment(NamedTuple):
    """Means over a game's moments, among the players whose team was hidden."""

    loss: float
    auc: float
    guess_loss: float
    """Of giving each of them the same score."""


def read_examples(weights: Weights, examples: Sequence[GameExample]) -> Readings:
    own, about = Text(examples, OWN), Text(examples, ABOUT)
    features = np.column_stack(
        [
            own.read(weights.own) * TEXT_UNIT,
            about.read(weights.about) * TEXT_UNIT,
            own.read(weights.own_by_style[:, :MAX_STYLES]) * STYLE_UNIT,
            about.read(weights.about_by_style[:, :MAX_STYLES]) * STYLE_UNIT,
            np.concatenate([moment.conduct for example in examples for moment in example.moments]),
        ]
    )
    return Readings(features.astype(float), np.concatenate([_regimes(weights, example) for example in examples]))


def _regimes(weights: Weights, example: GameExample) -> np.ndarray:
    marks, talks = weights.own_by_style[:, JARGON, None], example.talk[OWN.place]
    used = [talk.counts @ (marks[talk.rows & (len(marks) - 1)] >> np.arange(MAX_STYLES) & 1) for talk in talks]
    jargon = np.cumsum([np.zeros(MAX_STYLES), *used], axis=0)
    mass = np.cumsum([0.0, *(talk.counts.sum() for talk in talks)])
    regimes = [
        regime_of(weights.styles, jargon[moment.talk[OWN.place]], mass[moment.talk[OWN.place]], moment.pace)
        for moment in example.moments
    ]
    return np.repeat(regimes, [len(moment.alive) for moment in example.moments])


def assess(weights: Weights, example: GameExample, readings: Readings) -> Assessment:
    """`readings` are this example's alone, and stand in for the weights' text tables."""
    marks, start = [], 0
    for moment in example.moments:
        end, hidden = start + len(moment.alive), moment.hidden
        given = _chances(weights, moment, readings.features[start:end], readings.regimes[start])[hidden]
        wolves, start = moment.teams[hidden] == WOLF, end
        marks.append((_loss(given, wolves), rank_auc(wolves, given), _loss(np.full(len(given), given.mean()), wolves)))
    return Assessment(*np.mean(marks, axis=0).tolist())


def _chances(weights: Weights, moment: Moment, features: np.ndarray, regime: int) -> np.ndarray:
    players = len(features)
    evidence, bonds, chance = np.empty(players), np.zeros((players, players), np.float32), np.empty(players)
    weigh_seats(weights.seat[regime], features, evidence)
    weigh_pairs(weights.pair[regime], moment.linked, moment.pairs.astype(float), bonds)
    counts = np.empty(max(players, moment.headcount.wolves) + 1)
    rate, sizes = team_sizes(moment.headcount, weights.sizes, counts)
    infer(evidence, moment.known + rate, bonds, counts[:sizes], chance, scratch.work)
    return chance


def _loss(chance: np.ndarray, wolves: np.ndarray) -> float:
    return float(-np.log(np.clip(np.where(wolves, chance, 1 - chance), 1e-3, 1)).mean())
