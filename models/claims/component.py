"""The model of claims: what players say of themselves and of each other, and what follows from it."""

from collections.abc import Sequence
from typing import Any, Self

import msgspec

from ...schemas import events
from ...schemas.predictions import Check, Contradiction, Outputs
from ...schemas.roles import TOWN, Role
from ..base.component import Component
from ..base.features import Axis, aligned
from ..base.model import Model
from ..base.native.memory import Pinned
from ..base.network.stored import read_network
from ..base.table import GameTable
from ..base.text.token_kernel import NOBODY
from . import kernel
from .contradictions import Clash, exposed_by
from .grammar import grammar, setup_words
from .kernel import READING_FIELDS, ROOM_FIELDS, SEAT_FIELDS, Weights
from .moves_kernel import CLASSES, CUE_COUNT, CUE_VALUES, CUES
from .odds_kernel import Rates
from .rates import SETTINGS, TEAMS, rates_of, setting_of, stored_counts
from .reading_kernel import ANY_ROLE, NO_ROLE, TEAM_ALONE
from .reasoning import weigh
from .survey import Survey
from .testimony import Testimonies, Testimony

NETWORK_PART = "moves.npz"


class Claims(Component[Weights]):
    name = "claims"
    kinds = ("werewolf",)
    outputs = ("moves", "accused", "defended", "claimed_role", "retracted_role", "checks", "contradictions", "team")
    features = {"cues": Axis(CUES, 0)}  # noqa: RUF012
    seat_fields = SEAT_FIELDS
    room_fields = ROOM_FIELDS
    notes = Testimonies
    observes = (events.GameStart, events.Join, events.Elimination, events.Reveal)
    scan_kernel = kernel.scan
    line_kernel = kernel.read_line
    output_kernel = kernel.write
    skips_quotes = True
    reading_fields = READING_FIELDS

    def __init__(self, weights: Weights, rates: list[Rates]) -> None:
        super().__init__(weights)
        self._rates = list(map(Pinned, rates))
        """By setting."""

    @classmethod
    def load(cls, model: Model) -> Self:
        stored = aligned(model.arrays(NETWORK_PART), NETWORK_PART, cls.features)
        shapes = {"cues": (CUE_COUNT, CUE_VALUES, CLASSES), "thresholds": (2,)}
        network, arrays = read_network(stored, NETWORK_PART, CLASSES, **shapes)
        return cls(Weights(grammar(), network, *arrays), list(map(rates_of, stored_counts(model))))

    @classmethod
    def owns(cls, part: str) -> bool:
        return part == NETWORK_PART or super().owns(part)

    def after_line(self, table: GameTable, line: events.Line, reading: Any, outputs: Outputs) -> None:
        if reading.testifies:
            self._hear(table, reading, outputs)

    def _hear(self, table: GameTable, reading: Any, outputs: Outputs) -> None:
        testimonies: Testimonies = table.notes[self.name]
        role = testimonies.roles.all[reading.claimed] if reading.claimed >= 0 else None
        results = _results(reading)
        outputs.claimed_role = role.name if role else TOWN if reading.claimed == TEAM_ALONE else None
        if results:
            players = table.roster.players
            outputs.checks = [Check(players[seat], "wolf" if wolf else "village") for seat, wolf in results.items()]
        if (seat := reading.scored) == NOBODY:
            return
        said, n = testimonies.of(seat), reading.n
        before = said.role, said.town_at, tuple(said.checks.values())
        if said.role and _disowns(reading.disowned, said.role, testimonies):
            outputs.retracted_role = said.role
            said.retract()
        if reading.claimed == TEAM_ALONE and said.town_at is None:
            said.town_at = n
        changed = _take_claim(said, role, reading, n, testimonies) + _take_results(said, results, n)
        if before != (said.role, said.town_at, tuple(said.checks.values())):
            self._conclude(table, outputs, n, [Clash("changed_claim", [seat], [*changed, n])] if changed else ())
            reading.odds_moved = True

    def observe(self, table: GameTable, event: Any, reading: Any, outputs: Outputs) -> None:
        if table.ended:
            return
        if type(event) is events.GameStart:
            if reading.yes:
                self._start(table, event, reading.n, outputs)
        elif type(event) is not events.Join:
            self._show(table, event, reading, outputs)
        elif table.notes[self.name].seats:
            self._conclude(table, outputs)

    def refresh(self, table: GameTable) -> None:
        if setup := table.notes[self.name].setup:
            table.replace(roles=setup_words(setup))

    def _start(self, table: GameTable, start: events.GameStart, n: int, outputs: Outputs) -> None:
        testimonies: Testimonies = table.notes[self.name]
        take_setup(table, start, n)
        if testimonies.seats:
            # A late start can show that an earlier speaker was never a player.
            outsider = table.arrays.seats["outsider"]
            testimonies.seats = {seat: said for seat, said in testimonies.seats.items() if not outsider[seat]}
            self._conclude(table, outputs)

    def _show(self, table: GameTable, event: events.Elimination | events.Reveal, reading: Any, outputs: Outputs) -> None:
        testimonies: Testimonies = table.notes[self.name]
        team, seat = event.team or (testimonies.roles.team_of(event.role) if event.role else None), reading.speaker
        if event.team is msgspec.UNSET:
            outputs.team = team
        if not team or seat == NOBODY or table.arrays.seats["outsider"][seat]:
            return
        reading.shown_team = 1 + TEAMS.index(team)
        said = testimonies.of(seat)
        role = event.role or (said.shown_role if team == said.shown_team else None)
        if (team, role) != (said.shown_team, said.shown_role):
            said.shown_team, said.shown_role, said.shown_at = team, role, reading.n
            if any(other.role or other.checks for other in testimonies.seats.values()):
                self._conclude(table, outputs, reading.n)

    def _conclude(self, table: GameTable, outputs: Outputs, n: int | None = None, own: Sequence[Clash] = ()) -> None:
        """Weighs the testimonies again. With `n`, it also gives what that event exposes, after the speaker's `own`."""
        survey, players = Survey(table.notes[self.name]), table.roster.players
        if n is not None and (clashes := [*own, *exposed_by(n, survey)]):
            outputs.contradictions = [
                Contradiction(kind, [players[seat] for seat in involved], sorted(set(because)))
                for kind, involved, because in clashes
            ]
        weigh(table, survey, self._rates[setting_of(survey)])


