"""The roles that a game's testimonies speak of, worked out once for each change."""

import re

from ...schemas.roles import Role
from .testimony import Testimonies

_LIMITS = re.compile(r"shot|night|\bday|backup|compulsive", re.IGNORECASE)

Contests = dict[Role, tuple[list[int], list[int]]]


class Survey:
    __slots__ = ("claimed", "contests", "roles", "shown", "testimonies", "unusual")

    def __init__(self, testimonies: Testimonies) -> None:
        self.testimonies, self.roles = testimonies, testimonies.roles
        self.claimed: dict[int, Role] = {}
        self.shown: dict[int, list[Role]] = {}
        for seat, said in testimonies.seats.items():
            if said.role and (role := self.roles.named(said.role)):
                self.claimed[seat] = role
            if said.shown_role and (held := self.roles.within(said.shown_role)):
                self.shown[seat] = held
        met = () if testimonies.setup else set(self.claimed.values()).union(*self.shown.values())
        self.unusual = {role for role in met if "classic" not in role.traits}
        """Those claimed or shown that are not classic, in a game with no setup. Such a game may hold anything."""
        self.contests = self._contests()
        """For each claimed role with limited places: who may yet have told the truth, and who was shown to have it."""

    def disguised(self, seat: int) -> bool:
        """Whether they were shown to have a role that fools an honest check, as a miller's or a godfather's does."""
        return any("disguised" in role.traits for role in self.shown.get(seat, ()))

    def _contests(self) -> Contests:
        contests: Contests = {}
        said = self.testimonies.seats
        for seat, role in self.claimed.items():
            limited = role.places is not None and (role.listed or not said[seat].limited)
            if limited and said[seat].shown_team in (None, role.team) and seat not in self.shown:
                contests.setdefault(role, ([], []))[0].append(seat)
        for seat, held in self.shown.items() if contests else ():
            for role in held:
                holds = role in contests and said[seat].shown_team == role.team
                if holds and (role.listed or not _LIMITS.search(said[seat].shown_role or "")):
                    contests[role][1].append(seat)
        return contests
