"""Fits one community's weights on its games, with another model's as the prior."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from .assessment import Assessment, Readings, assess, read_examples
from .belief_kernel import Weights
from .choice_fit import Choices, fit_choices
from .examples import UNKNOWN, WOLF, GameExample
from .size_fit import fit_sizes
from .size_kernel import UNSTATED
from .sums_kernel import CLAIMS, CONDUCT_FEATURES, TEXT_WIDTH
from .team_fit import OWN_SPREADS, TEXT_SPREAD, team_choices
from .text_fit import ABOUT, FOLDS, OWN, Text
from .text_kernel import TEXT_UNIT
from .weights import quantised

# How far the prior's text evidence, and the rest of it, may be scaled as a whole. A community that it does not fit
# sheds it in a few games that way, where correcting each weight would take hundreds.
_TRUST_SPREADS = (0.4, 0.25)
_CONDUCT = len(CONDUCT_FEATURES)
_LEFT_OUT: list[set] = [set(folds) for size in (2, 1, 0) for folds in combinations(range(FOLDS), size)]


class CommunityFit:
    """A game's fold is its place modulo FOLDS. `spreads` say how far each weight may stray from the prior's."""

    def __init__(self, prior: Weights, examples: Sequence[GameExample], spreads: np.ndarray = OWN_SPREADS) -> None:
        self._prior, self._examples, self._spreads = prior, examples, spreads
        self._texts = Text(examples, OWN), Text(examples, ABOUT)
        self._readings, self._choices = read_examples(prior, examples), team_choices(examples)
        self._fold = np.arange(len(examples)) % FOLDS
        # Leaving out two folds at once lets a fold be judged by weights that nothing in it has touched.
        used = np.stack([~np.isin(self._fold, list(folds)) for folds in _LEFT_OUT], axis=1)
        self._tables, self._words = zip(*(text.fit(used) for text in self._texts), strict=True)
        # The prior's own tables are merged into the new ones, so they need a weight that holds in every regime.
        self._kept = prior.seat[np.bincount(self._readings.regimes).argmax(), :2]

    def weights(self) -> Weights:
        weights, new, kept = self._fitted(None)
        tables = []
        for place, (fitted, old) in enumerate(zip(self._tables, (self._prior.own, self._prior.about), strict=True)):
            merged = new[place] * fitted + kept[place] * TEXT_UNIT * np.tile(old, len(fitted) // len(old))
            table, weights.seat[:, place] = quantised(merged, np.int16)
            tables.append(table)
        return weights._replace(own=tables[0], about=tables[1])

    def of_prior(self) -> list[Assessment]:
        game = self._texts[0].game
        return [
            assess(self._prior, each, self._readings.of(game == place)) for place, each in enumerate(self._examples)
        ]

    def out_of_fold(self) -> list[Assessment]:
        """For each game, how weights fitted without its fold do on it."""
        found, game = {}, self._texts[0].game
        for fold in np.unique(self._fold).tolist():
            weights, new, kept = self._fitted(fold)
            features = self._readings.features.copy()
            features[:, :2] = new * self._held_out_words(fold) + kept * features[:, :2]
            readings = Readings(features, self._readings.regimes)
            for place in np.flatnonzero(self._fold == fold).tolist():
                found[place] = assess(weights, self._examples[place], readings.of(game == place))
        return [found[place] for place in range(len(self._examples))]

    def _held_out_words(self, without: int | None) -> np.ndarray:
        """Both text features, under tables that saw neither the row's fold nor `without`."""
        columns = [_LEFT_OUT.index({fold, without} - {None}) for fold in range(FOLDS)]
        column = np.array(columns)[self._fold[self._texts[0].game]]
        return np.stack([words[np.arange(len(column)), column] for words in self._words], axis=1)

    def _fitted(self, without: int | None) -> tuple[Weights, np.ndarray, np.ndarray]:
        """The weights but for their own text tables, and how much of the new tables and of the prior's those take."""
        prior, choices, words = self._prior, self._choices, self._held_out_words(without)
        features, regimes = self._readings.of(choices.seat)
        text = (features * prior.seat[regimes])[:, :TEXT_WIDTH].sum(axis=1)
        terms = choices.features * np.hstack([prior.seat[:, TEXT_WIDTH:], prior.pair])[regimes]
        claims, conduct = terms[:, 0], terms[:, 1:].sum(axis=1)
        options = np.column_stack([words[choices.seat], text, conduct, choices.features])
        text_spreads = [TEXT_SPREAD / (each.spread(words[:, k]) or 1.0) for k, each in enumerate(self._texts)]
        counted = choices.weights * (self._fold[choices.game] != without)
        fitted = fit_choices(
            Choices(options, choices.sizes, counted, text + claims + conduct),
            np.concatenate([text_spreads, _TRUST_SPREADS, self._spreads]),
            positive=(0, 1),
        )
        new, (text_trust, trust), changes = fitted[:2], 1 + fitted[2:4], fitted[4:]
        seat = prior.seat.copy()
        seat[:, :TEXT_WIDTH] *= text_trust
        seat[:, :2] = 1.0
        seat[:, CLAIMS + 1 :] *= trust
        seat[:, TEXT_WIDTH:] += changes[:_CONDUCT]
        seen = [example for example, fold in zip(self._examples, self._fold, strict=True) if fold != without]
        sizes = fit_sizes(teams) if (teams := _unannounced_teams(seen)) else prior.sizes
        pair = prior.pair * trust + changes[_CONDUCT:]
        return prior._replace(seat=seat, pair=pair, sizes=sizes), new, self._kept * text_trust


def _unannounced_teams(examples: Sequence[GameExample]) -> list[tuple[int, int]]:
    """The numbers of players and of wolves, in the games that did not announce the second and told every team."""
    ends = [example.moments[-1] for example in examples]
    return [
        (end.headcount.players, int((end.teams == WOLF).sum()))
        for end in ends
        if end.headcount.wolves == UNSTATED and end.headcount.fixed_roster
        if (end.teams != UNKNOWN).sum() >= end.headcount.players
    ]
