"""Finds the claims that cannot all be true."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ...schemas.predictions import Conflict
from ...schemas.roles import Role
from .survey import Survey
from .testimony import Testimony


class Clash(NamedTuple):
    kind: Conflict
    seats: list[int]
    because: list[int]


def exposed_by(n: int, survey: Survey) -> list[Clash]:
    """The clashes that rest on event `n`, and that say something of a player whose team is still hidden."""
    said = survey.testimonies.seats
    return [
        clash
        for clash in (*_over_roles(survey), *_over_checks(n, survey))
        if n in clash.because and not all(said[seat].shown_team for seat in clash.seats)
    ]


def _over_roles(survey: Survey) -> Iterator[Clash]:
    said = survey.testimonies.seats
    for role, (claimants, holders) in survey.contests.items():
        places = role.places or 0
        if len(holders) + len(claimants) <= places:
            continue
        shown = [said[seat].shown_at for seat in holders] if places else [survey.testimonies.started_at]
        if len(holders) >= places:
            yield from (Clash("role_taken", [seat], [*shown, said[seat].claimed_at]) for seat in claimants)
        elif survey.unusual <= {role}:
            times, rivals = zip(*sorted((said[seat].claimed_at, seat) for seat in claimants), strict=True)
            yield Clash("counter_claim", list(rivals), [*shown, *times])


def _denial(said: Testimony, role: Role | None) -> int | None:
    """The `n` of a standing claim that rules out a result of "wolf"."""
    if role is None:
        return said.town_at
    return said.claimed_at if role.team == "village" and "disguised" not in role.traits else None


def _over_checks(n: int, survey: Survey) -> Iterator[Clash]:
    """Only for the targets that event `n` has anything to do with."""
    said, concerned = survey.testimonies.seats, set[int]()
    for seat, testimony in said.items():
        if n in (testimony.claimed_at, testimony.town_at, testimony.shown_at):
            concerned.add(seat)
        for target, report in testimony.checks.items():
            if report.n == n:
                concerned.add(target)
    # By target and result, the latest to report it.
    latest: dict[int, dict[bool, tuple[int, int]]] = defaultdict(dict)
    for seat, testimony in said.items():
        if concerned.isdisjoint(testimony.checks) or ((role := survey.claimed.get(seat)) and "indirect" in role.traits):
            continue
        for target, report in testimony.checks.items():
            if target not in concerned:
                continue
            other = said.get(target)
            if other is None or other.shown_team is None:
                latest[target][report.wolf] = max((report.n, seat), latest[target].get(report.wolf, (0, 0)))
                if report.wolf and other and (denied := _denial(other, survey.claimed.get(target))) is not None:
                    yield Clash("false_check", [seat, target], [report.n, denied])
            elif other.shown_team == ("village" if report.wolf else "wolf") and not survey.disguised(target):
                yield Clash("false_check", [seat], [report.n, other.shown_at])
    for results in latest.values():
        if len(results) == 2:
            reports = sorted(results.values())
            yield Clash("false_check", [seat for _, seat in reports], [n for n, _ in reports])
