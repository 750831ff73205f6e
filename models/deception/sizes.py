"""What is believed about the size of the hidden team."""

from functools import lru_cache
from math import comb, exp, log

import numpy as np

# Without a roster, the table is taken to have at least this many players for each wolf, heard from or not.
_PLAYERS_PER_WOLF = 4


@lru_cache(maxsize=4096)
def team_sizes(players: int, wolves: int | None, fixed_roster: bool) -> tuple[float, np.ndarray]:
    """The log-odds that a player is a wolf, and the weight of each team size on top of those independent odds."""
    if wolves is not None:
        table = players if fixed_roster else max(players, _PLAYERS_PER_WOLF * wolves)
        rate = min(0.99, max(0.01, wolves / max(1, table)))
        weights = [_binomial(wolves - size, table - players, rate) for size in range(wolves + 1)]
    elif fixed_roster:
        # Small games have a larger share of wolves. These two lines follow the corpora's tables of 3 to 13.
        mean, spread = max(0.7 + 0.16 * players, 0.22 * players), 0.45 + 0.04 * players
        rate = min(0.5, mean / max(1, players))
        belief = [exp(-0.5 * ((size - mean) / spread) ** 2) * (1 if size else 0.2) for size in range(players + 1)]
        weights = [(likely + 1e-9) / _binomial(size, players, rate) for size, likely in enumerate(belief)]
    else:
        rate, weights = 1 / _PLAYERS_PER_WOLF, [1.0] * (players + 1)
    return log(rate / (1 - rate)), np.array(weights)


def _binomial(hits: int, tries: int, rate: float) -> float:
    return comb(tries, hits) * rate**hits * (1 - rate) ** (tries - hits) if hits <= tries else 0.0
