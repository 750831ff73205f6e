"""Trains the personality model."""

from ..base.challenger import study_endings
from ..base.component import FitJob
from ..base.model import Model, Parts
from .challenger import Challenger
from .parts import RATING_PART, TAUGHT_PART, TONE_PART, RatingWeights, no_signs, no_words, pack
from .portraits import portraits
from .rating_fit import fit_ratings
from .tone_data import tone_folder, training_examples
from .tone_fit import fit_tones

_NEEDS = "personality: it needs `ratings` of players, in words such as kind, rude, funny, fast or crazy"


def can_fit(job: FitJob) -> bool:
    rated = any(game.end and game.end.ratings for game in job.data.games)
    return rated and (job.data.corpora is not None or not job.from_scratch)


def fit(job: FitJob) -> Parts:
    """From scratch: without the `tone/` corpora the shipped tones are kept, and without rated games the rules are."""
    data = job.data
    if not job.from_scratch:
        return study_endings(Challenger(job.start), data.games, _NEEDS)
    tones = Model.shipped().parts[TONE_PART]
    if folder := tone_folder(data):
        tones = pack(fit_tones(training_examples(folder, data.games)))
    # Only the tones and rudeness shape a portrait, so nothing else of the starting model reaches the new weights.
    reader = job.start.running(job.start.model.with_parts({TONE_PART: tones}))
    rated = [game for game in data.games if game.end and game.end.ratings]
    players = [portrait for game in rated for portrait in portraits(game.history, reader)]
    return {
        TONE_PART: tones,
        RATING_PART: pack(fit_ratings(players)),
        TAUGHT_PART: pack(RatingWeights.of(no_signs(), no_words())),
    }
