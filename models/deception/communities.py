"""Sorts games into communities, and finds the jargon by which each is recognised."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from .examples import GameExample
from .text_fit import OWN, Text
from .text_kernel import MAX_STYLES

# Labels with fewer games than the first are pooled, and the pool needs the second to stand alone.
_GAMES_FOR_A_STYLE, _GAMES_FOR_JARGON = 40, 10
# Jargon is this many times commoner in its community than elsewhere, and turns up in this share of its games.
_COMMONER, _WIDESPREAD = 6.0, 0.15
# Two groups are one community unless one uses its own jargon this many times more than the other does.
_TOLD_APART = 2.5
_NOTICEABLE = 0.01


class Jargon(NamedTuple):
    rows: np.ndarray
    share: float
    """Of the community's talk."""


class _Usage:
    """Each row's share of some games' talk. Jargon is chosen on one half of the games and measured on the other."""

    def __init__(self, examples: Sequence[GameExample]) -> None:
        counts = Text(examples, OWN).by_game()
        shares = sparse.csr_array(counts / counts.sum(axis=1).clip(min=1)[:, None])
        chosen_on, measured_on = shares[::2], shares[1::2]
        self.chosen_on, self.measured_on = chosen_on.mean(axis=0), measured_on.mean(axis=0)
        games = np.bincount(chosen_on.indices, minlength=len(self.chosen_on))
        self._widespread = np.flatnonzero(games >= max(3, _WIDESPREAD * len(examples) / 2))

    def jargon(self, others: Sequence["_Usage"]) -> Jargon:
        rows = self._widespread
        rows = rows[self.chosen_on[rows] > _COMMONER * np.mean([other.chosen_on[rows] for other in others], axis=0)]
        return Jargon(rows, float(self.measured_on[rows].sum()))

    def differs_from(self, other: "_Usage") -> bool:
        rows, share = self.jargon([other])
        return share > _TOLD_APART * other.measured_on[rows].sum() + _NOTICEABLE


def sort_into_communities(examples: Sequence[GameExample], labels: Sequence[str]) -> list[list[GameExample]]:
    """Largest first. Labels whose games talk alike, such as one server's monthly files, make one community."""
    by_label: dict[str, list[GameExample]] = defaultdict(list)
    for example, label in zip(examples, labels, strict=True):
        by_label[label].append(example)
    groups = [group for group in by_label.values() if len(group) >= _GAMES_FOR_A_STYLE]
    rest = [example for group in by_label.values() if len(group) < _GAMES_FOR_A_STYLE for example in group]
    if not groups:
        return [rest]
    groups.sort(key=len, reverse=True)
    if len(rest) >= _GAMES_FOR_JARGON:
        groups.append(rest)
    else:
        groups[0] += rest
    communities: list[tuple[_Usage, list[GameExample]]] = []
    for group in groups:
        usage = _Usage(group)
        alike = [games for other, games in communities if not (usage.differs_from(other) or other.differs_from(usage))]
        if alike or len(communities) == MAX_STYLES:
            (alike[0] if alike else communities[-1][1]).extend(group)
        else:
            communities.append((usage, group))
    return [games for _, games in communities]


def find_jargon(communities: Sequence[Sequence[GameExample]]) -> list[Jargon]:
    usages = [_Usage(games) for games in communities]
    return [usage.jargon([other for other in usages if other is not usage]) for usage in usages]
