"""Rated players as rows of features, for training and for online learning."""

from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from ...schemas.events import GameEnd, Message
from ...schemas.predictions import Personality
from ..base.history import History, Rerunner
from ..base.table import GameTable
from ..base.text.lines import tokens_of
from ..base.text.ngram_kernel import MAX_NGRAMS, word_ngrams
from .kernel import SIGN_COUNT, WORD_BITS, partner_share, read_signs, word_share
from .ratings import Target, targets


class Portrait(NamedTuple):
    """One player at the end of a game. A rating's log-odds is linear in `signs`, `said` and, for `good`, `heard`."""

    signs: np.ndarray
    said: dict[int, float]
    """How much the player used each hashed word or pair."""
    heard: dict[int, float]
    """How much their partners did."""
    predicted: Personality
    targets: dict[str, Target]


def portraits(history: History, model: Rerunner) -> list[Portrait]:
    """The players whose ratings, in the game's first `game_end`, mean something."""
    bags: dict[int, Counter[int]] = defaultdict(Counter)
    rows = np.empty(MAX_NGRAMS, np.int32)
    for _, event, table, analysis in model.rerun(history):
        seat_of = table.roster.seat_of
        if isinstance(event, Message) and event.player in seat_of:
            line = tokens_of(event.text, table.arrays.keys)[1]
            if len(line) and table.arrays.seats["alive"][seat := seat_of[event.player]]:
                bags[seat].update(rows[: word_ngrams(line, WORD_BITS, rows, 0)].tolist())
        elif isinstance(event, GameEnd):
            rated = {player: targets(tags) for player, tags in (event.ratings or {}).items()}
            return [
                Portrait(*_features(table, seat_of[player], bags), predicted, rated[player])
                for player, predicted in (analysis.personality or {}).items()
                if rated.get(player)
            ]
    return []


def _features(
    table: GameTable, seat: int, bags: dict[int, Counter[int]]
) -> tuple[np.ndarray, dict[int, float], dict[int, float]]:
    seats, room = table.arrays.seats, table.arrays.room
    signs = np.empty(SIGN_COUNT)
    read_signs(seats, room, seat, signs)
    own_share = word_share(seats, seat)
    heard: dict[int, float] = defaultdict(float)
    for other, bag in bags.items():
        if share := partner_share(seats, room, seat, other):
            for row, count in bag.items():
                heard[row] += count * share
    return signs, {row: count * own_share for row, count in bags.get(seat, {}).items()}, heard
