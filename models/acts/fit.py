"""Trains the act model: a network on general text, tuned on the games' own labels, with context on top."""

import random
from collections.abc import Sequence

import numpy as np

from ...schemas.events import ACTS
from ..base.component import FitJob
from ..base.corpus import LabelledGame, TrainingData, split_by_game
from ..base.features import feature_names
from ..base.model import Parts, pack_arrays
from ..base.network.context import Judged, fit_context
from ..base.network.kernel import Network
from ..base.network.learn_kernel import Rates
from ..base.network.stored import network_arrays
from ..base.network.student import Student, features_of
from ..base.text.noise import retyped
from .challenger import Challenger
from .context_kernel import CUE_COUNT, CUE_VALUES
from .kernel import Weights
from .listening import listen
from .material import TaughtLine, Texts, labelled_lessons, noise_lessons, own_lessons, taught_lessons, written_lessons
from .weights import FEATURES, NO_CORRECTIONS, PART

EVALUATION_ONLY = ("mrda", "oasis", "multicat")
"""Corpora that people labelled in other schemes. They are checks, and are never trained on."""
_BITS, _WIDTH = 16, 64
_RATES = Rates(rows=0.3, head=0.03, word_dropout=0.05, feature_dropout=0.12, lane_dropout=0.1)
_EPOCHS = 5
_TUNING_EPOCHS = 3
_MEMORY_KEPT = 0.1


def can_fit(job: FitJob) -> bool:
    return bool(trainable(job.data.games))


def fit(job: FitJob) -> Parts:
    if not job.from_scratch:
        # Only corrections are learned, so the model keeps what the reference corpora taught it.
        challenger = Challenger(job.start)
        challenger.study_games(trainable(job.data.games))
        return challenger.parts()
    network, judged = fit_network(job.data)
    context = fit_context(judged, CUE_VALUES)
    arrays = network_arrays(context.calibrated(network))
    return {PART: pack_arrays(**arrays, cues=context.table, **feature_names(FEATURES))}


def fit_network(data: TrainingData, folds: int = 5, taught: bool = True) -> tuple[Network, Judged]:
    """The network, and the labelled games as scored by networks that were tuned without them."""
    games, texts, course = trainable(data.games), Texts(data), _Course()
    written = course.add(written_lessons(), retyped_share=1)
    labelled = course.add(labelled_lessons(texts), retyped_share=1)
    noise = course.add(noise_lessons(), retyped_share=0)
    general = np.concatenate(
        [written, labelled, noise, course.add(taught_lessons(texts) if taught else [], retyped_share=0.3)]
    )
    own = {game.id: course.add(own_lessons(game), retyped_share=1) for game in games}
    student = Student.untrained(course.features, len(ACTS), _BITS, _WIDTH)
    examples = student.examples(course.features, np.array(course.chances))
    student.study(examples, general, _EPOCHS, _RATES)
    student.loosen(_MEMORY_KEPT)

    def tuned(games: list[LabelledGame]) -> Network:
        copy, lines = student.copy(), np.concatenate([general[:0], *(own[game.id] for game in games)])
        # Other lessons are mixed in so that they are not forgotten, above all the only restaurant and chat-room talk.
        reminders = [copy.rng.choice(general, len(lines)), written]
        copy.study(examples, np.concatenate([lines, *reminders]), _TUNING_EPOCHS, _RATES)
        return copy.network()

    parts = [part for seen, unseen in split_by_game(games, folds) for part in _judge(tuned(seen), unseen)]
    return tuned(games), Judged.joined(parts, len(ACTS), CUE_COUNT)


def trainable(games: Sequence[LabelledGame]) -> list[LabelledGame]:
    return [game for game in games if game.acts and game.source not in EVALUATION_ONLY]


def _judge(network: Network, games: Sequence[LabelledGame]) -> list[Judged]:
    weights = Weights(network, np.zeros((CUE_COUNT, CUE_VALUES, len(ACTS))), NO_CORRECTIONS)
    parts = []
    for game in games:
        lines = [heard for heard in listen(game.history, weights) if heard.said.n in game.acts]
        scores, cues = np.array([heard.scores for heard in lines]), np.array([heard.cues for heard in lines])
        acts = np.array([ACTS.index(game.acts[heard.said.n]) for heard in lines])
        parts.append(Judged(scores, cues, acts, np.full(len(lines), game.id)))
    return parts


class _Course:
    """Every lesson's features and chances."""

    def __init__(self) -> None:
        self.features: list[np.ndarray] = []
        self.chances: list[np.ndarray] = []
        self._rng = random.Random(0)

    def add(self, lessons: list[TaughtLine], retyped_share: float) -> np.ndarray:
        """Adds the lessons, and a retyped copy of some. Returns their numbers."""
        first = len(self.features)
        for said, chances in lessons:
            again = [said._replace(text=retyped(said.text, self._rng))] if self._rng.random() < retyped_share else []
            for version in (said, *again):
                self.features.append(features_of(*version.tokens()))
                self.chances.append(chances)
        return np.arange(first, len(self.features))
