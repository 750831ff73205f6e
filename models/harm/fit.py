"""Trains the harm model."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..base.component import FitJob
from ..base.corpus import TrainingData
from ..base.model import Model, Parts
from .alphabet import alphabet
from .challenger import Challenger, labelled_lines
from .curriculum import Curriculum
from .kernel import KINDS
from .lexicon import Lexicon
from .network_corpus import Corpus
from .network_fit import fit_network
from .parts import NETWORK_PART, pack_network
from .sources import Example, everyday_talk, game_talk, read_sources
from .speller import Speller
from .teachers import Teachers
from .vocabulary import Vocabulary

THRESHOLDS = {"insult": 0.8, "hate": 0.75, "threat": 0.75, "sexual": 0.7, "self_harm": 0.75, "personal_data": 0.8}
_CHATTER = 20_000


def can_fit(job: FitJob) -> bool:
    return _rebuilds(job) or any(any(labelled_lines(game.history)) for game in job.data.games)


def fit(job: FitJob) -> Parts:
    """The reference corpora rebuild the network. Lines with `flags` teach corrections to it."""
    parts, start = {}, job.start
    if job.from_scratch:
        # The folds of a cross-validation hold out none of the labelled sources, so all would give the shipped network.
        rebuild = _rebuilds(job) and len(job.data.games) >= len(job.every_game)
        parts = {NETWORK_PART: fit_part(job.data) if rebuild else Model.shipped().parts[NETWORK_PART]}
        start = start.running(Model.shipped().with_parts(parts))
    if lines := [line for game in job.data.games for line in labelled_lines(game.history)]:
        challenger = Challenger(start)
        challenger.study_lines(lines)
        parts |= challenger.parts()
    return parts


def _rebuilds(job: FitJob) -> bool:
    return job.from_scratch and job.data.corpora is not None and (job.data.corpora / "harm").is_dir()


def fit_part(data: TrainingData, sources: Mapping[str, Sequence[Example]] | None = None) -> bytes:
    """`sources` are the corpora's own, unless some of their lines are to be held out."""
    assert data.corpora
    lexicon, teachers, speller = Lexicon(data.corpora / "harm"), Teachers.load(), Speller(table := alphabet())
    talk = game_talk(data.games, lexicon.languages["english"].slots["name"])
    everyday = everyday_talk(data.corpora)
    curriculum = Curriculum(lexicon, teachers, talk[:_CHATTER] + everyday[:_CHATTER])
    examples = [*curriculum.spellings(), *curriculum.written()]
    for texts in (talk, everyday):
        examples += curriculum.ordinary(texts)
    for source, lines in (sources or read_sources(data.corpora)).items():
        examples += curriculum.labelled(source, lines)
    examples += curriculum.plain_words()
    vocabulary = Vocabulary(speller, (example.text for example in examples), lexicon, teachers.words)
    network = fit_network(Corpus(examples, speller, vocabulary), vocabulary.traits(lexicon, teachers))
    thresholds = np.array([THRESHOLDS[kind] for kind in KINDS])
    return pack_network(table, vocabulary.rows | vocabulary.aliases, network, thresholds)
