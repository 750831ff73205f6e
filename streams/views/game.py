"""A game's roster, names, deaths and standing votes, as of the latest prediction taken."""

from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from ...schemas.events import MAX_ID_LENGTH, MAX_PLAYERS
from .rows import Row

# Spectators with a name or an account are remembered too, up to this many people in all.
_MAX_PEOPLE = 5 * MAX_PLAYERS
_CLEARED_BELOW = 0.005
_SEATING = frozenset({"message", "action", "vote", "elimination", "reveal", "alias"})


class Score(msgspec.Struct, frozen=True, gc=False):
    """A player's suspicion at prediction `n`."""

    value: float
    n: int


class Player(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """A seat and its present holder, or a spectator."""

    seated: bool = False
    name: str | None = None
    account: str | None = None
    substitutes: int = 0
    """How many times another person has taken the seat."""
    out: str | None = None
    """The cause of their elimination."""
    team: str | None = None
    role: str | None = None
    claim: str | None = None
    vote: str | None = None
    final: Score | None = None
    """Once they are out or the game is over: their last score that the answer had not yet given away."""


class Changes(NamedTuple):
    """What one prediction changed. `phase` is the title of a phase that began."""

    players: dict[str, Player]
    phase: str | None


_STRANGER = Player()


class GameView(msgspec.Struct, omit_defaults=True):
    """It is bounded whatever the game's length, and can be stored with msgspec."""

    kind: str = "werewolf"
    community: str | None = None
    started: bool = False
    ended: bool = False
    winner: str | None = None
    phase: str | None = None
    days: int = 0
    nights: int = 0
    players: dict[str, Player] = {}
    fixed_roster: bool = False
    joined: list[str] = []
    """Those whose `join` came before `game_start`."""
    suspicion: dict[str, float] | None = None
    scored_at: int | None = None
    before_shown: dict[str, Score] = {}
    """Each revealed player's score just before their team was shown."""
    before_death: dict[str, Score] = {}
    """Everyone's score just before the latest death."""

    @property
    def seated(self) -> list[str]:
        return [player for player, known in self.players.items() if known.seated]

    @property
    def phase_title(self) -> str | None:
        return self.phase and (f"Day {self.days}" if self.phase == "day" else f"Night {self.nights}")

    def name(self, player: str) -> str:
        return self.players.get(player, _STRANGER).name or player

    def account(self, player: str) -> str | None:
        """Who holds the seat now. None if all that is known is a seat's number, which links nothing across games."""
        return self.players.get(player, _STRANGER).account or (None if is_seat_number(player) else player)

    def score(self, player: str) -> float | None:
        """The suspicion to show beside the player."""
        final = self.players.get(player, _STRANGER).final
        return final.value if final else (self.suspicion or {}).get(player)

    def take(self, row: Row) -> Changes | None:
        """Takes the game's next prediction."""
        kind, changed = row.type, None
        if kind == "private" or (self.ended and kind != "alias"):
            return None
        if kind != "message" or row.claimed_role or not (self.fixed_roster or self._is_playing(row.player)):
            before = self.players.copy()
            self._apply(row)
            changed = {player: now for player, now in self.players.items() if now is not before.get(player)}
        if row.suspicion is not None:
            self.suspicion, self.scored_at = row.suspicion, row.n
        if kind == "phase" and (title := self.phase_title):
            return Changes(changed or {}, title)
        return Changes(changed, None) if changed else None

    def _apply(self, row: Row) -> None:
        if row.player is not None and row.type in _SEATING and not (self.fixed_roster or self.ended):
            self._seat(row.player)
        match row.type, row.player:
            case "vote", str(player) if self._is_playing(player):
                if row.target in (row.suspicion or ()):
                    self._seat(row.target or "")
                self._set(player, vote=row.target if self._is_playing(row.target) else None)
            case "game_start", _:
                self._start(row)
            case "game_end", _:
                self._end(row)
            case "phase", _:
                self._turn(row.phase)
            case "message", str(player) if row.claimed_role and self._is_playing(player):
                self._set(player, claim=row.claimed_role[:MAX_ID_LENGTH])
            case "elimination", str(player):
                self._show(player, row.team, row.role)
                self._eliminate(player, row.cause)
            case "reveal", str(player):
                self._show(player, row.team, row.role)
            case "join", str(player):
                self._join(player)
            case "alias", str(player):
                self._rename(player, row)

    def _start(self, row: Row) -> None:
        if self.started:
            return
        self.started, self.kind, self.community = True, row.kind, row.community
        self.suspicion = None
        if row.players:
            self.fixed_roster = True
            # A late start shows which of the earlier speakers were never players.
            for player in set(self.seated).difference(row.players, self.joined):
                self._set(player, seated=False, vote=None)
            for player in row.players:
                self._set(player, seated=True)
        for field, given in (("name", row.names), ("account", row.accounts)):
            for player, value in (given or {}).items():
                if value and not getattr(self.players.get(player, _STRANGER), field):
                    self._set(player, **{field: value[:MAX_ID_LENGTH]})

    def _end(self, row: Row) -> None:
        self.ended, self.winner = True, row.winner
        living = self._scores()
        # Once the last wolf is out everyone is cleared, which says nothing of how the model did.
        cleared = all(score.value < _CLEARED_BELOW for score in living.values())
        finals = living | (self.before_death if cleared else {}) | self.before_shown
        for player in self.seated:
            self._show(player, (row.teams or {}).get(player), (row.roles or {}).get(player))
            self._set(player, vote=None)
            if player in living:
                self._set(player, final=finals[player])
        self.before_shown, self.before_death = {}, {}

    def _turn(self, phase: str) -> None:
        self.phase = phase
        self.days += phase == "day"
        self.nights += phase == "night"
        for player, known in self.players.items():
            if known.vote is not None:
                self._set(player, vote=None)

    def _show(self, player: str, team: str | None, role: str | None) -> None:
        if not self.players.get(player, _STRANGER).seated:
            return
        if team:
            self._set(player, team=team)
            if score := self._score(player):
                self.before_shown.setdefault(player, score)
        if role:
            self._set(player, role=role[:MAX_ID_LENGTH])

    def _eliminate(self, player: str, cause: str) -> None:
        if not self._is_playing(player):
            return
        self.before_death = self._scores()
        self._set(player, out=cause, vote=None, final=self.before_shown.pop(player, self._score(player)))
        for voter in self.seated:
            if self.players[voter].vote == player:
                self._set(voter, vote=None)

    def _join(self, player: str) -> None:
        if not self.started and player not in self.joined:
            self.joined.append(player)
        self._set(player, seated=True, out=None, final=None)

    def _rename(self, player: str, row: Row) -> None:
        known = self.players.get(player, _STRANGER)
        account = known.account
        if row.substitute:
            # The seat's id is the first holder's, so a substitute with no account goes by their name.
            account = None if is_seat_number(player) else row.name
        substitutes = known.substitutes + bool(row.substitute)
        self._set(player, name=row.name, account=row.account or account, substitutes=substitutes)

    def _seat(self, player: str) -> None:
        if not self.players.get(player, _STRANGER).seated and len(self.seated) < MAX_PLAYERS:
            self._set(player, seated=True)

    def _is_playing(self, player: str | None) -> bool:
        known = self.players.get(player or "", _STRANGER)
        return known.seated and not known.out

    def _score(self, player: str) -> Score | None:
        value = (self.suspicion or {}).get(player)
        return None if value is None or self.scored_at is None else Score(value, self.scored_at)

    def _scores(self) -> dict[str, Score]:
        if (n := self.scored_at) is None:
            return {}
        return {player: Score(value, n) for player, value in (self.suspicion or {}).items()}

    def _set(self, player: str, **fields: Any) -> None:
        known = self.players.get(player, _STRANGER)
        changed = replace(known, **fields)
        if changed != known and (changed.seated or player in self.players or len(self.players) < _MAX_PEOPLE):
            self.players[player] = changed


def is_seat_number(player: str) -> bool:
    return len(player) <= 3 and player.isascii() and player.isdigit() and int(player) <= MAX_PLAYERS
