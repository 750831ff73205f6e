"""Learns from the ratings at the end of each game."""

import heapq
import math
from statistics import fmean
from typing import Any

import msgspec
from river import optim

from ...schemas.events import GameEnd
from ..base.challenger import Marks, clearly_positive
from ..base.features import format_1
from ..base.history import History, Rerunner
from .kernel import HEARD, RATINGS, SIGNS, WORD_BITS
from .parts import TAUGHT_PART, RatingWeights, no_signs, no_words, pack, read_ratings
from .portraits import Portrait, portraits
from .tone_kernel import UNIT

_FORMAT = 1
# A correction's key: a hashed word that the player said, one that they heard, or a sign, in that order.
_FIRST_HEARD = 1 << WORD_BITS
_FIRST_SIGN = 2 << WORD_BITS
_SIGN_SCALE = 0.4
_LEARNING_RATE = 1.0
_CAUTION = 0.3
_MAX_CORRECTIONS = 12_000
_RECORD = 400
_LOSS: Any = optim.losses.Log()


class _Saved(msgspec.Struct):
    format: int
    corrections: dict[str, dict[int, float]]
    squared_gradients: dict[str, dict[int, float]]
    signs: list[str] = msgspec.field(default_factory=lambda: format_1()["features"]["personality"]["signs"])
    tallies: dict[str, list[float]] = {}
    edges: list[float] = []

    def by_current_keys(self, table: dict[int, float]) -> dict[int, float]:
        keys = {
            _FIRST_SIGN + old: _FIRST_SIGN + SIGNS.index(sign) for old, sign in enumerate(self.signs) if sign in SIGNS
        }
        return {keys.get(key, key): value for key, value in table.items() if key < _FIRST_SIGN or key in keys}


class Challenger:
    """For each rating, a logistic regression that corrects the serving model. A line's `rude` is left alone."""

    def __init__(self, serving: Rerunner, saved: bytes | None = None) -> None:
        state = msgspec.msgpack.decode(saved, type=_Saved) if saved else _Saved(_FORMAT, {}, {})
        if state.format != _FORMAT:
            raise ValueError(
                f"the personality challenger's state has format {state.format}; this release reads {_FORMAT}"
            )
        self._serving = serving
        self._tallies = {rating: state.tallies.get(rating, [1.0, 1.0]) for rating in RATINGS}
        """How often each rating has been withheld, and given."""
        self._edges = state.edges
        """For recent games: how much lower the challenger's loss was than that of a guess from the tallies."""
        self._corrections = {rating: state.by_current_keys(state.corrections.get(rating, {})) for rating in RATINGS}
        self._optimizers: dict[str, Any] = {rating: optim.AdaGrad(_LEARNING_RATE, _CAUTION) for rating in RATINGS}
        for rating, squares in state.squared_gradients.items():
            self._optimizers[rating].g2.update(state.by_current_keys(squares))

    def study(self, history: History) -> Marks | None:
        ends = [index for index, (_, event) in enumerate(history) if isinstance(event, GameEnd)]
        last = history[-1][1] if history else None
        if ends != [len(history) - 1] or not (isinstance(last, GameEnd) and last.ratings):
            return None
        # Everyone is judged before anyone is learned from, since one game's ratings tend to agree.
        marks, edges, weights, gradients = [], [], [], []
        for portrait in portraits(history, self._serving):
            for rating, (truth, weight) in portrait.targets.items():
                features, corrections = _features(portrait, rating), self._corrections[rating]
                served = _log_odds(getattr(portrait.predicted, rating))
                corrected = served + sum(corrections.get(key, 0.0) * value for key, value in features.items())
                marks.append(Marks(_LOSS(truth, served), _LOSS(truth, corrected), (served > 0) == truth))
                withheld, given = self._tallies[rating]
                edges.append(_LOSS(truth, math.log(given / withheld)) - _LOSS(truth, corrected))
                weights.append(weight)
                error = weight * _LOSS.gradient(truth, corrected)
                gradients.append((rating, truth, weight, {key: error * value for key, value in features.items()}))
        if not marks:
            return None
        for rating, truth, weight, gradient in gradients:
            self._tallies[rating][truth] += weight
            self._step(rating, gradient)
        self._edges = [*self._edges, fmean(edges, weights)][-_RECORD:]
        return Marks(*(fmean(column, weights) for column in zip(*marks, strict=True)))

    def _step(self, rating: str, gradient: dict[int, float]) -> None:
        corrections, optimizer = self._corrections[rating], self._optimizers[rating]
        for key in gradient:
            corrections.setdefault(key, 0.0)
        optimizer.step(corrections, gradient)
        if len(corrections) > _MAX_CORRECTIONS:
            words = (key for key in corrections if key < _FIRST_SIGN)
            surplus = len(corrections) - _MAX_CORRECTIONS * 3 // 4
            for key in heapq.nsmallest(surplus, words, key=lambda key: abs(corrections[key])):
                del corrections[key], optimizer.g2[key]

    def keeps_reference(self) -> bool:
        """The reference is a guess. On meaningless ratings, a model that only says less would beat the serving one."""
        return clearly_positive(self._edges, 2.0)

    def parts(self) -> dict[str, bytes]:
        signs, words = no_signs(), no_words()
        if TAUGHT_PART in self._serving.model.parts:
            earlier = read_ratings(self._serving.model, TAUGHT_PART)
            signs, words[earlier.rows] = earlier.signs, earlier.words * UNIT
        for column, rating in enumerate(RATINGS):
            for key, correction in self._corrections[rating].items():
                if key >= _FIRST_SIGN:
                    signs[column, key - _FIRST_SIGN] += correction * _SIGN_SCALE
                else:
                    words[key % _FIRST_HEARD, column if key < _FIRST_HEARD else HEARD] += correction
        return {TAUGHT_PART: pack(RatingWeights.of(signs, words))}

    def save(self) -> bytes:
        squares = {rating: dict(optimizer.g2) for rating, optimizer in self._optimizers.items()}
        return msgspec.msgpack.encode(
            _Saved(_FORMAT, self._corrections, squares, list(SIGNS), self._tallies, self._edges)
        )


def _features(portrait: Portrait, rating: str) -> dict[int, float]:
    signs = {_FIRST_SIGN + index: value * _SIGN_SCALE for index, value in enumerate(portrait.signs.tolist()) if value}
    heard = {_FIRST_HEARD + row: value for row, value in portrait.heard.items()} if rating == "good" else {}
    return signs | portrait.said | heard


def _log_odds(probability: float) -> float:
    return math.log((probability + 1e-7) / (1 - probability + 1e-7))
