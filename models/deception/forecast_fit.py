"""Fits the forecast of who will be voted out."""

from collections.abc import Sequence

import numpy as np

from .choice_fit import Choices, fit_choices
from .examples import Ballot
from .forecast_kernel import FORECAST_WIDTH
from .sums_kernel import SLOWEST_PACE

_FORUM = np.linspace(0, 1, SLOWEST_PACE + 1)
_BLENDS = np.stack([_FORUM, 1 - _FORUM], axis=1)
"""For each pace, how far it is a forum and how far live chat."""
# In live chat the tally decides, so its first seven features are freer than the rest.
_SPREADS = np.array([1.0] * FORECAST_WIDTH + [1.5] * 7 + [0.3] * (FORECAST_WIDTH - 7))


def fit_forecast(ballots: Sequence[Ballot]) -> np.ndarray:
    """A row of weights for each pace."""
    if not ballots:
        return np.zeros((len(_BLENDS), FORECAST_WIDTH))
    sizes = np.array([len(ballot.features) for ballot in ballots])
    features = np.concatenate([np.roll(ballot.features, -ballot.voted_out, axis=0) for ballot in ballots])
    blends = _BLENDS[np.repeat([ballot.pace for ballot in ballots], sizes)]
    options = (blends[:, :, None] * features[:, None]).reshape(len(features), -1)
    fitted = fit_choices(Choices(options, sizes, np.ones(len(sizes)), np.zeros(len(options))), _SPREADS)
    return _BLENDS @ fitted.reshape(2, -1)