def take_setup(table: GameTable, start: events.GameStart, n: int) -> None:
    if not start.setup:
        return
    testimonies: Testimonies = table.notes[Claims.name]
    testimonies.setup, testimonies.started_at = msgspec.json.encode(start.setup), n
    table.replace(roles=setup_words(testimonies.setup))
    fewest, most = testimonies.roles.wolves(len(start.players or ()))
    table.arrays.room["fewest_wolves"], table.arrays.room["most_wolves"] = fewest, most or 0
    if table.wolves is None and fewest == most:
        table.wolves = most


def _results(reading: Any) -> dict[int, bool]:
    """By seat, whether it was reported as a wolf."""
    results = dict.fromkeys(reading.found_wolf[:], True) | dict.fromkeys(reading.found_village[:], False)
    results.pop(NOBODY, None)
    return results


def _disowns(disowned: int, standing: str, testimonies: Testimonies) -> bool:
    roles = testimonies.roles
    return disowned == ANY_ROLE or (disowned >= 0 and roles.all[disowned] == roles.named(standing))


def _take_claim(said: Testimony, role: Role | None, reading: Any, n: int, testimonies: Testimonies) -> list[int]:
    """Returns the `n` of an earlier claim that this one plainly contradicts, if any."""
    earlier = testimonies.claimed(said)
    if role is None or role == earlier:
        return []
    contradicted = []
    if earlier and earlier.excludes(role):
        # Giving up a wolf's role only ends a joke. Among many roles, villagers often hide theirs, or feign one as bait.
        survey = Survey(testimonies)
        hides = "plain" in earlier.traits | role.traits and SETTINGS[setting_of(survey)] != "plain"
        feint = earlier.team != "village" or hides or survey.unusual - {earlier}
        if said.plainly and reading.short and not feint:
            contradicted.append(said.claimed_at)
        said.retract()
    said.role, said.claimed_at, said.plainly, said.limited = role.name, n, reading.short, reading.limited
    return contradicted


def _take_results(said: Testimony, results: dict[int, bool], n: int) -> list[int]:
    """Returns the `n` of each earlier result that these contradict. A repeat changes nothing."""
    contradicted = []
    for target, wolf in results.items():
        earlier = said.checks.get(target)
        if earlier and earlier.wolf != wolf:
            contradicted.append(earlier.n)
            said.recanted = True
        if earlier is None or earlier.wolf != wolf:
            said.report(target, wolf, n)
    return contradicted
