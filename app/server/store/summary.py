"""Folds a game's predictions into its summary, and notes on the way who appears and what alerts are raised."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, Self

import msgspec
from xxhash import xxh3_64_hexdigest

from ....models.training.scoring import judge_game
from ....schemas.api import GameSummary, Verdict
from ....schemas.moderation import Alert, AlertKind
from ....schemas.privacy import looks_all_private
from ....streams.views.game import GameView, Player
from ....streams.views.rows import Row, read_row
from ..alerts.rules import Cause, Rises, harms, may_harm
from .redaction import Redaction

_ALERT_CHARACTERS = 4000
_STRANGER = Player()


class Appearance(NamedTuple):
    """Who `player` is from prediction `since` on. `holder` counts the seat's substitutes."""

    player: str
    since: int
    at: float
    holder: int
    name: str
    account: str | None
    plays: bool

    @property
    def identity(self) -> tuple[object, ...]:
        return self[3:]


class Findings:
    """What a run of one game's predictions turned up."""

    __slots__ = ("_latest", "_passing", "alerts", "appearances", "lapsed")

    def __init__(self) -> None:
        self.appearances: list[Appearance] = []
        self.alerts: list[Alert] = []
        self.lapsed: set[tuple[AlertKind, str | None]] = set()
        """The kinds and players whose alerts from before this run have lapsed. No player means all."""
        self._latest: dict[str, Appearance] = {}
        self._passing: dict[tuple[AlertKind, str | None], Alert] = {}

    def meet(self, appearance: Appearance) -> None:
        known = self._latest.get(appearance.player)
        if known is None or known.identity != appearance.identity:
            self._latest[appearance.player] = appearance
            self.appearances.append(appearance)

    def add(self, alert: Alert) -> None:
        self.alerts.append(alert)
        if alert.kind in ("suspicion", "all_private"):
            self.lapse(alert.kind, alert.player)
            self._passing[alert.kind, alert.player] = alert

    def lapse(self, kind: AlertKind, player: str | None = None) -> None:
        self.lapsed.add((kind, player))
        for key in [key for key in self._passing if key[0] == kind and player in (None, key[1])]:
            self._passing.pop(key).state = "lapsed"


