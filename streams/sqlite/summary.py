"""Folds a game's predictions into the summary that lists show, and decides when the game needs attention."""

import math
from collections.abc import Iterable

import msgspec

from ...models.training.scoring import judge_game
from ...schemas.api import Alert, GameSummary, Verdict
from ...schemas.events import MAX_PLAYERS

RUDE_FROM = 0.7
SHARP_RISE = 0.2
# A player's baseline follows a fall at once and closes this share of a rise with each event.
_BASELINE_PULL = 0.08
_HALF_LIFE = 1800.0
_ALERTS_KEPT = 10
_PRIVATE_EVENTS_TO_ALERT = 25
_SHOWN_CHARACTERS = 160


class Row(msgspec.Struct, gc=False):
    """The parts of a prediction that a digest reads."""

    game: str
    type: str
    n: int
    model: str
    player: str | None = None
    text: str = ""
    rude: float = 0.0
    suspicion: dict[str, float] | None = None
    kind: str = ""
    players: list[str] | None = None
    names: dict[str, str] | None = None
    name: str = ""
    phase: str = ""
    cause: str = ""


read_row = msgspec.json.Decoder(Row).decode


class Digest(msgspec.Struct, array_like=True):
    summary: GameSummary
    fixed_roster: bool = False
    baseline: dict[str, float] = {}
    scored_at: int | None = None
    decisive: list[int] = []
    """The `n` of each prediction that `judge` needs: the votes' outcomes, the scores before them, and the end."""

    @classmethod
    def starting_at(cls, row: Row, at: float) -> "Digest":
        return cls(GameSummary(row.game, row.model, n=row.n, first=row.n, started_at=at, updated_at=at))

    def take(self, row: Row, at: float) -> None:
        summary = self.summary
        summary.n, summary.updated_at = row.n, at
        if row.type == "message":
            self._hear(row, at)
        elif row.type == "private":
            summary.private += 1
            if summary.private == _PRIVATE_EVENTS_TO_ALERT:
                self._check_privacy(row.n, at)
        elif not summary.ended:
            self._observe(row, at)
        if row.suspicion is not None and not summary.ended:
            self._rescore(row, row.suspicion, at)

    def _hear(self, row: Row, at: float) -> None:
        summary = self.summary
        summary.messages += 1
        if summary.messages == 1:
            summary.alerts = [alert for alert in summary.alerts if alert.kind != "private"]
        if not self.fixed_roster:
            self._seat(row.player)
        if row.rude >= RUDE_FROM:
            excerpt = row.text[:_SHOWN_CHARACTERS] + "…" * (len(row.text) > _SHOWN_CHARACTERS)
            self._raise(Alert("rude", row.n, at, row.player, row.rude, text=excerpt))

    def _observe(self, row: Row, at: float) -> None:
        summary = self.summary
        if row.type == "join" or not self.fixed_roster:
            self._seat(row.player)
        match row.type:
            case "game_start":
                summary.kind = row.kind  # pyright: ignore[reportAttributeAccessIssue]
                summary.suspicion = None
                self.fixed_roster = bool(row.players)
                summary.players = list(dict.fromkeys(row.players or summary.players))
                for player, name in (row.names or {}).items():
                    self._call(player, name)
            case "alias" if row.player in summary.players:
                self._call(row.player, row.name)
            case "phase":
                summary.phase = "day" if row.phase == "day" else "night"
                summary.day += row.phase == "day"
            case "elimination":
                self._drop_rises(row.player)
                if row.cause == "vote" and self.scored_at is not None and row.player in (summary.suspicion or ()):
                    self.decisive += [self.scored_at, row.n]
            case "game_end":
                summary.ended = True
                self.decisive.append(row.n)
                summary.alerts = [alert for alert in summary.alerts if alert.kind != "rise"]
                self._check_privacy(row.n, at)

    def _rescore(self, row: Row, suspicion: dict[str, float], at: float) -> None:
        previous, self.summary.suspicion, self.scored_at = self.summary.suspicion, suspicion, row.n
        baseline = self.baseline
        if previous is None or previous.keys() != suspicion.keys():
            self.baseline = dict(suspicion)
            if previous and row.type == "elimination":
                self._check_survivors(row.n, at, previous, suspicion)
            return
        for player, score in suspicion.items():
            before = baseline[player]
            if score - before >= SHARP_RISE:
                self._raise_rise(Alert("rise", row.n, at, player, score, before))
                baseline[player] = score
            else:
                baseline[player] = score if score < before else before + _BASELINE_PULL * (score - before)

    def _check_survivors(self, n: int, at: float, previous: dict[str, float], suspicion: dict[str, float]) -> None:
        """A villager's death lifts every score, which surprises nobody. Only a rise beyond that counts."""
        lift = max(1.0, sum(suspicion.values()) / (sum(previous.get(player, 0) for player in suspicion) or 1))
        for player, score in suspicion.items():
            if score - lift * (before := previous.get(player, score)) >= SHARP_RISE:
                self._raise_rise(Alert("rise", n, at, player, score, before))

    def _raise_rise(self, alert: Alert) -> None:
        self._drop_rises(alert.player)
        self._raise(alert)

    def _seat(self, player: str | None) -> None:
        players = self.summary.players
        if player is not None and player not in players and len(players) < MAX_PLAYERS:
            players.append(player)

    def _call(self, player: str, name: str) -> None:
        if name and (player in self.summary.names or len(self.summary.names) < MAX_PLAYERS):
            self.summary.names[player] = name[:_SHOWN_CHARACTERS]

    def _check_privacy(self, n: int, at: float) -> None:
        summary = self.summary
        if summary.private and not summary.messages and not summary.alerts:
            self._raise(Alert("private", n, at))

    def _drop_rises(self, player: str | None) -> None:
        self.summary.alerts = [a for a in self.summary.alerts if (a.kind, a.player) != ("rise", player)]

    def _raise(self, alert: Alert) -> None:
        self.summary.alerts = sorted([alert, *self.summary.alerts], key=_urgency, reverse=True)[:_ALERTS_KEPT]

    def dismiss(self, through: int, at: float) -> None:
        self.summary.alerts = [alert for alert in self.summary.alerts if alert.n > through]
        self.summary.dismissed_at = at

    def judge(self, decisive: Iterable[bytes]) -> None:
        """Sets the verdict of an ended game, from the predictions that `decisive` lists."""
        verdict = judge_game([msgspec.json.decode(prediction) for prediction in decisive])
        self.summary.verdict = verdict and Verdict(*verdict)

    @property
    def attention(self) -> float | None:
        """The alerts' total urgency, on the same scale, or None if there are none."""
        if not self.summary.alerts:
            return None
        urgencies = [_urgency(alert) for alert in self.summary.alerts]
        total = urgencies[0] + math.log2(sum(2 ** (urgency - urgencies[0]) for urgency in urgencies))
        return total - 2 * self.summary.ended


def _urgency(alert: Alert) -> float:
    """The log of a weight that halves with age. All alerts age alike, so a stored order never goes stale."""
    weight = {"rude": 4 * alert.value, "rise": 4 * (alert.value - alert.before), "private": 1.0}[alert.kind]
    return math.log2(weight) + alert.at / _HALF_LIFE


def combined(verdicts: list[Verdict]) -> Verdict | None:
    """Several games' verdicts as one, with every vote counting alike."""
    if not (rounds := sum(verdict.rounds for verdict in verdicts)):
        return None
    return Verdict(
        rounds=rounds,
        model_hits=sum(verdict.model_hits for verdict in verdicts),
        village_hits=sum(verdict.village_hits for verdict in verdicts),
        chance=sum(verdict.chance * verdict.rounds for verdict in verdicts) / rounds,
        auc=sum(verdict.auc * verdict.rounds for verdict in verdicts) / rounds,
    )
