"""Trains and cross-validates coders."""

from collections import Counter
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from ...experiments.results import Progress, no_progress
from ...experiments.runner import OutOfFold, cross_validate
from .blend_fitting import BlendClassifier
from .coder import Coder, Description
from .features import Reader
from .forest import ForestClassifier, ForestRegressor
from .matrices import Columns
from .messages import Messages, Method, Settings
from .tokens import Stems


class CodingTask:
    """Coded messages, read once for every model that learns from them."""

    def __init__(self, messages: Messages, settings: Settings) -> None:
        self.messages, self.settings = messages, settings
        self.folds = messages.folds(settings.folds, settings.seed)
        stems = Stems(settings.language, settings.stop_words)
        self.tokens, self.counts = Columns(Counter(stems(text)) for text in messages.texts).matrix()

    @cached_property
    def _readings(self) -> tuple[list[str], list[str], Any]:
        counted, weighted = Columns(), Columns()
        for reading in map(Reader(self.settings.language, self.settings.stop_words), self.messages.texts):
            counted.add(reading.counted)
            weighted.add(reading.weighted)
        (tokens, counts), (features, values) = counted.matrix(), weighted.matrix()
        return tokens, features, sparse.hstack([counts, values], format="csr")

    def classifier(self, method: Method) -> tuple[Any, Any]:
        """An estimator, and the rows that it takes."""
        settings = self.settings
        if method == "forest":
            return ForestClassifier(settings.trees, settings.min_count, settings.seed), self.counts
        tokens, _, rows = self._readings
        return BlendClassifier(len(tokens), self.messages.levels is not None, settings.seed), rows

    def regressor(self) -> ForestRegressor:
        return ForestRegressor(self.settings.trees, self.settings.min_count, self.settings.seed)

    def cross_validate(self, method: Method, jobs: int = 1, progress: Progress = no_progress) -> OutOfFold:
        return cross_validate(*self.classifier(method), self.messages.truth, self.folds, jobs=jobs, progress=progress)

    def coder(self) -> Coder:
        """Trained on all the messages."""
        settings = self.settings
        estimator, rows = self.classifier(settings.method)
        estimator.fit(rows, self.messages.truth)
        if settings.method == "forest":
            trees, blend, tokens, features = estimator.trees_, None, self.tokens, None
        else:
            tokens, names, _ = self._readings
            used = np.flatnonzero(estimator.blend_.weights.any(axis=1))
            trees, blend = estimator.forest_.trees_, estimator.blend_._replace(weights=estimator.blend_.weights[used])
            features = [names[row] for row in used]
        # Rare tokens have no questions, so the others' questions keep their numbers without them.
        asked = np.flatnonzero(np.diff(trees.first_question))
        trees = replace(trees, first_question=np.append(trees.first_question[asked], trees.first_question[-1]))
        kept = [tokens[token] for token in asked]
        about = Description(self.messages.codes, settings.language, list(settings.stop_words), kept, features)
        return Coder(about, trees, blend)
