"""Teaches the deception model from finished games, with river's optimisers."""

import math
from statistics import fmean, stdev
from typing import Any, NamedTuple

import msgspec
import numpy as np
from river import optim

from ...schemas.events import Elimination, GameEnd, Phase, Reveal, Team
from ..base.challenger import Marks
from ..base.history import History, Rerunner
from ..experiments.counting import rank_auc
from .choice_fit import STYLES
from .component import Deception
from .kernel import TEXT_UNIT, Weights
from .moments import features_of_line, features_of_table, judged_at, scored_steps, spoken_tokens, wolves_of
from .sums_kernel import OWN_FADING, PAIR_WIDTH, SEAT_WIDTH, own_scale
from .text_kernel import TAUGHT_BITS
from .weights import pack_taught, text_table

_FORMAT = 1
_WORD_RATE = 0.04
_TABLE_RATE = 0.06
# Keeps AdaGrad's first steps small where a gradient is small.
_SETTLED_SQUARE = 0.25
_RECORD = 100


class _Saved(msgspec.Struct):
    format: int
    words: dict[int, float]
    table: dict[int, float]
    squares: dict[int, float]
    edges: list[float]


class _Reading(NamedTuple):
    """One model's view of one game. `edge` is how much lower its loss was than a guess's."""

    loss: float
    edge: float
    auc: float
    word_gradient: np.ndarray
    table_gradient: np.ndarray


class Challenger:
    def __init__(self, serving: Rerunner, saved: bytes | None = None) -> None:
        self._serving = serving
        self._state = msgspec.msgpack.decode(saved, type=_Saved) if saved else _Saved(_FORMAT, {}, {}, {}, [])
        if self._state.format != _FORMAT:
            raise ValueError(f"the deception learner has format {self._state.format}; this release reads {_FORMAT}")
        self._word_optimiser = optim.SGD(_WORD_RATE)
        self._table_optimiser: Any = optim.AdaGrad(_TABLE_RATE, eps=_SETTLED_SQUARE)
        self._table_optimiser.g2.update(self._state.squares)

    def study(self, history: History) -> Marks | None:
        end = history[-1][1]
        first_end = not any(isinstance(event, GameEnd) for _, event in history[:-1])
        if not (isinstance(end, GameEnd) and end.teams and first_end and _credible(history, end.teams)):
            return None
        serving = _read(history, self._serving, end.teams, learn=False)
        challenger = serving and _read(
            history, self._serving.replacing(Deception(self._weights())), end.teams, learn=True
        )
        if not (serving and challenger):
            return None
        state = self._state
        state.edges = [*state.edges, challenger.edge][-_RECORD:]
        _step(self._word_optimiser, state.words, challenger.word_gradient)
        _step(self._table_optimiser, state.table, challenger.table_gradient.ravel())
        return Marks(serving.loss, challenger.loss, serving.auc)

    def keeps_reference(self) -> bool:
        """The reference is a guess. On meaningless teams a model that only says less would beat the serving one."""
        edges = self._state.edges
        return len(edges) > 1 and fmean(edges) > 2 * stdev(edges) / math.sqrt(len(edges))

    def parts(self) -> dict[str, bytes]:
        return pack_taught(self._weights())

    def save(self) -> bytes:
        self._state.squares = dict(self._table_optimiser.g2)
        return msgspec.msgpack.encode(self._state)

    def _weights(self) -> Weights:
        base = self._serving.component(Deception).weights
        words = _dense(self._state.words, 1 << TAUGHT_BITS) + (base.taught * TEXT_UNIT if len(base.taught) else 0)
        table = STYLES @ _dense(self._state.table, STYLES.shape[1] * (SEAT_WIDTH + PAIR_WIDTH)).reshape(
            STYLES.shape[1], -1
        )
        return base._replace(
            taught=text_table(words), seat=base.seat + table[:, :SEAT_WIDTH], pair=base.pair + table[:, SEAT_WIDTH:]
        )


def _dense(weights: dict[int, float], size: int) -> np.ndarray:
    dense = np.zeros(size)
    dense[list(weights)] = list(weights.values())
    return dense


def _step(optimiser: Any, weights: dict[int, float], gradient: np.ndarray) -> None:
    keys = np.flatnonzero(gradient).tolist()
    for key in keys:
        weights.setdefault(key, 0.0)
    optimiser.step(weights, dict(zip(keys, gradient[keys].tolist(), strict=True)))


def _credible(history: History, teams: dict[str, Team]) -> bool:
    """Games do lie, but final teams that contradict most of what the game showed are more likely a fault."""
    agreements = [
        (event.team == "wolf") == (teams[event.player] == "wolf")
        for _, event in history
        if isinstance(event, Elimination | Reveal) and event.team and event.player in teams
    ]
    return not agreements or fmean(agreements) >= 0.75


def _read(history: History, engine: Rerunner, teams: dict[str, Team], learn: bool) -> _Reading | None:
    """Judges the players whose team was not yet shown. None if there was never a choice to make."""
    judged, marks = judged_at(history), []
    said: dict[int, np.ndarray] = {}
    words, table = np.zeros(1 << TAUGHT_BITS), np.zeros((STYLES.shape[1], SEAT_WIDTH + PAIR_WIDTH))
    for step in scored_steps(history, engine):
        arrays = step.table.arrays
        if learn and (spoken := spoken_tokens(step)):
            rows = features_of_line(arrays.seats, spoken[0], spoken[2]).own & (len(words) - 1)
            if spoken[0] not in said:
                said[spoken[0]] = np.zeros(len(words), np.float32)
            np.add.at(said[spoken[0]], rows, 1)
        elif isinstance(step.event, Phase) and step.event.phase == "day":
            said = {seat: counts * OWN_FADING for seat, counts in said.items()}
        if step.n not in judged or (wolves := wolves_of(step, teams)) is None:
            continue
        hidden = arrays.seats["alive"] & (arrays.seats["known"] == 0)
        if not 0 < wolves[hidden].sum() < hidden.sum():
            continue
        chance = engine.component(Deception).chances(arrays)
        truth, given = wolves[hidden], chance[hidden]
        guess = np.full(len(given), given.mean())
        marks.append((_loss(given, truth), _loss(guess, truth), rank_auc(truth, given)))
        if learn:
            errors = np.where(hidden, chance - wolves, 0.0)
            errors[hidden] -= errors[hidden].mean()
            seats, pairs = features_of_table(arrays)
            features = np.concatenate([seats, np.einsum("j,ijk->ik", chance, pairs)], axis=1)
            table += np.outer(STYLES[arrays.room["regime"][0]], errors @ features)
            for seat, counts in said.items():
                # The square root keeps the commonest words from taking over.
                words += errors[seat] * own_scale(arrays.seats["own_mass"][seat]) * 30 * np.sqrt(counts)
    if not marks:
        return None
    loss, guess_loss, area = np.mean(marks, axis=0).tolist()
    return _Reading(loss, guess_loss - loss, area, words / len(marks), table / len(marks))


def _loss(chance: np.ndarray, wolves: np.ndarray) -> float:
    return float(-np.log(np.clip(np.where(wolves, chance, 1 - chance), 1e-3, 1)).mean())
