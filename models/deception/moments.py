"""Walks a labelled game through the analyzer, stopping wherever suspicion is judged."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...schemas.events import Elimination, GameEnd, Message, Phase
from ..base.corpus import LabelledGame
from ..base.history import History, Rerunner, Step
from ..base.layout import Arrays
from ..base.scratch import scratch
from ..base.text.lines import own_tokens_of
from .sums_kernel import PAIR_WIDTH, SEAT_WIDTH
from .training_kernel import line_features, table_features


class LineFeatures(NamedTuple):
    """Entries as `own_features` and `about_features` give them. `about_seats` says whom each of `about` concerns."""

    own: np.ndarray
    about: np.ndarray
    about_seats: np.ndarray


def judged_at(history: History) -> set[int]:
    """The `n` of the last event before each vote-out, or before the end of a spell of talk that had none."""
    moments: set[int] = set()
    talked, previous = False, 0
    for n, event in history:
        closes = isinstance(event, Phase | GameEnd) or (isinstance(event, Elimination) and event.cause == "vote")
        if closes and talked:
            moments.add(previous)
        if isinstance(event, GameEnd):
            break
        talked, previous = (talked or isinstance(event, Message)) and not closes, n
    return moments


def moments_of(game: LabelledGame) -> set[int]:
    return {point.n for point in game.checkpoints} or judged_at(game.history)


def scored_steps(history: History, engine: Rerunner) -> Iterator[Step]:
    """The steps at which suspicion can move."""
    for step in engine.rerun(history):
        if step.table.ended:
            return
        if step.table.kind == "werewolf":
            yield step


def spoken_tokens(step: Step) -> tuple[int, bytes, np.ndarray] | None:
    """The seat, prepared text and tokens of a line that counts."""
    arrays = step.table.arrays
    if isinstance(step.event, Message):
        seat = step.table.roster.seat_of.get(step.event.player)
        if seat is not None and arrays.seats["alive"][seat] and arrays.room["line_counted"][0]:
            return seat, *own_tokens_of(step.event.text, arrays.keys)
    return None


def features_of_line(game: Arrays, tokens: np.ndarray) -> LineFeatures:
    """For the line that the game has just read."""
    out = scratch.work.view(np.int64)
    own, about = line_features(game, tokens, out)
    pairs = out[own : own + 2 * about].reshape(about, 2)
    return LineFeatures(out[:own].copy(), pairs[:, 0].copy(), pairs[:, 1].copy())


def features_of_table(game: Arrays) -> tuple[np.ndarray, np.ndarray]:
    """Every seat's features and every pair's."""
    players = len(game.seats)
    seats, pairs = np.zeros((players, SEAT_WIDTH)), np.zeros((players, players, PAIR_WIDTH))
    table_features(game, seats, pairs)
    return seats, pairs
