"""How often each team makes each kind of claim, and reports each result. They are kept as counts, which add up."""

from collections.abc import Mapping
from itertools import product
from typing import NamedTuple, Self

import numpy as np

from ...schemas.events import Team
from ...schemas.roles import Role
from ..base.features import Axis, aligned, feature_names
from ..base.model import Model, ModelError, Parts, pack_arrays
from .kernel import KINDS
from .odds_kernel import HONEST, LYING, TEAM_OF_SPEAKER, Rates
from .survey import Survey
from .testimony import INVESTIGATOR, VILLAGER, Testimonies, Testimony, claim_kind

PART = "claims.npz"
SETTINGS = ("plain", "open", "misleading", "swapping")
"""The kinds of game that have rates of their own. `setting_of` tells them apart."""
TEAMS: tuple[Team, ...] = ("village", "wolf", "other")
SPEAKERS = ("honest villager", "lying villager", "wolf", "other")
ROLE_KINDS = KINDS[VILLAGER:]
_SECTIONS = {
    "games": [("played",)],
    "players": [TEAMS],
    "claims": [ROLE_KINDS, SPEAKERS],
    "results": [SPEAKERS, TEAMS, ("says village", "says wolf")],
    "recanted": [TEAMS, ("no", "yes")],
    "single role": [("dealt once", "dealt twice")],
}
CELLS = [", ".join((section, *cell)) for section, axes in _SECTIONS.items() for cell in product(*axes)]
_FEATURES = {"counts": Axis(CELLS)}
_SMOOTHING = 0.1


class Counts(NamedTuple):
    """Views into one row of CELLS."""

    games: np.ndarray
    players: np.ndarray
    claims: np.ndarray
    results: np.ndarray
    recanted: np.ndarray
    twins: np.ndarray

    @classmethod
    def of(cls, row: np.ndarray) -> Self:
        shapes = [tuple(map(len, axes)) for axes in _SECTIONS.values()]
        parts = np.split(row, np.cumsum([np.prod(shape) for shape in shapes])[:-1])
        return cls(*map(np.reshape, parts, shapes))


def rates_of(row: np.ndarray) -> Rates:
    games, players, claims, results, recanted, twins = Counts.of(row + _SMOOTHING)
    recants = recanted[:, 1] / recanted.sum(axis=1)
    return Rates(
        shares=players / players.sum(),
        averages=np.array([players[0] / games[0], twins[1] / twins.sum()]),
        claims=claims / players[list(TEAM_OF_SPEAKER)],
        says_wolf=results[..., 1] / results.sum(axis=-1),
        recants=(recants / recants.mean())[list(TEAM_OF_SPEAKER)],
    )


def stored_counts(model: Model) -> np.ndarray:
    """A row of CELLS for each of SETTINGS."""
    counts = aligned(model.arrays(PART), PART, _FEATURES).get("counts", np.zeros(0))
    if counts.shape != (len(SETTINGS), len(CELLS)) or not np.all(np.isfinite(counts) & (counts >= 0)):
        raise ModelError(f"the model's part {PART} is damaged: `counts` is missing or is no table of counts")
    return counts


def as_parts(counts: np.ndarray) -> Parts:
    return {PART: pack_arrays(counts=counts, **feature_names(_FEATURES))}


def setting_of(survey: Survey) -> int:
    """By the setup. Without one, a game is plain until a role that is not classic is claimed or shown."""
    traits = survey.roles.traits
    if "swaps" in traits:
        return SETTINGS.index("swapping")
    if traits & {"misleads", "disguised"}:
        return SETTINGS.index("misleading")
    return SETTINGS.index("open" if survey.unusual else "plain")


def role_kind(said: Testimony, kind: int) -> int | None:
    """The place in ROLE_KINDS of a claim of this kind. To report results is to claim to investigate."""
    return kind - VILLAGER if kind >= VILLAGER else INVESTIGATOR - VILLAGER if said.checks else None


def is_true(claimed: Role | None, held: list[Role]) -> bool:
    """Whether roles that are known bear a claim out. None is a claim to investigate."""
    return claimed in held if claimed else any(role.traits & {"investigates", "partners"} for role in held)


def tally(testimonies: Testimonies, teams: Mapping[int, Team], held: Mapping[int, list[Role]]) -> np.ndarray:
    """One finished game's row of CELLS. A villager whose role is unknown is taken at their word."""
    counts = Counts.of(row := np.zeros(len(CELLS)))
    counts.games[0] = 1
    for seat, team in teams.items():
        counts.players[side := TEAMS.index(team)] += 1
        said = testimonies.seats.get(seat) or Testimony()
        claimed = testimonies.claimed(said)
        if (kind := role_kind(said, claim_kind(said, claimed))) is None:
            continue
        lies = bool(held.get(seat)) and not is_true(claimed, held[seat])
        speaker = side + 1 if side else LYING if lies else HONEST
        counts.claims[kind, speaker] += 1
        counts.recanted[side, int(said.recanted)] += 1
        for target, report in said.checks.items():
            if target in teams:
                counts.results[speaker, TEAMS.index(teams[target]), int(report.wolf)] += 1
        if speaker == HONEST and claimed and "single" in claimed.traits and held.get(seat):
            twins = sum(claimed in roles and teams.get(other) == team for other, roles in held.items())
            counts.twins[int(twins > 1)] += 1
    return row
