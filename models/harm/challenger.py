"""Learns from moderators' flags, with river, on top of the serving harm model."""

import random
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

import msgspec
import numpy as np
from river import optim
from scipy.special import expit, logit

from ...schemas.events import Edit, Label, Message
from ..base.challenger import Marks, clearly_positive
from ..base.history import History, Rerunner
from ..base.model import Model, Parts
from .kernel import CORRECTION_BITS, KINDS, PAIR_SHARE, Weights, correction_features
from .network_kernel import FLOATS, INSULT, OUTPUTS, RUDE, SCORES, SELF_HARM, score_stretch
from .parts import TAUGHT_PART, load, pack_corrections
from .speller import Speller
from .written import languages, targets_of

_FORMAT = 1
_RATE = 2.0
_REHEARSALS = 4
_PASSES = 4
_RECORD = 400
_REFERENCE_LOSS = 0.03
"""The share of the reference lines that all the corrections together may turn wrong."""
_SUREST = 1e-7
_RUDEST_HARMLESS = 0.4


class FlaggedLine(NamedTuple):
    text: str
    flags: Collection[str]


class _Case(NamedTuple):
    """A line, as the serving model scores it."""

    features: dict[int, float]
    """The weight of each row of the corrections."""
    uncorrected: np.ndarray
    scores: np.ndarray
    """Log-odds, for each of OUTPUTS."""
    targets: np.ndarray


class _Saved(msgspec.Struct):
    format: int
    lessons: int
    weights: dict[str, dict[int, float]]
    edges: list[int]


def labelled_lines(history: History) -> Iterator[FlaggedLine]:
    """Each line with the flags of its latest label."""
    flags = {event.of: event.flags for _, event in history if type(event) is Label and isinstance(event.flags, list)}
    return (FlaggedLine(line.text, flags[n]) for n, line in history if n in flags and isinstance(line, Message | Edit))


