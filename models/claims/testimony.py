"""What each player has claimed and reported, and what they have been shown to be."""

from msgspec import Struct

from ...schemas.events import Team
from ...schemas.roles import Role, Roles, roles_in
from .kernel import KINDS

_NONE, _TOWN, VILLAGER, _POWER, INVESTIGATOR, _WOLF, _NEUTRAL = range(len(KINDS))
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


def claim_kind(said: Testimony, role: Role | None) -> int:
    """The place in KINDS of the standing claim, which is to `role`."""
    if role is None:
        return _NONE if said.town_at is None else _TOWN
    if role.team != "village":
        return _WOLF if role.team == "wolf" else _NEUTRAL
    return VILLAGER if "plain" in role.traits else INVESTIGATOR if "investigates" in role.traits else _POWER
