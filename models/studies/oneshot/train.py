"""Trains a one-shot model."""

from collections.abc import Sequence

import numpy as np

from ...experiments.folds import Fold, balanced_folds
from ...experiments.runner import cross_validate
from ...oneshot.clusters import Clusters, Range
from ...oneshot.tac import TAC
from .lexicon import Lexicon
from .profiler import Profiler
from .study import Attributes, Study
from .trait_fitting import TraitRegressor
from .traits import TraitModel


def fit_shipped(study: Study) -> dict[str, bytes]:
    """The files of a model's `profile` folder."""
    return fit_profiler(study).files()


def fit_profiler(study: Study, clusters: int | None = None, seed: int = 0, lexicon: Lexicon | None = None) -> Profiler:
    """Without rated attributes, the people are clustered on the shipped model's estimates."""
    if study.texts is None:
        raise ValueError("a model estimates attributes from text, so it needs the people's texts")
    if study.rated is None:
        traits = Profiler.shipped().traits
        attributes = estimates = estimate_all(traits, study.texts).values
    else:
        regressor = TraitRegressor(study.rated.names, lexicon or Profiler.shipped().traits.lexicon)
        attributes = study.rated.values
        estimates = out_of_fold(regressor, study.texts, attributes, person_folds(len(attributes), seed))
        traits = regressor.fit(study.texts, attributes).model_
    games = {game: freeze(attributes, choices, clusters, seed) for game, choices in study.choices.items()}
    return Profiler(traits, games, Range.of(attributes), Range.of(estimates))


def freeze(attributes: np.ndarray, choices: Sequence[str], clusters: int | None, seed: int) -> Clusters:
    """A cluster in which nobody chose is left out, so that a newcomer joins one that knows something."""
    tac = TAC(clusters, unlabelled="", random_state=seed).fit(attributes, np.array(choices))
    informed = tac.votes_.any(axis=1)
    return Clusters(tac.cluster_centers_[informed], tac.cluster_choices_[informed].tolist())


def estimate_all(traits: TraitModel, texts: Sequence[str]) -> Attributes:
    return Attributes(traits.names, np.array([traits.estimate(text) for text in texts]))


def person_folds(people: int, seed: int) -> list[Fold]:
    return balanced_folds(np.zeros(people), seed=seed)


def out_of_fold(regressor: TraitRegressor, texts: Sequence[str], ratings: np.ndarray, folds: list[Fold]) -> np.ndarray:
    """Each person's attributes, as estimated by a model that had seen neither their text nor their ratings."""
    return cross_validate(regressor, list(texts), ratings, folds).predicted
