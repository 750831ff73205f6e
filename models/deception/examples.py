"""Everything that training needs from a game, gathered in one pass through the analyzer."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ...schemas.events import Elimination, Phase, Vote
from ..base.corpus import LabelledGame
from ..base.history import Rerunner, Step
from .forecast_kernel import FORECAST_WIDTH, forecast_features
from .moments import features_of_line, features_of_table, moments_of, scored_steps, spoken_tokens, wolves_of
from .sums_kernel import about_scale, own_scale
from .text_kernel import ROW_MASK


class Talk(NamedTuple):
    """How often each row of a text table came up for one seat, between two moments or days."""

    day: int
    seat: int
    rows: np.ndarray
    counts: np.ndarray


class Moment(NamedTuple):
    """The table when suspicion is judged. `talk` is how many own and about `Talk`s had been recorded by then."""

    day: int
    regime: int
    talk: tuple[int, int]
    scales: tuple[np.ndarray, np.ndarray]
    wolves: np.ndarray
    alive: np.ndarray
    settled: np.ndarray
    seats: np.ndarray
    pairs: np.ndarray


class Ballot(NamedTuple):
    """The living players' forecast features just after a vote, and which of them went on to be voted out."""

    regime: int
    features: np.ndarray
    voted_out: int


@dataclass
class Dossier:
    """`talk` holds the own and the about text."""

    talk: tuple[list[Talk], list[Talk]] = field(default_factory=lambda: ([], []))
    moments: list[Moment] = field(default_factory=list)
    ballots: list[Ballot] = field(default_factory=list)


def gather(game: LabelledGame, engine: Rerunner, personal: np.ndarray) -> Dossier:
    """`personal` is the sorted hashes of words that name someone in some game. No feature with one is kept."""
    dossier, judged, teams, day = Dossier(), moments_of(game), game.teams, 0
    pending: tuple[dict[int, list[np.ndarray]], ...] = (defaultdict(list), defaultdict(list))
    ballots: list[tuple[int, np.ndarray, np.ndarray]] = []
    for step in scored_steps(game.history, engine):
        event, arrays = step.event, step.table.arrays
        if spoken := spoken_tokens(step):
            speaker, _, tokens = spoken
            _scramble(tokens, personal, step.n * 7919 + len(game.history))
            line = features_of_line(arrays.seats, speaker, tokens)
            pending[0][speaker].append(line.own)
            for seat in set(line.about_seats.tolist()):
                pending[1][seat].append(line.about[line.about_seats == seat])
        elif isinstance(event, Vote):
            features = np.empty((len(arrays.seats), FORECAST_WIDTH))
            forecast_features(arrays.seats, arrays.room[0], features.reshape(-1))
            ballots.append((int(arrays.room["regime"][0]), features, arrays.seats["alive"].copy()))
        elif isinstance(event, Elimination) and event.cause == "vote":
            out = step.table.roster.seat_of.get(event.player, -1)
            dossier.ballots += [
                Ballot(regime, features[alive], int(alive[:out].sum()))
                for regime, features, alive in ballots
                if 0 <= out < len(alive) and alive[out]
            ]
            ballots = []
        elif isinstance(event, Phase):
            ballots = []
            _flush(pending, dossier, day)
            day += event.phase == "day"
        if step.n in judged and (wolves := wolves_of(step, teams)) is not None:
            _flush(pending, dossier, day)
            dossier.moments.append(_moment(step, dossier, day, wolves))
    return dossier


def _scramble(tokens: np.ndarray, personal: np.ndarray, salt: int) -> None:
    """Gives each personal word a hash of its own, so that it never recurs often enough to get a weight."""
    words = tokens["word"]
    found = personal[np.searchsorted(personal, words) % len(personal)] == words
    if found.any():
        words[found] = (words[found] + salt * 2654435761) & 0xFFFFFFFF


def _flush(pending: tuple[dict[int, list[np.ndarray]], ...], dossier: Dossier, day: int) -> None:
    for by_seat, talk in zip(pending, dossier.talk, strict=True):
        for seat, entries in sorted(by_seat.items()):
            rows, counts = np.unique((np.concatenate(entries) & ROW_MASK).astype(np.int32), return_counts=True)
            talk.append(Talk(day, seat, rows, counts.astype(np.float32)))
        by_seat.clear()


def _moment(step: Step, dossier: Dossier, day: int, wolves: np.ndarray) -> Moment:
    arrays = step.table.arrays
    seats = arrays.seats
    return Moment(
        day,
        int(arrays.room["regime"][0]),
        (len(dossier.talk[0]), len(dossier.talk[1])),
        (np.array([*map(own_scale, seats["own_mass"])]), np.array([*map(about_scale, seats["about_mass"])])),
        wolves,
        seats["alive"].copy(),
        seats["known"] != 0,
        *features_of_table(arrays),
    )
