"""What each player has claimed and reported, and what they have been shown to be."""

import re

from msgspec import Struct

from ...schemas.events import Team
from ...schemas.roles import Role, Roles, roles_in
from .kernel import KINDS

_NONE, _TOWN, VILLAGER, _POWER, INVESTIGATOR, _WOLF, _NEUTRAL = range(len(KINDS))
_LIMITS = re.compile(r"shot|night|\bday|backup|compulsive", re.IGNORECASE)
MOST_CHECKS = 12
"""Per seat. A newer one pushes out the oldest."""


class Report(Struct, array_like=True, gc=False):
    wolf: bool
    n: int


class Testimony(Struct, omit_defaults=True):
    role: str | None = None
    """The standing claim."""
    claimed_at: int = 0
    plainly: bool = False
    """It was made in a short line, where it is seldom misread."""
    limited: bool = False
    """It is to a weakened form, such as a one-shot doctor, of which a game can have several."""
    town_at: int | None = None
    """When they first claimed the village without a role."""
    recanted: bool = False
    """They have taken back or changed a claim or a result."""
    checks: dict[int, Report] = {}
    """By the seat checked."""
    shown_team: Team | None = None
    shown_role: str | None = None
    shown_at: int = 0

    def kind(self, roles: Roles) -> int:
        """The standing claim's place in KINDS."""
        role = roles.named(self.role) if self.role else None
        if role is None:
            return _NONE if self.town_at is None else _TOWN
        if role.team != "village":
            return _WOLF if role.team == "wolf" else _NEUTRAL
        return VILLAGER if "plain" in role.traits else INVESTIGATOR if "investigates" in role.traits else _POWER

    def report(self, target: int, wolf: bool, n: int) -> None:
        self.checks.pop(target, None)
        self.checks[target] = Report(wolf, n)
        if len(self.checks) > MOST_CHECKS:
            del self.checks[next(iter(self.checks))]

    def retract(self) -> None:
        self.role, self.recanted = None, True
        self.checks.clear()


class Testimonies(Struct, omit_defaults=True):
    setup: bytes = b""
    """As JSON."""
    started_at: int = 0
    seats: dict[int, Testimony] = {}

    @property
    def roles(self) -> Roles:
        return roles_in(self.setup)

    def of(self, seat: int) -> Testimony:
        return self.seats.get(seat) or self.seats.setdefault(seat, Testimony())

    def claimed(self, said: Testimony) -> Role | None:
        return self.roles.named(said.role) if said.role else None

    def shown_roles(self, seat: int) -> list[Role]:
        shown = self.seats[seat].shown_role if seat in self.seats else None
        return self.roles.within(shown) if shown else []

    def unusual_roles(self) -> set[Role]:
        """Those claimed or shown that are not classic, in a game with no setup. Such a game may hold anything."""
        if self.setup:
            return set()
        met = (role for seat, said in self.seats.items() for role in (self.claimed(said), *self.shown_roles(seat)))
        return {role for role in met if role and "classic" not in role.traits}

    def disguised(self, seat: int) -> bool:
        """Whether they were shown to have a role that fools an honest check, as a miller's or a godfather's does."""
        return any("disguised" in role.traits for role in self.shown_roles(seat))

    def contests(self) -> dict[Role, tuple[list[int], list[int]]]:
        """For each claimed role with limited places: who may yet have told the truth, and who was shown to have it."""
        contests: dict[Role, tuple[list[int], list[int]]] = {}
        for seat, said in self.seats.items():
            role = self.claimed(said)
            if role is None or role.places is None or (said.limited and not role.listed):
                continue
            if said.shown_team in (None, role.team) and not self.shown_roles(seat):
                contests.setdefault(role, ([], []))[0].append(seat)
        for seat in self.seats if contests else ():
            for role in self.shown_roles(seat):
                shown = self.seats[seat]
                holds = role in contests and shown.shown_team == role.team
                if holds and (role.listed or not _LIMITS.search(shown.shown_role or "")):
                    contests[role][1].append(seat)
        return contests
