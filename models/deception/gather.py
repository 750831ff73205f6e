"""Makes an example of a finished game, in one pass through the analyzer."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from statistics import fmean

import numpy as np

from ...schemas.events import Elimination, Phase, Reveal, Team, Vote
from ..base.corpus import who_is_wolf
from ..base.history import History, Rerunner, Step
from .examples import NEUTRAL, UNKNOWN, VILLAGE, WOLF, Ballot, GameExample, Moment, Talk
from .forecast_kernel import FORECAST_WIDTH, forecast_features
from .moments import features_of_line, features_of_table, scored_steps, spoken_tokens
from .size_kernel import headcount
from .sums_kernel import TEXT_WIDTH, about_scale, own_scale
from .text_kernel import ROW_MASK

NO_TEAMS = "it ended without teams"
NOT_CREDIBLE = "it ended with teams that contradict those shown during play"
NO_CHOICE = "it had no talk while both a wolf and a villager were hidden"

_TEAM_CODES = {"wolf": WOLF, "village": VILLAGE, "other": NEUTRAL}
# So that a few long games do not outweigh many short ones.
_MOMENTS_PER_GAME, _BALLOTS_PER_GAME = 12, 50
_NO_WORDS = np.zeros(1, np.int64)

_Pending = tuple[dict[int, list[np.ndarray]], ...]


def gather(
    history: History,
    teams: Mapping[str, Team],
    judged: Collection[int],
    engine: Rerunner,
    personal: np.ndarray = _NO_WORDS,
) -> GameExample | str:
    """The example, or why the game cannot teach.

    `personal` is the sorted hashes of words that name someone in some game. No feature with one is kept.
    """
    if not teams:
        return NO_TEAMS
    example, judged, day = GameExample(), set(_thinned(sorted(judged), _MOMENTS_PER_GAME)), 0
    pending: _Pending = (defaultdict(list), defaultdict(list))
    ballots: list[tuple[int, np.ndarray, np.ndarray]] = []
    shown: dict[str, Team] = {}
    for step in scored_steps(history, engine):
        event, arrays = step.event, step.table.arrays
        if spoken := spoken_tokens(step):
            speaker, _, tokens = spoken
            _scramble(tokens, personal, step.n * 7919 + len(history))
            line = features_of_line(arrays, tokens)
            pending[0][speaker].append(line.own)
            for seat in set(line.about_seats.tolist()):
                pending[1][seat].append(line.about[line.about_seats == seat])
        elif isinstance(event, Vote):
            features = np.empty((len(arrays.seats), FORECAST_WIDTH))
            forecast_features(arrays.seats, arrays.room[0], features.reshape(-1))
            ballots.append((int(arrays.room["pace"][0]), features, arrays.seats["alive"].copy()))
        elif isinstance(event, Elimination) and event.cause == "vote":
            out = step.table.roster.seat_of.get(event.player, -1)
            example.ballots += [
                Ballot(pace, features[alive], int(alive[:out].sum()))
                for pace, features, alive in ballots
                if 0 <= out < len(alive) and alive[out]
            ]
            ballots = []
        elif isinstance(event, Phase):
            ballots = []
            _flush(pending, example, day)
            day += event.phase == "day"
        if isinstance(event, Elimination | Reveal) and (team := event.team or step.analysis.team):
            shown[event.player] = team
        if step.n in judged:
            _flush(pending, example, day)
            moment = _moment(step, example, day, teams)
            if 0 < (moment.teams[moment.hidden] == WOLF).sum() < moment.hidden.sum():
                example.moments.append(moment)
    if not _credible(shown, teams):
        return NOT_CREDIBLE
    if not example.moments:
        return NO_CHOICE
    own, about = (talk[:heard] for talk, heard in zip(example.talk, example.moments[-1].talk, strict=True))
    return GameExample((own, about), example.moments, _thinned(example.ballots, _BALLOTS_PER_GAME))


def _thinned(items: list, most: int) -> list:
    return items[:: 1 + (len(items) - 1) // most] if items else items


def _credible(shown: Mapping[str, Team], teams: Mapping[str, Team]) -> bool:
    """Games do lie, but final teams that contradict most of what the game showed are more likely a fault."""
    agreements = [(shown[player] == "wolf") == wolf for player, wolf in who_is_wolf(shown, teams).items()]
    return not agreements or fmean(agreements) >= 0.75


def _scramble(tokens: np.ndarray, personal: np.ndarray, salt: int) -> None:
    """Gives each personal word a hash of its own, so that it never recurs often enough to get a weight."""
    words = tokens["word"]
    found = personal[np.searchsorted(personal, words) % len(personal)] == words
    if found.any():
        words[found] = (words[found] + salt * 2654435761) & 0xFFFFFFFF


def _flush(pending: _Pending, example: GameExample, day: int) -> None:
    for by_seat, talk in zip(pending, example.talk, strict=True):
        for seat, entries in sorted(by_seat.items()):
            rows, counts = np.unique((np.concatenate(entries) & ROW_MASK).astype(np.int32), return_counts=True)
            talk.append(Talk(day, seat, rows, counts.clip(max=65535).astype(np.uint16)))
        by_seat.clear()


def _moment(step: Step, example: GameExample, day: int, teams: Mapping[str, Team]) -> Moment:
    seats, (features, pairs) = step.table.arrays.seats, features_of_table(step.table.arrays)
    told = who_is_wolf(players := step.table.roster.players, teams)
    codes = [_TEAM_CODES[teams.get(player, "village")] if player in told else UNKNOWN for player in players]
    linked = pairs.any(axis=2)
    return Moment(
        day=day,
        pace=int(step.table.arrays.room["pace"][0]),
        headcount=headcount(step.table.arrays),
        talk=(len(example.talk[0]), len(example.talk[1])),
        scales=(np.array([*map(own_scale, seats["own_mass"])]), np.array([*map(about_scale, seats["about_mass"])])),
        teams=np.array(codes, np.uint8),
        alive=seats["alive"].copy(),
        known=seats["known"].copy(),
        conduct=features[:, TEXT_WIDTH:].astype(np.float32),
        linked=np.argwhere(linked).astype(np.int16),
        pairs=pairs[linked].astype(np.float32),
    )
