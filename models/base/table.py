"""A game as the components see it: who is seated and alive, and the arrays that hold their running sums."""

from typing import Any

import msgspec
import numpy as np

from ...schemas import events
from ...schemas.codec import InvalidEvent
from ...schemas.events import MAX_PLAYERS, Event, Kind
from .layout import Arrays, Layout
from .roster import Roster
from .text.name_kernel import empty_keys
from .text.token_kernel import NOBODY
from .text.word_kernel import word_table

_NOTHING_DERIVED = (empty_keys(0), word_table([]), np.ones(1), np.zeros((0, 0), np.float32), bytearray(b"{}"))


class Happening(msgspec.Struct, gc=False):
    """A public event that is no line of chat, once the table has seated, removed or renamed whoever it concerns."""

    event: Event
    when: float
    """Unix seconds, or NaN."""
    seat: int
    """Of the event's `player`, or NOBODY."""
    in_play: bool
    """False after the game's end, for a player who was dead or is an outsider, and for a second start."""


class GameTable:
    """A method that raises `InvalidEvent` has changed nothing."""

    __slots__ = ("arrays", "ended", "kind", "layout", "notes", "roster", "started", "wolves")

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.kind: Kind = "werewolf"
        self.started = False
        self.ended = False
        self.wolves: int | None = None
        self.roster = Roster([], [], fixed=False)
        self.notes: dict[str, Any] = {}
        """By component: bounded state that does not fit fixed fields."""
        room = np.frombuffer(bytearray(layout.new_room), layout.room)
        self.arrays = Arrays(np.zeros(0, layout.seat), room, np.zeros((0, 0), layout.pair), *_NOTHING_DERIVED)

    def scored(self, seat: int) -> bool:
        return seat != NOBODY and not self.ended and bool(self.arrays.seats["alive"][seat])

    def seat(self, player: str | None) -> int:
        """The player's seat, or NOBODY for an outsider. Without a roster, a newcomer is seated."""
        roster = self.roster
        if player in roster.seat_of:
            return roster.seat_of[player]
        # A chat room scores nobody, so it need not turn speakers away.
        if player is None or roster.fixed or self.ended or (self.kind == "chat" and len(roster.players) >= MAX_PLAYERS):
            return NOBODY
        self._admit([player])
        return roster.seat_of[player]

    def take(self, event: Event, when: float) -> Happening:
        """Seats, removes and renames players as the event says."""
        if type(event) is events.Vote:
            self._seat_voters(event)
            seat = self.roster.seat_of.get(event.player, NOBODY)
            return Happening(event, when, seat, self.scored(seat))
        if isinstance(event, events.Elimination | events.Reveal | events.Action | events.Alias):
            return self._take_from_seat(event, when)
        in_play = not (self.ended or (self.started and type(event) is events.GameStart))
        match event if in_play else None:
            case events.GameStart() as start:
                self._start(start)
            case events.Join() as join:
                self._join(join)
            case events.GameEnd():
                self.ended = self.arrays.room["ended"] = True
        return Happening(event, when, self.roster.seat_of.get(getattr(event, "player", None), NOBODY), in_play)

    def _take_from_seat(
        self, event: events.Elimination | events.Reveal | events.Action | events.Alias, when: float
    ) -> Happening:
        seat = self.seat(event.player)
        happening = Happening(event, when, seat, self.scored(seat))
        if type(event) is events.Elimination and happening.in_play:
            self.arrays.seats["alive"][seat] = False
        elif type(event) is events.Alias and seat != NOBODY and not self.ended:
            self.roster.also_call(seat, event.name)
            self.index_names()
        return happening

    def _seat_voters(self, vote: events.Vote) -> None:
        if self.kind == "werewolf" and not (self.roster.fixed or self.ended):
            seat = self.roster.seat_of.get(vote.player)
            if seat is None or self.scored(seat):
                self._admit([vote.player, vote.target or vote.player])

    def _start(self, start: events.GameStart) -> None:
        roster, listed = self.roster, dict.fromkeys(start.players or ())
        # A late start shows that an earlier speaker was never a player. A join that overtook it still stands.
        earlier = zip(roster.players, self.arrays.seats["joined"].tolist(), strict=True) if listed else ()
        outsiders = [roster.seat_of[player] for player, joined in earlier if not (joined or player in listed)]
        self._add([player for player in listed if player not in roster.seat_of], "players", len(outsiders))
        if outsiders:
            self.arrays.seats["outsider"][outsiders] = True
            self.arrays.seats["alive"][outsiders] = False
        self.started, self.kind, roster.fixed = True, start.kind, bool(listed)
        if self.wolves is None and isinstance(start.wolves, int):
            self.wolves = start.wolves
        if start.kind != "werewolf":
            self.arrays.room["werewolf"] = False
            self.arrays.room["restaurant"] = start.kind == "restaurant"
        for player, name in (start.names or {}).items():
            if player in roster.seat_of:
                roster.also_call(roster.seat_of[player], name)
        self.index_names()

    def _join(self, join: events.Join) -> None:
        known, outsider = self.roster.seat_of.get(join.player), self.arrays.seats["outsider"]
        returning = known is not None and bool(outsider[known])
        self._add([join.player] if known is None else [], "player", int(outsider.sum()) - returning)
        seat = self.arrays.seats[self.roster.seat_of[join.player]]
        seat["alive"], seat["joined"], seat["outsider"] = True, True, False
        if isinstance(join.wolves, int):
            self.wolves = join.wolves
        self.index_names()

    def _admit(self, players: list[str]) -> None:
        if new := [player for player in dict.fromkeys(players) if player not in self.roster.seat_of]:
            self._add(new, "player", outsiders=0)
            self.index_names()

    def _add(self, new: list[str], field: str, outsiders: int) -> None:
        old, seated = self.arrays, len(self.roster.players)
        size = seated + len(new)
        if size - outsiders > MAX_PLAYERS:
            raise InvalidEvent(f"`{field}` would take the game past its limit of {MAX_PLAYERS} players")
        self.roster.add(new)
        seats = np.frombuffer(bytearray(old.seats.tobytes() + self.layout.new_seat * len(new)), self.layout.seat)
        pairs = np.zeros((size, size), self.layout.pair)
        if seated:
            pairs[:seated, :seated] = old.pairs
        self.arrays = Arrays(seats, old.room, pairs, *old[3:])

    def index_names(self) -> None:
        """Call it after any change to the roster's names."""
        self.arrays = self.arrays._replace(keys=self.roster.name_keys())
