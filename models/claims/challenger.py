"""Adapts the rates to a community, whose games may have framers, jesters, or villagers who bluff."""

from collections.abc import Sequence

import msgspec
import numpy as np

from ...schemas.events import GameEnd
from ..base.challenger import Example, Refit
from ..base.history import History, Rerunner
from .odds_kernel import TEAM_OF_SPEAKER, Rates
from .rates import CELLS, SETTINGS, TEAMS, Counts, as_parts, rates_of, stored_counts
from .rates_fit import added, counted, inherited

_FOLDS = 5
_STANDARD_ERRORS = 3.5
"""By which a refit must beat a guess that ignores claims. It is high because the learner asks again and again."""
_TO_TEAMS = np.eye(len(TEAMS))[list(TEAM_OF_SPEAKER)]


class _Stored(msgspec.Struct):
    setting: str
    counts: dict[str, float]
    """By name, so that an example outlasts a change of CELLS."""
    format: int = 1


class Refitter:
    def __init__(self, serving: Rerunner, prior: Rerunner) -> None:
        self._serving = serving
        self._prior = inherited(stored_counts(prior.model))

    def example(self, history: History) -> Example | str | None:
        if any(isinstance(event, GameEnd) for _, event in history[:-1]):
            return None
        if (game := counted(history, self._serving)) is None:
            return None
        setting, row = game
        if not Counts.of(row).claims.any():
            return "it had no role claims"
        loss, _, accuracy = _marks(rates_of(stored_counts(self._serving.model)[setting]), row)
        counts = {name: count for name, count in zip(CELLS, row.tolist(), strict=True) if count}
        return Example(msgspec.msgpack.encode(_Stored(SETTINGS[setting], counts)), loss, accuracy)

    def refit(self, examples: Sequence[bytes]) -> Refit:
        stored = [msgspec.msgpack.decode(example, type=_Stored) for example in examples]
        games = [
            (SETTINGS.index(each.setting), np.array([each.counts.get(cell, 0) for cell in CELLS])) for each in stored
        ]
        folds = [
            list(
                map(rates_of, added(self._prior, (game for place, game in enumerate(games) if place % _FOLDS != fold)))
            )
            for fold in range(_FOLDS)
        ]
        marks = np.array([_marks(folds[place % _FOLDS][setting], row) for place, (setting, row) in enumerate(games)])
        gains = marks[:, 1] - marks[:, 0]
        beats_guess = bool(gains.mean() * np.sqrt(len(gains)) > _STANDARD_ERRORS * gains.std())
        return Refit(as_parts(added(self._prior, games)), marks[:, 0].tolist(), beats_guess)


def _marks(rates: Rates, row: np.ndarray) -> tuple[float, float, float]:
    """The rates guess each claimant's team from their claim, and each target's from the result and who reported it.

    Returns the mean log loss of those guesses, that of guessing by the teams' sizes, and the share that did better.
    """
    counts = Counts.of(row)
    shares = (counts.players + 0.01) / (counts.players + 0.01).sum()
    # Both of these have a row for each thing that can be said, and a column for each team.
    likelihoods = np.vstack([rates.claims @ _TO_TEAMS, 1 - rates.says_wolf, rates.says_wolf])
    seen = np.vstack([counts.claims @ _TO_TEAMS, counts.results[..., 0], counts.results[..., 1]])
    guesses = likelihoods * shares / (likelihoods @ shares)[:, None]
    weights = seen / seen.sum()
    loss, blind, better = (
        float(np.sum(weights * each)) for each in (-np.log(guesses), -np.log(shares), guesses > shares)
    )
    return loss, blind, better
