"""How the weights are stored. The kernels check no bounds, so every array is checked here."""

from typing import NamedTuple

import numpy as np

from ..base.features import Axis, aligned, feature_names
from ..base.model import Model, ModelError, pack_arrays
from ..base.text.word_kernel import entries_of, table_of
from .kernel import COLUMNS, OUTPUTS, SIGN_COUNT, SIGNS, WORD_BITS, Weights
from .tone_kernel import LETTER_BITS, TONE_NAMES, TONES, UNIT, Tones

TONE_PART = "personality-tones.npz"
RATING_PART = "personality-ratings.npz"
TAUGHT_PART = "personality-taught.npz"
FEATURES = {"signs": Axis(SIGNS), "weights": Axis(TONE_NAMES), "letters": Axis(TONE_NAMES), "base": Axis(TONE_NAMES, 0)}
_FORMAT = 1


class RatingWeights(NamedTuple):
    """Weights that turn a player's sums into ratings, or corrections to them."""

    signs: np.ndarray
    rows: np.ndarray
    """The hashed words that have weights, each once."""
    words: np.ndarray
    """Their weights, in steps of UNIT."""

    @classmethod
    def of(cls, signs: np.ndarray, words: np.ndarray) -> "RatingWeights":
        """From a full table of words' weights in log-odds."""
        steps = quantised(words)
        rows = np.flatnonzero(steps.any(axis=1))
        return cls(signs, rows.astype(np.int32), steps[rows])


def no_signs() -> np.ndarray:
    return np.zeros((OUTPUTS, SIGN_COUNT))


def no_words() -> np.ndarray:
    return np.zeros((1 << WORD_BITS, COLUMNS))


def quantised(weights: np.ndarray) -> np.ndarray:
    return np.rint(weights / UNIT).clip(-32767, 32767).astype(np.int16)


def pack(weights: Tones | RatingWeights) -> bytes:
    if isinstance(weights, Tones):
        weights = weights._replace(rows=entries_of(weights.rows))
    return pack_arrays(format=_FORMAT, **weights._asdict(), **feature_names(FEATURES))


def load(model: Model) -> Weights:
    signs, words = no_signs(), np.zeros((1 << WORD_BITS, COLUMNS), np.int16)
    for name in [RATING_PART, *({TAUGHT_PART} & model.parts.keys())]:
        part = read_ratings(model, name)
        signs += part.signs
        words[part.rows] = (words[part.rows] + part.words.astype(np.int32)).clip(-32767, 32767)
    return Weights(_read_tones(model), words, signs)


def read_ratings(model: Model, name: str) -> RatingWeights:
    part = RatingWeights(
        *_read(model, name, signs=("f8", OUTPUTS, SIGN_COUNT), rows=("i4", None), words=("i2", None, COLUMNS))
    )
    if len(part.rows) != len(part.words) or (part.rows >> WORD_BITS).any():
        raise ModelError(f"the model's part {name} is damaged: its rows do not fit its words")
    return part


def _read_tones(model: Model) -> Tones:
    tones = Tones(
        *_read(
            model,
            TONE_PART,
            rows=("u4", None, 2),
            weights=("i2", None, TONES),
            letters=("i2", 1 << LETTER_BITS, TONES),
            base=("f8", TONES, 2),
        )
    )
    if tones.rows[:, 1].max(initial=0) >= len(tones.weights):
        raise ModelError(f"the model's part {TONE_PART} is damaged: its rows do not fit its weights")
    return tones._replace(rows=table_of(*tones.rows[tones.rows[:, 0] != 0].T))


def _read(model: Model, name: str, **expected: tuple) -> list[np.ndarray]:
    """The arrays that `expected` describes as (type, *shape), where None is any size."""
    arrays = aligned(model.arrays(name), name, FEATURES)
    if not np.array_equal(arrays.get("format", 0), _FORMAT):
        raise ModelError(f"the model's part {name} has format {arrays.get('format')}; this release reads {_FORMAT}")
    for key, (dtype, *shape) in expected.items():
        array = arrays.get(key, np.zeros(()))
        fits = array.ndim == len(shape) and all(
            want in (None, got) for want, got in zip(shape, array.shape, strict=True)
        )
        if not (fits and array.dtype == dtype and np.isfinite(array).all()):
            raise ModelError(f"the model's part {name} is damaged: `{key}` is missing or has the wrong form")
    return [arrays[key] for key in expected]
