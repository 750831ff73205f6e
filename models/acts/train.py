"""Trains the act model: a network on everything, tuned on the corpus's own labels, with context on top."""

import random
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...schemas.events import ACTS
from ..model import pack_arrays
from ..network.kernel import Network
from ..network.learn_kernel import Rates
from ..network.learner import Examples, Learner, features_of, scores_of
from ..network.stored import network_arrays
from ..training.corpus import LabelledGame, TrainingData, split_by_game
from . import PART
from .context import cues_of, fit_context
from .lines import said_in
from .material import Lesson, Texts, labelled_lessons, own_lessons, taught_lessons
from .noise import retyped

EVALUATION_ONLY = ("mrda", "oasis", "multicat")
"""Corpora that were labelled in other schemes. They are checks, and never trained on."""
_BITS, _WIDTH = 16, 64
_RATES = Rates(rows=0.15, head=0.03, word_dropout=0.06, feature_dropout=0.1, lane_dropout=0.2)
_EPOCHS = 5
_TUNING_EPOCHS = 3
_INNER_FOLDS = 3


class Judged(NamedTuple):
    """Labelled lines, scored by a network that had not seen their game."""

    scores: np.ndarray
    cues: np.ndarray
    acts: np.ndarray
    games: np.ndarray


def fit(data: TrainingData) -> dict[str, bytes]:
    """The act model's parts, from scratch."""
    return _parts(*fit_network(data))


def fit_network(data: TrainingData) -> tuple[Network, Judged]:
    games = trainable(data.games)
    texts = Texts(data)
    course = _Course(games, labelled_lessons(texts), taught_lessons(texts))
    learner = Learner.untrained(course.features, len(ACTS), _BITS, _WIDTH)
    examples = course.examples(learner)
    learner.study(examples, course.general, _EPOCHS, _RATES)
    return course.tune(learner, examples)


def trainable(games: Sequence[LabelledGame]) -> list[LabelledGame]:
    return [game for game in games if game.acts and game.source not in EVALUATION_ONLY]


def judge(network: Network, games: Sequence[LabelledGame]) -> Judged:
    parts = [Judged(np.zeros((0, len(ACTS))), cues_of([], []), np.zeros(0, int), np.zeros(0, str))]
    for game in games:
        talk = list(said_in(game.history))
        scores = scores_of(network, [features_of(*said.tokens()) for said in talk])
        rows = [row for row, said in enumerate(talk) if said.n in game.acts]
        acts = np.array([ACTS.index(game.acts[talk[row].n]) for row in rows], int)
        cues = cues_of(talk, scores.argmax(axis=1))
        parts.append(Judged(scores[rows], cues[rows], acts, np.full(len(rows), game.id)))
    return joined(parts)


def joined(parts: Sequence[Judged]) -> Judged:
    return Judged(*map(np.concatenate, zip(*parts, strict=True)))


class _Course:
    """All the lessons, each also in a retyped form, and which of them belong to which stage."""

    def __init__(self, games: list[LabelledGame], labelled: list[Lesson], taught: list[Lesson]) -> None:
        self.games = games
        self.features: list[np.ndarray] = []
        self._chances: list[np.ndarray] = []
        self._rng = random.Random(0)
        self.labelled = self._add(labelled, retype=1)
        self.general = np.concatenate([self.labelled, self._add(taught, retype=0.3)])
        self.own = {game.id: self._add(own_lessons(game), retype=1) for game in games}

    def _add(self, lessons: list[Lesson], retype: float) -> np.ndarray:
        first = len(self.features)
        for said, chances in lessons:
            again = [said._replace(text=retyped(said.text, self._rng))] if self._rng.random() < retype else []
            for version in (said, *again):
                self.features.append(features_of(*version.tokens()))
                self._chances.append(chances)
        return np.arange(first, len(self.features))

    def examples(self, learner: Learner) -> Examples:
        return learner.examples(self.features, np.array(self._chances), np.ones(len(self.features)))

    def tune(self, learner: Learner, examples: Examples) -> tuple[Network, Judged]:
        """The network tuned on all the games, and the games as scored by networks that were tuned without them."""

        def tuned(games: list[LabelledGame]) -> Network:
            copy, own = learner.copy(), np.concatenate([self.general[:0], *(self.own[game.id] for game in games)])
            # As many general lessons are mixed in, so that they are not forgotten.
            reminders = copy.rng.choice(self.general, len(own))
            copy.study(examples, np.concatenate([own, reminders]), _TUNING_EPOCHS, _RATES)
            return copy.network()

        splits = split_by_game(self.games, _INNER_FOLDS)
        return tuned(self.games), joined([judge(tuned(seen), unseen) for seen, unseen in splits])


def _parts(network: Network, judged: Judged) -> dict[str, bytes]:
    context = fit_context(judged.scores, judged.cues, judged.acts)
    calibrated = network._replace(bias=network.bias * context.scale)
    return {PART: pack_arrays(**network_arrays(calibrated), cues=context.table)}
