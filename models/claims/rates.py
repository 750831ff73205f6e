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
from .testimony import INVESTIGATOR, VILLAGER, Testimonies, Testimony

PART = "claims.npz"
SETTINGS = ("plain", "open", "misleading", "swapping")
"""The kinds of game that have rates of their own. `setting_of` tells them apart."""
TEAMS: tuple[Team, ...] = ("village", "wolf", "other")
SPEAKERS = ("honest villager", "lying villager", "wolf", "other")
HONEST, LYING = range(2)
TEAM_OF_SPEAKER = (0, 0, 1, 2)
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


class Rates(NamedTuple):
    """One setting's, as plain lists, which are quicker than arrays this small."""

    shares: list[float]
    """Of each team."""
    villagers: float
    """In an average game."""
    claims: list[list[float]]
    """By ROLE_KINDS and SPEAKERS: the chance that a player of the speaker's team ends up with such a claim."""
    says_wolf: list[list[float]]
    """By SPEAKERS and the team of the player checked."""
    recants: list[float]
    """By team, how much likelier than the average claimant."""
    twins: float
    """The chance that a role which is usually single was dealt twice."""

    @classmethod
    def of(cls, row: np.ndarray) -> Self:
        games, players, claims, results, recanted, twins = Counts.of(row + _SMOOTHING)
        recants = recanted[:, 1] / recanted.sum(axis=1)
        return cls(
            shares=(players / players.sum()).tolist(),
            villagers=float(players[0] / games[0]),
            claims=(claims / players[list(TEAM_OF_SPEAKER)]).tolist(),
            says_wolf=(results[..., 1] / results.sum(axis=-1)).tolist(),
            recants=(recants / recants.mean()).tolist(),
            twins=float(twins[1] / twins.sum()),
        )


def stored_counts(model: Model) -> np.ndarray:
    """A row of CELLS for each of SETTINGS."""
    counts = aligned(model.arrays(PART), PART, _FEATURES).get("counts", np.zeros(0))
    if counts.shape != (len(SETTINGS), len(CELLS)) or not np.all(np.isfinite(counts) & (counts >= 0)):
        raise ModelError(f"the model's part {PART} is damaged: `counts` is missing or is no table of counts")
    return counts


def as_parts(counts: np.ndarray) -> Parts:
    return {PART: pack_arrays(counts=counts, **feature_names(_FEATURES))}


def setting_of(testimonies: Testimonies) -> int:
    """By the setup. Without one, a game is plain until a role that is not classic is claimed or shown."""
    traits = testimonies.roles.traits
    if "swaps" in traits:
        return SETTINGS.index("swapping")
    if traits & {"misleads", "disguised"}:
        return SETTINGS.index("misleading")
    return SETTINGS.index("open" if testimonies.unusual_roles() else "plain")


def role_kind(said: Testimony, testimonies: Testimonies) -> int | None:
    """The claim's place in ROLE_KINDS. To report results is to claim to investigate."""
    kind = said.kind(testimonies.roles)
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
        if (said := testimonies.seats.get(seat)) is None or (kind := role_kind(said, testimonies)) is None:
            continue
        claimed = testimonies.claimed(said)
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
