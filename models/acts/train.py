"""Trains the act model: a network on everything, tuned on the corpus's own labels, with context on top."""

import random
from collections.abc import Sequence

import numpy as np

from ...schemas.events import ACTS, MAX_PLAYERS
from ..model import pack_arrays
from ..network.context import Judged, fit_context
from ..network.kernel import Network
from ..network.learn_kernel import Rates
from ..network.learner import Examples, Learner, features_of, scores_of
from ..network.stored import network_arrays
from ..training.corpus import LabelledGame, TrainingData, split_by_game
from . import PART
from .context_kernel import CUE_COUNT, CUE_VALUES, ROOM_FIELDS, SEAT_FIELDS, read_cues, remember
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


def fit(data: TrainingData) -> dict[str, bytes]:
    """The act model's parts, from scratch."""
    return _parts(*fit_network(data))


def fit_network(data: TrainingData, taught: bool = True) -> tuple[Network, Judged]:
    games = trainable(data.games)
    texts = Texts(data)
    course = _Course(games, labelled_lessons(texts), taught_lessons(texts) if taught else [])
    learner = Learner.untrained(course.features, len(ACTS), _BITS, _WIDTH)
    examples = course.examples(learner)
    learner.study(examples, course.general, _EPOCHS, _RATES)
    return course.tune(learner, examples)


def trainable(games: Sequence[LabelledGame]) -> list[LabelledGame]:
    return [game for game in games if game.acts and game.source not in EVALUATION_ONLY]


def judge(network: Network, games: Sequence[LabelledGame]) -> list[Judged]:
    """Each game's labelled lines, with the scores and cues that the kernel would give them."""
    parts = []
    for game in games:
        talk = list(said_in(game.history))
        lines = [said.tokens() for said in talk]
        scores = scores_of(network, [features_of(*line) for line in lines])
        seats = np.zeros(MAX_PLAYERS, np.dtype(SEAT_FIELDS, align=True))
        room = np.zeros(1, np.dtype(ROOM_FIELDS, align=True))[0]
        cues = np.zeros((len(talk), CUE_COUNT), np.int64)
        for said, (_, line), act, out in zip(talk, lines, scores.argmax(axis=1), cues, strict=True):
            read_cues(line, seats, room, said.speaker, said.when, out)
            remember(line, seats, room, said.speaker, said.when, act)
        rows = [row for row, said in enumerate(talk) if said.n in game.acts]
        acts = np.array([ACTS.index(game.acts[talk[row].n]) for row in rows], int)
        parts.append(Judged(scores[rows], cues[rows], acts, np.full(len(rows), game.id)))
    return parts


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
        parts = [part for seen, unseen in splits for part in judge(tuned(seen), unseen)]
        return tuned(self.games), Judged.joined(parts, len(ACTS), CUE_COUNT)


def _parts(network: Network, judged: Judged) -> dict[str, bytes]:
    context = fit_context(judged, CUE_VALUES)
    return {PART: pack_arrays(**network_arrays(context.calibrated(network)), cues=context.table)}
