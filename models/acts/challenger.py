"""Learns from moderators' corrections, with river, on top of the serving act model."""

import random
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import msgspec
import numpy as np
from river import linear_model, optim
from scipy.special import log_softmax, softmax

from ...schemas.events import ACTS, Label
from ..base.challenger import Marks, clearly_positive
from ..base.corpus import LabelledGame
from ..base.history import History, Rerunner
from ..base.model import Model, pack_arrays
from ..base.network.feature_kernel import SLOTS
from ..base.network.kernel import sum_share
from ..base.network.student import buckets_of
from .kernel import CORRECTED_SLOTS, CORRECTION_BITS
from .listening import Heard, listen
from .material import DATA, written_for_training, written_games
from .weights import CORRECTIONS_PART, load

_FORMAT = 1
_RATE = 0.8
_REHEARSALS = 6
_LOSS_ALLOWED = 0.03
_NEAR_TIE = 0.15
_PASSES = 3
_RECORD = 100


class _Case(NamedTuple):
    """A labelled line, as the serving model scores it."""

    words: dict[Any, float]
    """The weight of each row of the corrections."""
    scores: np.ndarray
    act: int


class _Saved(msgspec.Struct):
    format: int
    lessons: int
    weights: list[dict[int, float]]
    edges: list[float] = []


class _Corrector(linear_model.SoftmaxRegression):
    """A softmax regression whose scores start from the serving model's, so that it learns only the difference."""

    start = np.zeros(len(ACTS))

    def scores(self, words: dict[Any, float], start: np.ndarray) -> np.ndarray:
        rows = (self.weights[act] for act in range(len(ACTS)))
        return start + [sum(row.get(word, 0.0) * weight for word, weight in words.items()) for row in rows]

    def predict_proba_one(self, x: dict[Any, Any], **kwargs: Any) -> dict[Any, float]:
        return dict(enumerate(softmax(self.scores(x, self.start)).tolist()))

    def learn(self, case: _Case) -> None:
        self.start = case.scores
        self.learn_one(case.words, case.act)


class Challenger:
    def __init__(self, serving: Rerunner, saved: bytes | None = None) -> None:
        self._serving = serving.model
        self._corrector = _Corrector(optim.SGD(_RATE))
        self._lessons = 0
        self._edges: list[float] = []
        """For recent lessons: how far the challenger scored the right act above the average act."""
        if saved:
            state = msgspec.msgpack.decode(saved, type=_Saved)
            if state.format != _FORMAT:
                raise ValueError(f"the act learner's state has format {state.format}; this release reads {_FORMAT}")
            self._lessons, self._edges = state.lessons, state.edges
            for act, row in enumerate(state.weights):
                self._corrector.weights[act].update(row)

    def study(self, history: History) -> Marks | None:
        label = history[-1][1] if history else None
        if not (isinstance(label, Label) and label.act):
            return None
        lines = listen(history, self._serving.derived(load))
        if (heard := next((heard for heard in lines if heard.said.n == label.of), None)) is None:
            return None
        case = _case(heard, ACTS.index(label.act))
        (serving_loss, right), (challenger_loss, _) = _marks([case]), _marks([case], self._corrector)
        scores = self._corrector.scores(case.words, case.scores)
        self._edges = [*self._edges, float(scores[case.act] - scores.mean())][-_RECORD:]
        self._learn(case)
        return Marks(serving_loss, challenger_loss, right)

    def study_games(self, games: Iterable[LabelledGame]) -> None:
        """Learns all the games' labels, without being judged."""
        cases, rng = _cases(self._serving, games), random.Random(0)
        for _ in range(_PASSES):
            for case in rng.sample(cases, len(cases)):
                self._learn(case)

    def _learn(self, case: _Case) -> None:
        self._corrector.learn(case)
        self._lessons += 1
        # Corrections show only mistakes. Without ordinary lines beside them, common words would take the blame.
        for ordinary in random.Random(self._lessons).sample(self._serving.derived(_rehearsed), _REHEARSALS):
            self._corrector.learn(ordinary)

    def keeps_reference(self) -> bool:
        """No fewer lines right than the serving model, and chances nearly as good as before any correction."""
        # On meaningless labels, a challenger would win just by being less sure of everything.
        if not clearly_positive(self._edges, 3.0):
            return False
        cases = self._serving.derived(_reference)
        # A line that is nearly a tie changes sides under any correction, and would block promotions at random.
        decided = [case for case in cases if np.ptp(np.sort(softmax(case.scores))[-2:]) >= _NEAR_TIE]
        as_accurate = _marks(decided, self._corrector)[1] >= _marks(decided)[1]
        loss = _marks(cases, self._corrector)[0]
        return as_accurate and loss <= self._serving.derived(_uncorrected_loss) + _LOSS_ALLOWED

    def parts(self) -> dict[str, bytes]:
        table = np.zeros((1 << CORRECTION_BITS, len(ACTS)), np.float32)
        earlier = self._serving.derived(load).corrections
        table[: len(earlier)] = earlier
        for act, row in self._corrector.weights.items():
            table[list(row), act] += list(row.values())
        # Rounded, so that the many tiny weights compress to nothing.
        return {CORRECTIONS_PART: pack_arrays(corrections=(np.rint(table * 64) / 64 + 0.0).astype(np.float16))}

    def save(self) -> bytes:
        weights = [dict(self._corrector.weights[act]) for act in range(len(ACTS))]
        return msgspec.msgpack.encode(_Saved(_FORMAT, self._lessons, weights, self._edges))


def _case(heard: Heard, act: int) -> _Case:
    features = heard.features().reshape(-1, SLOTS)
    counts = Counter(buckets_of(features[:, CORRECTED_SLOTS], CORRECTION_BITS).ravel().tolist())
    share = sum_share(len(features))
    return _Case({row: share * count for row, count in counts.items()}, heard.scores, act)


def _cases(model: Model, games: Iterable[LabelledGame]) -> list[_Case]:
    lines = ((game, heard) for game in games if game.acts for heard in listen(game.history, model.derived(load)))
    return [_case(heard, ACTS.index(game.acts[heard.said.n])) for game, heard in lines if heard.said.n in game.acts]


def _marks(cases: Sequence[_Case], corrector: _Corrector | None = None) -> tuple[float, float]:
    """The mean log loss and the accuracy."""
    scores = np.array([corrector.scores(case.words, case.scores) if corrector else case.scores for case in cases])
    acts = [case.act for case in cases]
    losses = -log_softmax(scores, axis=1)[np.arange(len(cases)), acts]
    return float(losses.mean()), float(np.mean(scores.argmax(axis=1) == acts))


def _rehearsed(model: Model) -> list[_Case]:
    return [case for case in _cases(model, written_for_training()) if case.scores.argmax() == case.act]


def _reference(model: Model) -> list[_Case]:
    return _cases(model, written_games(DATA / "reference.txt"))


def _uncorrected_loss(model: Model) -> float:
    return _marks(_reference(Model({name: data for name, data in model.parts.items() if name != CORRECTIONS_PART})))[0]
