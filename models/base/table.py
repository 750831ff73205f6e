"""A game as the components see it: who is seated and alive, and the arrays that hold their running sums."""

from functools import cache
from itertools import accumulate
from typing import Any

import numpy as np

from ...schemas import events
from ...schemas.codec import InvalidEvent, encode
from ...schemas.events import MAX_PLAYERS, Event, Kind
from .layout import Arrays, Layout
from .native.memory import Pinned
from .roster import Roster
from .text.name_kernel import empty_keys
from .text.token_kernel import NOBODY
from .text.word_kernel import NO_TABLE

_NOTHING_DERIVED = (empty_keys(0), np.zeros(0, np.uint8), NO_TABLE, np.ones(1), np.zeros((0, 0), np.float32))
_CHANGE_ROSTER = frozenset({events.GameStart, events.Join, events.Alias})
_SEAT_THEIR_PLAYER = frozenset({events.Message, events.Elimination, events.Reveal, events.Action})


@cache
def _empty(layout: Layout) -> Pinned[Arrays]:
    records = np.zeros(0, layout.seat), np.zeros(1, layout.room), np.zeros((0, 0), layout.pair)
    return Pinned(Arrays(*records, *_NOTHING_DERIVED))


class GameTable:
    """A method that raises `InvalidEvent` has changed nothing."""

    __slots__ = ("ended", "kind", "layout", "notes", "pinned", "place", "roster", "started", "wolves")

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.kind: Kind = "werewolf"
        self.started = False
        self.ended = False
        self.wolves: int | None = None
        self.roster = Roster([], [], fixed=False)
        self.notes: dict[str, Any] = {}
        """By component: bounded state that does not fit fixed fields."""
        self.place = 0
        """Where its latest event stood in a queue."""
        self.pinned = _empty(layout).copy()
        self.replace(room=np.frombuffer(bytearray(layout.new_room), layout.room))

    @property
    def arrays(self) -> Arrays:
        return self.pinned.value

    def replace(self, **arrays: np.ndarray) -> None:
        self.pinned.replace(arrays)

    def scored(self, seat: int) -> bool:
        return seat != NOBODY and not self.ended and bool(self.arrays.seats["alive"][seat])

    def seat(self, player: str | None) -> int:
        """The player's seat, or NOBODY for an outsider. Without a roster, a newcomer is seated."""
        if player is not None and self._has_room_for(player):
            self._admit([player])
        return self.roster.seat_of.get(player, NOBODY)

    def _has_room_for(self, player: str) -> bool:
        roster = self.roster
        if roster.fixed or self.ended or player in roster.seat_of:
            return False
        # A chat room scores nobody, so it need not turn speakers away.
        return self.kind != "chat" or len(roster.players) < MAX_PLAYERS

    def is_rearranged_by(self, event: Any) -> bool:
        """Whether `rearrange` may have anything to do."""
        kind = type(event)
        if kind in _SEAT_THEIR_PLAYER:
            return event.player is not None and self._has_room_for(event.player)
        if kind is events.Vote:
            return self._has_room_for(event.player) or self._has_room_for(event.target or event.player)
        return kind in _CHANGE_ROSTER and not self.ended

    def rearrange(self, event: Any) -> bool:
        """Seats and renames players, and starts the game. Returns whether the event took effect."""
        kind = type(event)
        if self.ended or (self.started and kind is events.GameStart):
            return False
        if kind is events.GameStart:
            self._start(event)
        elif kind is events.Join:
            self._join(event)
        elif kind is events.Vote:
            self._seat_voters(event)
        elif kind in _SEAT_THEIR_PLAYER:
            self.seat(event.player)
        elif kind is events.Alias and (seat := self.seat(event.player)) != NOBODY:
            self.roster.also_call(seat, event.name)
            self.index_names()
        return True

    def follow(self, event: Event) -> bool:
        """`rearrange`, and what the analyzer's kernels do to a table, for a reader of games that runs without them."""
        took_effect = self.rearrange(event)
        if type(event) is events.Elimination and self.scored(seat := self.roster.seat_of.get(event.player, NOBODY)):
            self.arrays.seats["alive"][seat] = False
        self.ended |= type(event) is events.GameEnd
        return took_effect

    def _seat_voters(self, vote: events.Vote) -> None:
        if self.kind == "werewolf" and not self.roster.fixed:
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
        self.replace(seats=seats, pairs=pairs)

    def index_names(self) -> None:
        """Call it after any change to the roster's names."""
        labels = list(map(encode, self.roster.players))
        self.arrays.seats["label_end"] = list(accumulate(map(len, labels)))
        self.replace(keys=self.roster.name_keys(), labels=np.frombuffer(b"".join(labels), np.uint8))