class Challenger:
    def __init__(self, serving: Rerunner, saved: bytes | None = None) -> None:
        self._serving = serving.model
        self._weights: dict[Any, Any] = defaultdict(lambda: np.zeros(len(OUTPUTS)))
        self._optimizer, self._lessons = optim.SGD(_RATE), 0
        self._edges: list[int] = []
        """For recent lessons: 1 if only the challenger's flags were right, and -1 if only the serving model's were."""
        if saved:
            state = msgspec.msgpack.decode(saved, type=_Saved)
            if state.format != _FORMAT:
                raise ValueError(f"the harm learner's state has format {state.format}; this release reads {_FORMAT}")
            self._lessons, self._edges = state.lessons, state.edges
            for place, output in enumerate(OUTPUTS):
                for row, weight in state.weights.get(output, {}).items():
                    self._weights[row][place] = weight

    def study(self, history: History) -> Marks | None:
        label = history[-1][1] if history else None
        if not isinstance(label, Label):
            return None
        line = next(labelled_lines([step for step in history if step[0] == label.of] + history[-1:]), None)
        if line is None or (case := self._case(line)) is None:
            return None
        scores, was_right = self._scores(case), self._is_right(case.scores, case)
        self._edges = [*self._edges, self._is_right(scores, case) - was_right][-_RECORD:]
        self._learn(case)
        return Marks(_loss(case.scores, case), _loss(scores, case), float(was_right))

    def study_lines(self, lines: Sequence[FlaggedLine]) -> None:
        """Learns them all, without being judged."""
        cases, rng = [case for line in lines if (case := self._case(line))], random.Random(0)
        for _ in range(_PASSES):
            for case in rng.sample(cases, len(cases)):
                self._learn(case)

    def keeps_reference(self) -> bool:
        # On meaningless labels, a challenger would win just by being less sure of everything.
        if not clearly_positive(self._edges, 3.0):
            return False
        cases = self._serving.derived(_written_cases)[1::2]
        before = sum(self._is_right(case.uncorrected, case) for case in cases)
        return sum(self._is_right(self._scores(case), case) for case in cases) >= before - _REFERENCE_LOSS * len(cases)

    def parts(self) -> Parts:
        table = np.zeros((1 << CORRECTION_BITS, len(OUTPUTS)))
        earlier = self._serving.derived(load).corrections
        table[: len(earlier)] = earlier
        for row, weights in self._weights.items():
            table[row] += weights
        return {TAUGHT_PART: pack_corrections(table)}

    def save(self) -> bytes:
        weights = {
            name: {row: float(each[at]) for row, each in self._weights.items()} for at, name in enumerate(OUTPUTS)
        }
        return msgspec.msgpack.encode(_Saved(_FORMAT, self._lessons, weights, self._edges))

    def _case(self, line: FlaggedLine) -> _Case | None:
        targets = np.array([float(output in line.flags) for output in OUTPUTS])
        if case := _read(self._serving.derived(load), line.text, targets):
            # No flag does not mean polite, and self-harm may be urged or voiced.
            rude = expit(case.scores[RUDE])
            targets[RUDE] = targets[INSULT:SELF_HARM].max() or (rude if targets.any() else min(rude, _RUDEST_HARMLESS))
        return case

    def _learn(self, case: _Case) -> None:
        self._lessons += 1
        self._step(case, case.targets)
        # Labels show mostly mistakes. Without ordinary lines beside them, common words would take the blame.
        for ordinary in random.Random(self._lessons).sample(self._serving.derived(_written_cases)[::2], _REHEARSALS):
            self._step(ordinary, expit(ordinary.scores))

    def _step(self, case: _Case, targets: np.ndarray) -> None:
        error = expit(self._scores(case)) - targets
        if np.abs(error).max() > 0.01:
            self._optimizer.step(self._weights, {row: share * error for row, share in case.features.items()})

    def _scores(self, case: _Case) -> np.ndarray:
        return case.scores + sum(share * self._weights.get(row, 0.0) for row, share in case.features.items())

    def _is_right(self, scores: np.ndarray, case: _Case) -> bool:
        flagged = expit(scores[INSULT:]) >= self._serving.derived(load).thresholds
        return bool(flagged.any() == (case.targets[INSULT:] == 1).any())


def _loss(scores: np.ndarray, case: _Case) -> float:
    return float((np.logaddexp(0, scores) - case.targets * scores)[INSULT:].sum() / len(KINDS))


def _read(weights: Weights, text: str, targets: np.ndarray) -> _Case | None:
    """Of a long text, the stretch that seems worst. None if it has no words."""
    speller, floats, cases = Speller(weights.alphabet), np.empty(FLOATS, np.float32), []
    for words in speller.stretches(text, weights.spellings):
        chances, features = np.empty(2 * SCORES), defaultdict(float)
        score_stretch(weights.network, speller.buffers.letters, words, speller.buffers.numbers, floats, chances)
        for word, pair, share in (correction_features(words, index) for index in range(len(words))):
            features[word] += share
            features[pair] += share * PAIR_SHARE
        uncorrected = logit(chances[: len(OUTPUTS)].clip(_SUREST, 1 - _SUREST))
        taught = sum(share * weights.corrections[row] for row, share in features.items() if len(weights.corrections))
        cases.append(_Case(features, uncorrected, uncorrected + taught, targets))
    return max(cases, key=lambda case: case.scores[INSULT:].max(), default=None)


def _written_cases(model: Model) -> list[_Case]:
    """Two lines of each written pattern in turn: one to rehearse, and one for the reference set."""
    rng, weights, cases = random.Random(0), model.derived(load), []
    for language in languages().values():
        for pattern, labels in language.patterns:
            if "unsorted" not in labels and "{slur}" not in pattern and "<" not in pattern:
                targets = np.array([*targets_of(labels).values()])
                cases += filter(None, (_read(weights, language.fill(pattern, rng), targets) for _ in range(2)))
    return cases
