"""How well the attributes, and then the choices, can be had from text with no raters."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...experiments.counting import confusions
from ...experiments.folds import Fold
from ...experiments.results import ResultTable
from ...oneshot.clusters import Range
from ...oneshot.measures import Scores, score
from ..coding.findings import Finding
from .profiler import Profiler
from .study import Attributes, Study
from .train import freeze, out_of_fold, person_folds
from .trait_fitting import TraitRegressor


@dataclass(frozen=True)
class FromText:
    rated: Attributes
    estimates: np.ndarray
    """Out of fold."""
    folds: list[Fold]
    seed: int

    @property
    def correlations(self) -> np.ndarray:
        """Pearson's r for each attribute, over all the folds together. It is 0 for one that does not vary."""
        truth, estimates = (values - values.mean(axis=0) for values in (self.rated.values, self.estimates))
        lengths = np.linalg.norm(truth, axis=0) * np.linalg.norm(estimates, axis=0)
        return (truth * estimates).sum(axis=0) / lengths.clip(min=1e-12)

    def newcomers(self, choices: Sequence[str], clusters: int | None) -> Scores:
        """Each fold's people join the clusters that were frozen on the other folds' ratings and choices."""
        made = np.array(choices)
        predicted = made.copy()
        for train, test in self.folds:
            frozen = freeze(
                self.rated.values[train], made[train].tolist(), clusters and min(clusters, len(train)), self.seed
            )
            points = Range.of(self.estimates[train]).scale(self.estimates[test])
            predicted[test] = [frozen.choice(point) for point in points]
        known = made != ""
        actions = np.unique(made[known])
        truth, guessed = (np.searchsorted(actions, column[known])[None] for column in (made, predicted))
        return score(confusions(truth, guessed, len(actions)))


def estimate_from_text(study: Study, seed: int) -> FromText | None:
    """None unless the study has both texts and ratings."""
    if study.texts is None or study.rated is None:
        return None
    folds = person_folds(len(study.texts), seed)
    regressor = TraitRegressor(study.rated.names, Profiler.shipped().traits.lexicon)
    return FromText(study.rated, out_of_fold(regressor, study.texts, study.rated.values, folds), folds, seed)


def attribute_table(text: FromText) -> Finding:
    ranked = sorted(zip(text.rated.names, text.correlations.tolist(), strict=True), key=lambda row: -row[1])
    rows = [("mean", float(text.correlations.mean())), *ranked]
    note = "Correlation with the ratings in 10-fold cross-validation."
    return Finding(ResultTable("Attributes estimated from text", ["attribute", "r"], rows, note), "bars")
