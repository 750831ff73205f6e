"""Trains the personality model."""

from ..base.model import Model
from ..training.corpus import TrainingData
from .parts import RATING_PART, TAUGHT_PART, TONE_PART, RatingWeights, no_signs, no_words, pack
from .portraits import portraits
from .rating_fit import fit_ratings
from .tone_data import read_conda, tone_folder, training_examples
from .tone_fit import fit_tones


def fit(data: TrainingData) -> dict[str, bytes]:
    """Every part. Without the `tone/` corpora the shipped tones are kept, and without rated games the rules are."""
    tones = Model.shipped().parts[TONE_PART]
    if folder := tone_folder(data):
        tones = pack(fit_tones(training_examples(folder, read_conda(folder), data.games)))
    # Only the tones shape a portrait, so nothing else of the shipped model reaches the new weights.
    reader = Model.shipped().with_parts({TONE_PART: tones})
    rated = [game for game in data.games if game.end and game.end.ratings]
    players = [portrait for game in rated for portrait in portraits(game.history, reader)]
    return {
        TONE_PART: tones,
        RATING_PART: pack(fit_ratings(players)),
        TAUGHT_PART: pack(RatingWeights.of(no_signs(), no_words())),
    }
