"""A trained one-shot model: attributes from a text, then each game's choice from the nearest cluster."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import msgspec
import numpy as np

from ...base.model import Model, ModelError, pack_arrays
from ...oneshot.clusters import Clusters, Range
from ..coding.stored import read_arrays, read_description
from . import style
from .lexicon import Lexicon
from .traits import TraitModel

FORMAT = 1
_DESCRIPTION = "profile.json"
_WEIGHTS = "profile.npz"


class _Description(msgspec.Struct):
    format: int
    traits: list[str]
    choices: dict[str, list[str]]
    rated: Range
    estimated: Range
    words: list[str]


@dataclass
class Profiler:
    traits: TraitModel
    games: Mapping[str, Clusters]
    rated: Range
    estimated: Range
    """Estimates vary less than ratings do. Scaled like ratings, most would fall in the same central cluster."""

    def predict(self, text: str) -> tuple[dict[str, float], dict[str, str]]:
        """The writer's attributes, on the scale of the training ratings, and the choice in each game."""
        estimate = self.traits.estimate(text)
        traits = dict(zip(self.traits.names, estimate.round(3).tolist(), strict=True))
        return traits, self._choices(self.estimated.scale(estimate))

    def predict_rated(self, ratings: np.ndarray) -> dict[str, str]:
        """The choices of someone whose attributes were rated as in training."""
        return self._choices(self.rated.scale(ratings))

    def _choices(self, point: np.ndarray) -> dict[str, str]:
        return {game: clusters.choice(point) for game, clusters in self.games.items()}

    @classmethod
    def shipped(cls) -> Self:
        return cls.from_files(Model.shipped().folder("profile"))

    @classmethod
    def from_files(cls, files: Mapping[str, bytes]) -> Self:
        about = read_description(files, _DESCRIPTION, _Description, FORMAT, "tellstream oneshot train")
        lexicon, size, words = Lexicon.from_files(files), len(about.traits), len(about.words)
        lengths = {len(row) for scale in (about.rated, about.estimated) for row in (scale.low, scale.span)}
        if lengths != {size} or not all(about.choices.values()):
            raise ModelError(f"{_DESCRIPTION} is damaged: its lists do not fit each other")
        shapes = {
            "idf": (words,),
            "by_word": (words, size),
            "by_feature": (lexicon.size + style.SIZE, size),
            "intercept": (size,),
            "summary": (3, size),
        }
        centres = {f"centres{place}": (len(choices), size) for place, choices in enumerate(about.choices.values())}
        arrays = {key: array.astype(float) for key, array in read_arrays(files, _WEIGHTS, **shapes, **centres).items()}
        traits = TraitModel(about.traits, lexicon, about.words, **{key: arrays[key] for key in shapes})
        games = {
            game: Clusters(arrays[key], choices)
            for key, (game, choices) in zip(centres, about.choices.items(), strict=True)
        }
        return cls(traits, games, about.rated, about.estimated)

    def files(self) -> dict[str, bytes]:
        traits, choices = self.traits, {game: clusters.choices for game, clusters in self.games.items()}
        about = _Description(FORMAT, list(traits.names), choices, self.rated, self.estimated, list(traits.words))
        weights = pack_arrays(
            idf=traits.idf,
            by_word=traits.by_word.astype(np.float16),
            by_feature=traits.by_feature,
            intercept=traits.intercept,
            summary=traits.summary,
            **{f"centres{place}": clusters.centres for place, clusters in enumerate(self.games.values())},
        )
        return {_DESCRIPTION: msgspec.json.encode(about) + b"\n", _WEIGHTS: weights, **traits.lexicon.files()}
