"""Finds the claims that cannot all be true."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ...schemas.predictions import Conflict
from .testimony import Testimonies, Testimony


class Clash(NamedTuple):
    kind: Conflict
    seats: list[int]
    because: list[int]


def exposed_by(n: int, testimonies: Testimonies) -> list[Clash]:
    """The clashes that rest on event `n`, and that say something of a player whose team is still hidden."""
    return [
        clash
        for clash in (*_over_roles(testimonies), *_over_checks(testimonies))
        if n in clash.because and not all(testimonies.seats[seat].shown_team for seat in clash.seats)
    ]


def _over_roles(testimonies: Testimonies) -> Iterator[Clash]:
    said = testimonies.seats
    for role, (claimants, holders) in testimonies.contests().items():
        places = role.places or 0
        shown = [said[seat].shown_at for seat in holders] if places else [testimonies.started_at]
        if len(holders) >= places:
            yield from (Clash("role_taken", [seat], [*shown, said[seat].claimed_at]) for seat in claimants)
        elif len(holders) + len(claimants) > places and testimonies.unusual_roles() <= {role}:
            claimants.sort(key=lambda seat: said[seat].claimed_at)
            yield Clash("counter_claim", claimants, [*shown, *(said[seat].claimed_at for seat in claimants)])


def _denial(said: Testimony, testimonies: Testimonies) -> int | None:
    """The `n` of a standing claim that rules out a result of "wolf"."""
    if (role := testimonies.claimed(said)) is None:
        return said.town_at
    return said.claimed_at if role.team == "village" and "disguised" not in role.traits else None


def _over_checks(testimonies: Testimonies) -> Iterator[Clash]:
    said = testimonies.seats
    # By target and result, the latest to report it.
    latest: dict[int, dict[bool, tuple[int, int]]] = defaultdict(dict)
    for seat, testimony in said.items():
        claimed = testimonies.claimed(testimony)
        for target, report in () if claimed and "indirect" in claimed.traits else testimony.checks.items():
            other = said.get(target)
            if other is None or other.shown_team is None:
                latest[target][report.wolf] = max((report.n, seat), latest[target].get(report.wolf, (0, 0)))
                if report.wolf and other and (denied := _denial(other, testimonies)) is not None:
                    yield Clash("false_check", [seat, target], [report.n, denied])
            elif other.shown_team == ("village" if report.wolf else "wolf") and not testimonies.disguised(target):
                yield Clash("false_check", [seat], [report.n, other.shown_at])
    for results in latest.values():
        if len(results) == 2:
            reports = sorted(results.values())
            yield Clash("false_check", [seat for _, seat in reports], [n for n, _ in reports])
