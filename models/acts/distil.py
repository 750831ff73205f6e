"""Makes `data/taught.npz`: chooses plain text, and has the teacher label it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from ...schemas.events import ACTS
from ..base.corpus import TrainingData
from ..base.messages import Said
from ..base.model import pack_arrays
from ..base.network.student import features_of, scores_of
from .fit import fit_network
from .material import Texts, labelled_lessons, sentences, written_lessons
from .teacher import Teacher

LINES = 70_000
_MAX_WORDS = 18
_SHARES = 31


class Piece(NamedTuple):
    source: str
    key: int
    sentence: int
    said: Said


def distil(data: TrainingData, lines: int = LINES) -> bytes:
    """The teacher's labels. No game with act labels of its own is read, by the teacher or in choosing lines."""
    unjudged = TrainingData([game for game in data.games if not game.acts], data.corpora)
    lessons = written_lessons() + labelled_lessons(Texts(unjudged))
    teacher = Teacher()
    teacher.learn([said.text for said, _ in lessons], [int(chances.argmax()) for _, chances in lessons])
    pieces = choose(unjudged, lines)
    return pack(pieces, teacher.label([piece.said.text for piece in pieces]))


def choose(data: TrainingData, lines: int) -> list[Piece]:
    """Short lines and sentences, drawn with a preference for rare acts and for those that the student finds hard."""
    texts = Texts(data)
    known = {said.text.lower() for said, _ in labelled_lessons(texts)}
    pieces = [p for text, p in {p.said.text.lower(): p for p in _pieces(texts)}.items() if text not in known]
    student, _ = fit_network(data, taught=False)
    chances = softmax(scores_of(student, [features_of(*piece.said.tokens()) for piece in pieces]), axis=1)
    rarity = chances @ (len(ACTS) * chances.mean(axis=0)) ** -0.5
    words = np.array([len(piece.said.text.split()) for piece in pieces])
    whole = np.array([piece.sentence < 0 for piece in pieces])
    # Short lines are both more like chat and cheaper to label.
    worth = (1.15 - chances.max(axis=1)) * rarity * (1 + 2 * whole) / (words + 4)
    arrivals = np.random.default_rng(0).exponential(1 / worth)
    return [pieces[index] for index in np.argsort(arrivals, kind="stable")[:lines]]


def _pieces(texts: Texts) -> Iterator[Piece]:
    for name in [*texts.games, *texts.corpora]:
        for key, said in texts.find(name).items():
            short = len(said.text.split()) <= _MAX_WORDS and "\n" not in said.text
            for sentence, text in [(-1, said.text)] if short else enumerate(sentences(said.text)[:8]):
                if 0 < len(text.split()) <= _MAX_WORDS and len(text) <= 8 * _MAX_WORDS and "://" not in text:
                    yield Piece(name, key, sentence, said._replace(text=text))


def pack(pieces: list[Piece], chances: np.ndarray) -> bytes:
    """Keys and coarse chances, sorted so that they compress well."""
    order = sorted(range(len(pieces)), key=lambda index: pieces[index][:3])
    sources, keys, numbers, _ = zip(*(pieces[index] for index in order), strict=True)
    names, source = np.unique(sources, return_inverse=True)
    return pack_arrays(
        names=names,
        source=source.astype(np.uint16),
        key=np.array(keys, np.uint32),
        sentence=np.array(numbers, np.int8),
        shares=np.rint(chances[order] * _SHARES).astype(np.uint8),
    )
