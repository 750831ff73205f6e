"""Each player's chance of being a wolf, given evidence about players, about pairs, and about the team's size.

A team's probability is proportional to `counts[its size]`, times the odds of its members, times `1 + bond` for each
pair of them. The size constraint is summed exactly by dynamic programming. Bonds enter through each player's expected
partners, which is exact for a wolf who has been shown, and an approximation for the rest.
"""

import numpy as np

from ..base.compiled import kernel

_SHOWN = 3.0
"""Log-odds above which a player counts as a wolf for their partners' sake."""


@kernel
def condition_on_size(odds: np.ndarray, counts: np.ndarray, chance: np.ndarray, work: np.ndarray) -> None:
    """Sets `chance` to each player's exact marginal when there are no bonds."""
    players, width = len(odds), len(counts) + 1
    # after[i * width + m]: the weight of all ways to finish from player i, with m wolves so far.
    after, before = work[width:], work[:width]
    for m in range(width - 1):
        after[players * width + m] = counts[m]
    after[players * width + width - 1] = 0.0
    for i in range(players - 1, -1, -1):
        wolf = chance[i] = odds[i] / (1.0 + odds[i])
        row = i * width
        for m in range(width - 1):
            after[row + m] = after[row + width + m] * (1.0 - wolf) + after[row + width + m + 1] * wolf
        after[row + width - 1] = 0.0
    if after[0] < 1e-290:
        return  # No team of an allowed size is credible, so each player is judged alone.
    scale = 1.0 / after[0]
    for m in range(width):
        before[m] = 0.0
    before[0] = 1.0
    for i in range(players):
        wolf, total = chance[i], 0.0
        row = (i + 1) * width + 1
        for m in range(width - 2, 0, -1):
            total += before[m] * after[row + m]
            before[m] = before[m] * (1.0 - wolf) + before[m - 1] * wolf
        total += before[0] * after[row]
        before[0] *= 1.0 - wolf
        chance[i] = min(1.0, wolf * total * scale)


@kernel
def infer(
    evidence: np.ndarray, known: np.ndarray, bonds: np.ndarray, counts: np.ndarray, chance: np.ndarray, work: np.ndarray
) -> None:
    """Sets `chance`. A player's log-odds are `known` plus how far their `evidence` is above the table's average.

    `bonds` is symmetric, with zeros on its diagonal.
    """
    players = len(evidence)
    odds, pull, hidden, rest = work[:players], work[players:], work[2 * players :], work[3 * players :]
    average = 0.0
    for i in range(players):
        average += evidence[i]
    average /= players
    for i in range(players):
        odds[i] = np.exp(min(30.0, max(-30.0, known[i] + evidence[i] - average)))
        pull[i] = 1.0
    for j in range(players):
        if known[j] > _SHOWN:
            for i in range(players):
                pull[i] *= 1.0 + bonds[j, i]
    _lean(odds, pull)
    condition_on_size(odds, counts, chance, rest)
    expected = doubt = 0.0
    for i in range(players):
        hidden[i] = 0.0 if known[i] > _SHOWN else chance[i]
        expected += hidden[i]
        doubt += hidden[i] * (1.0 - hidden[i])
    for i in range(players):
        # If i is a wolf there is that much less room for the others, and the doubtful ones give way.
        free, others_doubt = 1.0 - chance[i], doubt - hidden[i] * (1.0 - hidden[i])
        crowding = free / max(others_doubt, free, 1e-9)
        partners, bond = max(1.0, expected - hidden[i] - crowding * others_doubt), 0.0
        for j in range(players):
            bond += hidden[j] * (1.0 - (1.0 - hidden[j]) * crowding) * bonds[i, j]
        # As if each partner were drawn alone, which is exact for a single one.
        pull[i] = max(0.0, 1.0 + bond / partners) ** partners if bond else 1.0
    _lean(odds, pull)
    condition_on_size(odds, counts, chance, rest)


@kernel
def _lean(odds: np.ndarray, pull: np.ndarray) -> None:
    """Bonds say who is in the team, and not how large it is, so only a pull above the average raises the odds."""
    total = 0.0
    for i in range(len(odds)):
        pull[i] = min(1e12, max(1e-12, pull[i]))
        total += pull[i]
    for i in range(len(odds)):
        odds[i] *= pull[i] * (len(odds) / total)
