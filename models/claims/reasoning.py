"""Hands a game's testimonies to the kernel that weighs them."""

from struct import Struct

from ..base.compiled import Direct
from ..base.native.memory import Pinned
from ..base.scratch import scratch
from ..base.table import GameTable
from .odds_kernel import HONEST, LYING, NONE, REPORT_FIELDS, WITNESS_FIELDS, Rates, weigh_claims
from .rates import TEAMS, is_true, role_kind
from .survey import Survey
from .testimony import claim_kind

_MOST_PLACES = 4
_NO_CONTEST = (NONE, 0, False)
_TEAM_NUMBERS = {team: number for number, team in enumerate(TEAMS)} | {None: NONE}
_pack_witness, _pack_report = (Struct(f"<{len(fields)}h").pack for fields in (WITNESS_FIELDS, REPORT_FIELDS))
_weigh_claims = Direct(weigh_claims)


def weigh(table: GameTable, survey: Survey, rates: Pinned[Rates]) -> None:
    """Sets each seat's kind of claim, and what all that was said adds to the log-odds that it is a wolf's."""
    contests = {
        seat: (number, max(role.places - len(holders), 0), role.listed)
        for number, (role, (claimants, holders)) in enumerate(survey.contests.items())
        if role.team == "village" and role.places is not None
        if _MOST_PLACES >= role.places < len(claimants) + len(holders)
        for seat in claimants
    }
    witnesses, reports = [], []
    for seat, said in survey.testimonies.seats.items():
        role, held, first = survey.claimed.get(seat), survey.shown.get(seat), len(reports)
        for target, report in said.checks.items():
            reports.append(_pack_report(target, report.wolf))
        kind = claim_kind(said, role)
        row = role_kind(said, kind)
        witness = _pack_witness(
            seat,
            kind,
            _TEAM_NUMBERS[said.shown_team],
            NONE if row is None else row,
            role is None or role.places == 1,
            (LYING if is_true(role, held) else HONEST) if held else NONE,
            said.recanted,
            *contests.get(seat, _NO_CONTEST),
            first,
            len(reports),
        )
        witnesses.append(witness)
    wolves = NONE if table.wolves is None else table.wolves
    _weigh_claims.call(rates, table.pinned, wolves, b"".join(witnesses), b"".join(reports), scratch.work)
