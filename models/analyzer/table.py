"""Applies a game's public events to its running sums, and fills in each event's analysis."""

from math import nan
from typing import Any, Self

import msgspec
import numpy as np

from ...schemas import events
from ...schemas.codec import InvalidEvent
from ...schemas.events import ACTS, Event, Kind
from ...schemas.predictions import Analysis, Personality
from ...schemas.state import TableState
from .. import claims as moves
from .. import deception
from ..base.game_arrays import Arrays
from ..base.scratch import scratch
from ..base.text.name_kernel import empty_keys
from ..base.text.token_kernel import NOBODY
from ..base.text.word_kernel import prepare
from ..personality import Conduct, rate
from .engine import Engine
from .layout_kernel import ROOM, SEAT
from .roster import Roster

_NO_MOVES: Any = ()
_EMPTY = Arrays(
    seats=np.zeros(0, SEAT),
    room=np.zeros(0, ROOM),
    pairs=np.zeros((deception.PAIR_SUMS, 0, 0), np.float32),
    keys=empty_keys(0),
    counts=np.ones(1),
    board=bytearray(b"{}"),
)


def _blank(layout: np.dtype, flag: str) -> bytes:
    """Copying these bytes is much cheaper than having NumPy fill in a record's fields."""
    record = np.zeros(1, layout)
    record[flag] = True
    return record.tobytes()


_NEW_SEAT, _NEW_ROOM = _blank(SEAT, "alive"), _blank(ROOM, "werewolf")


