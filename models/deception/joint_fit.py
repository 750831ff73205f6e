"""Fits several communities together: weights that all share, and each one's own on top of those."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from .belief_kernel import Weights
from .choice_fit import Choices, fit_choices
from .communities import find_jargon
from .examples import GameExample
from .sums_kernel import ABOUT_BY_STYLE, CONDUCT_FEATURES, OWN_BY_STYLE, TEXT_WIDTH
from .team_fit import OWN_SPREADS, SHARED_SPREADS, TEXT_SPREAD, team_choices
from .text_fit import ABOUT, OWN, Text
from .text_kernel import ABOUT_BITS, JARGON, MAX_STYLES, OWN_BITS
from .weights import blank, quantised

# The first three features are a community's own two text features, and what the other communities' tables make of a
# player's words. Only the third can be shared, so a stranger's words count as far as that has helped between those.
_SHARED_SPREADS = np.concatenate([[0.0, 0.0, 0.3], SHARED_SPREADS])
_OWN_SPREADS = np.concatenate([[TEXT_SPREAD, TEXT_SPREAD, 0.15], OWN_SPREADS])
_LEAST_JARGON = 1e-3


def fit_together(communities: Sequence[Sequence[GameExample]]) -> Weights:
    """However many games a community has, it is one voice on the shared weights, since its own absorb the rest."""
    texts = [(Text(games, OWN), Text(games, ABOUT)) for games in communities]
    fits = [[_standardised(text) for text in both] for both in texts]
    own_tables = np.stack([own for (own, _), _ in fits], axis=1)
    games = np.array([len(games) for games in communities])
    spreads = [own.spread(own.read(table)) or 1.0 for (own, _), table in zip(texts, own_tables.T, strict=True)]
    voices = games / games.sum() / spreads
    others = voices * (1 - np.eye(len(communities)))
    choices, blocks = [team_choices(games) for games in communities], []
    for (own, _), ((_, words), (_, about)), mix, each in zip(texts, fits, others, choices, strict=True):
        text = np.column_stack([words, about, own.read(own_tables @ mix)])
        blocks.append(np.hstack([text[each.seat], each.features]))
    width = len(_OWN_SPREADS)
    fitted = fit_choices(
        Choices(
            sparse.hstack([sparse.csr_array(np.concatenate(blocks)), sparse.block_diag(blocks)], format="csr"),
            np.concatenate([each.sizes for each in choices]),
            np.concatenate([each.weights for each in choices]),
            np.concatenate([each.features[:, 0] for each in choices]),
        ),
        np.concatenate([_SHARED_SPREADS, *[_OWN_SPREADS] * len(communities)]),
        positive=[width * block + feature for block in range(len(communities) + 1) for feature in (0, 1)],
    )
    shared, *own_parts = fitted.reshape(-1, width)
    own_table, own_units = _by_style([own for (own, _), _ in fits], OWN_BITS)
    about_table, about_units = _by_style([about for _, (about, _) in fits], ABOUT_BITS)
    weights, styles = blank(), np.arange(len(communities))
    _add(weights, slice(None), shared, voices * own_units)
    for style, part in enumerate(own_parts):
        full = 2 + 2 * style
        _add(weights, slice(full, full + 1), part, others[style] * own_units)
        weights.seat[full, OWN_BY_STYLE + style] = part[0] * own_units[style]
        weights.seat[full, ABOUT_BY_STYLE + style] = part[1] * about_units[style]
    for rows in (weights.seat, weights.pair):
        rows[1 + 2 * styles] = (rows[0] + rows[2 + 2 * styles]) / 2
    marks = []
    for style, (rows, share) in enumerate(find_jargon(communities)):
        own_table[rows, JARGON] |= 1 << style
        marks.append((max(share, _LEAST_JARGON), np.mean([example.moments[-1].pace for example in communities[style]])))
    return weights._replace(own_by_style=own_table, about_by_style=about_table, styles=np.array(marks))


def _standardised(text: Text) -> tuple[np.ndarray, np.ndarray]:
    table, held_out = text.fit_held_out()
    spread = text.spread(held_out) or 1.0
    return table / spread, held_out / spread


def _by_style(tables: Sequence[np.ndarray], bits: int) -> tuple[np.ndarray, np.ndarray]:
    """The tables side by side in integers, and what each one's feature must be multiplied by."""
    joined, units = np.zeros((1 << bits, MAX_STYLES + 1), np.int8), np.zeros(len(tables))
    for style, table in enumerate(tables):
        joined[:, style], units[style] = quantised(table, np.int8)
    return joined, units


def _add(weights: Weights, regimes: slice, fitted: np.ndarray, mix: np.ndarray) -> None:
    conduct, pair = np.split(fitted[3:], [len(CONDUCT_FEATURES)])
    weights.seat[regimes, OWN_BY_STYLE : OWN_BY_STYLE + len(mix)] += fitted[2] * mix
    weights.seat[regimes, TEXT_WIDTH:] += conduct
    weights.pair[regimes] += pair