class Summary(msgspec.Struct, omit_defaults=True):
    """A game as the store keeps it. It is bounded, but for two numbers for each elimination."""

    game: str
    model: str
    first: int
    n: int
    started_at: float
    updated_at: float
    view: GameView = msgspec.field(default_factory=GameView)
    messages: int = 0
    private: int = 0
    all_private: bool = False
    rises: Rises = msgspec.field(default_factory=Rises)
    decisive: list[int] = []
    """The `n` of each prediction that `judge` needs: the votes' outcomes, the scores before them, and the end."""
    verdict: Verdict | None = None
    redactions: list[Redaction] = []
    revision: int = 0

    @classmethod
    def starting_at(cls, row: Row, at: float) -> Self:
        return cls(row.game, row.model, row.n, row.n, at, at)

    @property
    def lacks_start(self) -> bool:
        """Its first predictions were no longer kept, here or on Kafka, and with them its community and accounts."""
        return self.first > 0 and not self.view.started

    def take(self, row: Row, at: float, found: Findings) -> None:
        view, kind = self.view, row.type
        self.n, self.updated_at = row.n, at
        if kind == "message":
            self.messages += 1
        elif kind == "private":
            self.private += 1
        elif kind != "vote" and not view.ended:
            self._note_outcome(row, found)
        people, scored = len(view.players), view.scored_at is not None
        changes = view.take(row)
        if not scored and row.suspicion and self.lacks_start:
            self._meet(row.suspicion, at, found)
        if kind == "game_start":
            self._meet(view.players, at, found)
        elif changes and (kind in ("join", "alias") or len(view.players) != people or not view.fixed_roster):
            self._meet(changes.players, at, found)
        if row.player not in view.players and row.player is not None:
            self._meet((row.player,), at, found)
        if may_harm(row):
            self._raise(harms(row), row, at, found)
        if row.suspicion is not None and not view.ended and (rises := self.rises.take(kind, row.suspicion)):
            self._raise(rises, row, at, found)
        if self.all_private or not self.messages:
            self._check_privacy(row, at, found)

    def judge(self, body_of: Callable[[int], bytes]) -> None:
        """Sets the verdict of an ended game."""
        verdict = judge_game([msgspec.json.decode(body_of(n)) for n in self.decisive])
        self.verdict = verdict and Verdict(*verdict)

    def shown(self) -> GameSummary:
        """Without its alerts, which the caller adds."""
        view = self.view
        shown = msgspec.convert(self, GameSummary, from_attributes=True)
        return msgspec.structs.replace(
            shown,
            kind=view.kind,
            community=view.community,
            ended=view.ended,
            phase=view.phase,
            phase_title=view.phase_title,
            day=view.days,
            players=view.seated,
            names={player: known.name for player, known in view.players.items() if known.name},
            suspicion=view.suspicion,
        )

    def _note_outcome(self, row: Row, found: Findings) -> None:
        view = self.view
        if row.type in ("elimination", "reveal"):
            found.lapse("suspicion", row.player)
        if row.type == "elimination" and row.cause == "vote":
            if view.scored_at is not None and row.player in (view.suspicion or ()):
                self.decisive += [view.scored_at, row.n]
        elif row.type == "game_end":
            self.decisive.append(row.n)
            found.lapse("suspicion")

    def _check_privacy(self, row: Row, at: float, found: Findings) -> None:
        was, self.all_private = self.all_private, looks_all_private(self.private, self.messages, self.view.ended)
        if self.all_private and not was:
            self._raise([Cause("all_private")], row, at, found)
        elif was and not self.all_private:
            found.lapse("all_private")

    def _meet(self, players: Iterable[str], at: float, found: Findings) -> None:
        view = self.view
        for player in players:
            known = view.players.get(player, _STRANGER)
            plays = known.seated or not view.fixed_roster
            name, account = view.name(player), self._account(player)
            found.meet(Appearance(player, self.n, at, known.substitutes, name, account, plays))

    def _account(self, player: str) -> str | None:
        account = self.view.account(player)
        return None if any(account == it.pseudonym for it in self.redactions) else account

    def _raise(self, causes: Iterable[Cause], row: Row, at: float, found: Findings) -> None:
        for kind, player, text, value, before in causes:
            # Every server must give it the same id, also once an erasure has renamed its player.
            seats = row.suspicion if kind == "suspicion" else row.players
            seat = list(seats).index(player) if seats and player and player in seats else None
            name = xxh3_64_hexdigest(msgspec.json.encode([self.game, row.n, kind, seat, text]))
            alert = Alert(name, self.game, row.n, kind, at, "open", self.view.community, player)
            if player is not None:
                alert.account, alert.name = self._account(player), self.view.name(player)
            alert.text, alert.value, alert.before = excerpt(text, _ALERT_CHARACTERS), value, before
            alert.private = row.type == "private" and kind != "all_private"
            found.add(alert)


def summarise(
    predictions: Sequence[tuple[bytes, float]], redactions: Sequence[Redaction] = ()
) -> tuple[Summary, Findings]:
    """A whole game, from its predictions and their times."""
    rows = [read_row(body) for body, _ in predictions]
    summary, found = Summary.starting_at(rows[0], predictions[0][1]), Findings()
    summary.redactions = list(redactions)
    # A start that came late also says whose the earlier lines were.
    if start := next((row for row in rows if row.type == "game_start"), None):
        summary.view.community = start.community
        for row in rows[: rows.index(start)]:
            if row.player is not None and (account := (start.accounts or {}).get(row.player)):
                summary.view.players[row.player] = Player(account=account)
    for row, (_, at) in zip(rows, predictions, strict=True):
        summary.take(row, at, found)
    if summary.view.ended:
        summary.judge({row.n: body for row, (body, _) in zip(rows, predictions, strict=True)}.__getitem__)
    return summary, found


def excerpt(text: str, characters: int) -> str:
    return text if len(text) <= characters else text[: characters - 1] + "…"


encode_summary = msgspec.msgpack.Encoder().encode
decode_summary = msgspec.msgpack.Decoder(Summary).decode
