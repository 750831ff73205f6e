"""Refits the deception model on a community's finished games."""

from collections.abc import Sequence

import numpy as np
from scipy.special import stdtrit

from ...schemas.events import GameEnd, GameStart
from ..base.challenger import Example, Refit
from ..base.history import History, Rerunner
from .assessment import Assessment, assess, read_examples
from .community_fit import CommunityFit
from .component import Deception
from .examples import decode_example, encode_example
from .gather import gather
from .moments import judged_at
from .weights import pack_taught

# Strict, because the test is repeated at every refit.
_BY_CHANCE = 3e-4


class Refitter:
    def __init__(self, serving: Rerunner, prior: Rerunner) -> None:
        self._serving, self._prior = serving, prior

    def example(self, history: History) -> Example | str | None:
        *earlier, end = (event for _, event in history)
        if not isinstance(end, GameEnd) or any(isinstance(event, GameEnd) for event in earlier):
            return None
        if next((event.kind for event in earlier if isinstance(event, GameStart)), "werewolf") not in Deception.kinds:
            return None
        example = gather(history, end.teams or {}, judged_at(history), self._serving)
        if isinstance(example, str):
            return example
        weights = self._serving.component(Deception).weights
        served = assess(weights, example, read_examples(weights, [example]))
        return Example(encode_example(example), served.loss, served.auc)

    def refit(self, examples: Sequence[bytes]) -> Refit:
        fit = CommunityFit(self._prior.component(Deception).weights, [*map(decode_example, examples)])
        games = fit.out_of_fold()
        return Refit(pack_taught(fit.weights()), [game.loss for game in games], _beats_guess(games, fit.of_prior()))


def _beats_guess(refitted: Sequence[Assessment], prior: Sequence[Assessment]) -> bool:
    """The teams must mean something, as either model can show by ranking the players, and the refit must use that."""
    # Two games in different folds each help to judge the other, which can double the variance.
    meaningful = _ranks_above_chance(prior, variance_by=1) or _ranks_above_chance(refitted, variance_by=2)
    return meaningful and sum(game.guess_loss - game.loss for game in refitted) > 0


def _ranks_above_chance(games: Sequence[Assessment], variance_by: float) -> bool:
    """A one-sided t-test."""
    if len(games) < 2:
        return False
    edges = np.array([game.auc - 0.5 for game in games])
    error = np.sqrt(variance_by * edges.var(ddof=1) / len(games))
    return bool(edges.mean() > stdtrit(len(games) - 1, 1 - _BY_CHANCE) * error)