class Table:
    """A method that raises `InvalidEvent` has changed nothing."""

    __slots__ = ("arrays", "conduct", "ended", "engine", "kind", "roster", "started", "suspicion", "wolves")

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.kind: Kind = "werewolf"
        self.started = False
        self.ended = False
        self.wolves: int | None = None
        self.roster = Roster([], [], fixed=False)
        self.conduct = Conduct()
        self.arrays = Arrays(_EMPTY.seats, np.frombuffer(bytearray(_NEW_ROOM), ROOM), *_EMPTY[2:])
        # The board as raw JSON, which the encoder copies as it is.
        self.suspicion: Any = msgspec.Raw(b"{}")

    def hear(self, event: events.Message, when: float | None, analysis: Analysis) -> None:
        seat = self.roster.seat_of.get(event.player)
        if seat is None:
            seat = self._seat(event.player)
        engine = self.engine
        when = nan if when is None else when
        if engine.syntax and self.kind == "werewolf" and self._scored(seat):
            self.arrays.seats["syntax"][seat] += engine.syntax(event.text)
        act, analysis.act_p, analysis.rude, accused, also_accused, claim = engine.read_line.call(
            engine.weights, self.arrays, scratch.tokens, scratch.work, prepare(event.text), seat, when
        )
        analysis.act = ACTS[act]
        if self.kind == "werewolf":
            analysis.suspicion = self.suspicion
            if accused == claim == moves.NONE:
                analysis.moves = _NO_MOVES
            else:
                moves.describe(analysis, self.roster.players, accused, also_accused, claim)
        elif self.kind == "restaurant" and seat != NOBODY:
            if self._scored(seat):
                self.conduct.said(self.arrays.seats, seat, event, ACTS[act])
            analysis.personality = self._personalities([seat])
        if engine.coders:
            analysis.codes = {name: code(event.text) for name, code in engine.coders.items()}

    def observe(self, event: Event, when: float | None, analysis: Analysis) -> None:
        """Any public event but a message."""
        if type(event) is events.Vote:
            self._vote(event, analysis)
        elif not self.ended or (self.started and type(event) is events.GameStart):
            self._apply(event, nan if when is None else when)
        if self.kind == "werewolf":
            analysis.suspicion = self.suspicion
        match event:
            case events.Action() if self.kind == "restaurant" and event.player in self.roster.seat_of:
                analysis.personality = self._personalities([self.roster.seat_of[event.player]])
            case events.Profile():
                analysis.traits, analysis.choices = self.engine.profiler.predict(event.text)
            case events.GameEnd():
                analysis.personality = self._personalities(np.flatnonzero(~self.arrays.seats["outsider"]).tolist())

    def _vote(self, event: events.Vote, analysis: Analysis) -> None:
        if self.kind == "werewolf":
            seat_of = self.roster.seat_of
            open_table = not (self.roster.fixed or self.ended)
            if open_table and (event.player not in seat_of or self._scored(seat_of[event.player])):
                self._admit([event.player, event.target or event.player])
            voter, target = seat_of.get(event.player, NOBODY), seat_of.get(event.target, NOBODY)
            weights = self.engine.weights.deception
            analysis.voted_out = deception.vote(weights, self.arrays, voter, target, bool(event.abstain))

    def _apply(self, event: Event, when: float) -> None:
        match event:
            case events.Phase():
                deception.phase(self.arrays, event.phase == "day")
                self._rescore()
            case events.Elimination():
                if (seat := self._seat(event.player)) != NOBODY:
                    deception.eliminate(self.arrays, seat, event.cause, event.team or None)
                    self._refresh()
            case events.Reveal():
                if (seat := self._seat(event.player)) != NOBODY and event.team:
                    deception.reveal(self.arrays, seat, event.team)
                    self._refresh()
            case events.Action():
                if self._scored(seat := self._seat(event.player)):
                    self.conduct.did(self.arrays.seats, seat, event, when)
            case events.Alias():
                if (seat := self._seat(event.player)) != NOBODY:
                    self.roster.also_call(seat, event.name)
                    self._refresh(names=True)
            case events.Join():
                self._join(event)
            case events.GameStart():
                self._start(event)
            case events.GameEnd():
                self.ended = True
                self.arrays.room["ended"] = True

    def _start(self, event: events.GameStart) -> None:
        players = event.players or []
        if self.started:
            if self.ended or event.kind != self.kind or not self.roster.seat_of.keys() >= set(players):
                raise InvalidEvent("`game` has already started; is the game id being reused?")
            return
        earlier = list(self.roster.players)
        self.roster.add(players, "players")
        self.started = True
        self.kind = event.kind
        self.roster.fixed = bool(players)
        self._set_wolves(event.wolves)
        self._grow()
        if event.kind != "werewolf":
            self.arrays.room["werewolf"] = False
            self.arrays.room["restaurant"] = event.kind == "restaurant"
        # A late start can show that an earlier speaker was never a player.
        for seat, player in enumerate(earlier):
            if players and player not in players:
                deception.exclude(self.arrays, seat)
        for player, name in (event.names or {}).items():
            if player in self.roster.seat_of:
                self.roster.also_call(self.roster.seat_of[player], name)
        self.conduct.start(event)
        self._refresh(names=True)

    def _join(self, event: events.Join) -> None:
        self.roster.add([event.player], "player")
        self._set_wolves(event.wolves)
        self._grow()
        deception.revive(self.arrays, self.roster.seat_of[event.player])
        self._refresh(names=True)

    def _set_wolves(self, wolves: int | events.Absent) -> None:
        if isinstance(wolves, int):
            self.wolves = wolves

    def _seat(self, player: str | None) -> int:
        """The player's seat, or NOBODY for an outsider. Without a roster, a newcomer is seated."""
        roster = self.roster
        if player in roster.seat_of:
            return roster.seat_of[player]
        # A chat room scores nobody, so it need not turn speakers away.
        if player is None or roster.fixed or self.ended or (self.kind == "chat" and roster.full):
            return NOBODY
        self._admit([player])
        return roster.seat_of[player]

    def _admit(self, players: list[str]) -> None:
        self.roster.add(players, "player")
        if len(self.roster.players) > len(self.arrays.seats):
            self._grow()
            self._refresh(names=True)

    def _scored(self, seat: int) -> bool:
        return seat != NOBODY and not self.ended and bool(self.arrays.seats["alive"][seat])

    def _grow(self) -> None:
        old, size = self.arrays, len(self.roster.players)
        seated = len(old.seats)
        seats = np.frombuffer(bytearray(old.seats.tobytes() + _NEW_SEAT * (size - seated)), SEAT)
        seats["label_size"] = list(map(len, self.roster.labels))
        pairs = np.zeros((deception.PAIR_SUMS, size, size), np.float32)
        if seated:
            pairs[:, :seated, :seated] = old.pairs
        self.arrays = Arrays(seats, old.room, pairs, *old[3:])

    def _refresh(self, names: bool = False) -> None:
        """Rebuilds what follows from the roster, after a change to it."""
        seats, room, pairs, keys, counts, board = self.arrays
        if self.kind == "werewolf":
            board = self.roster.board(seats["alive"].tolist())
            self.suspicion = msgspec.Raw(board)
            counts = deception.size_weights(self.arrays, self.wolves, self.roster.fixed)
        self.arrays = Arrays(seats, room, pairs, self.roster.name_keys() if names else keys, counts, board)
        self._rescore()

    def _rescore(self) -> None:
        if self.kind == "werewolf":
            deception.rescore(self.engine.weights.deception, self.arrays)

    def _personalities(self, seats: list[int]) -> dict[str, Personality]:
        weights, arrays, players = self.engine.weights.personality, self.arrays, self.roster.players
        return {players[seat]: rate(weights, arrays.seats, arrays.room, seat) for seat in seats}

    def save(self) -> TableState:
        return TableState(
            kind=self.kind,
            started=self.started,
            fixed_roster=self.roster.fixed,
            ended=self.ended,
            wolves=self.wolves,
            players=self.roster.players,
            names=self.roster.names,
            seats=self.arrays.seats.tobytes(),
            room=self.arrays.room.tobytes(),
            pairs=self.arrays.pairs.tobytes(),
            conduct=msgspec.Raw(msgspec.msgpack.encode(self.conduct)),
        )

    @classmethod
    def restore(cls, saved: TableState, engine: Engine) -> Self:
        table = cls(engine)
        table.kind = saved.kind
        table.started = saved.started
        table.ended = saved.ended
        table.wolves = saved.wolves
        table.roster = Roster(saved.players, saved.names, saved.fixed_roster)
        table.conduct = msgspec.msgpack.decode(saved.conduct, type=Conduct)
        size = len(saved.players)
        table.arrays = table.arrays._replace(
            seats=np.frombuffer(bytearray(saved.seats), SEAT),
            room=np.frombuffer(bytearray(saved.room), ROOM),
            pairs=np.frombuffer(bytearray(saved.pairs), np.float32).reshape(deception.PAIR_SUMS, size, size),
        )
        table._refresh(names=True)
        return table
