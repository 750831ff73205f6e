"""The bodies of the HTTP API. Times are Unix seconds."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from .events import Kind, Seq
from .learning import Standing
from .moderation import MAX_NOTE_LENGTH, Alert, AuditEntry, ChatLine, Ruling

MAX_DECISIONS = 1000


class Fate(Struct, omit_defaults=True, gc=False):
    """What became of one event. A `failed` event was not acknowledged: send it again."""

    status: Literal["accepted", "repeat", "rejected", "failed"]
    prediction: Annotated[Any, Meta(description="An accepted event's prediction, when there is no Kafka.")] = None
    reason: str | None = None
    game: Annotated[str | None, Meta(description="A rejected event's game, type and `seq`, if they can be read.")] = (
        None
    )
    type: str | None = None
    seq: int | None = None
    index: Annotated[int | None, Meta(description="A rejected event's place in the request, from 0.")] = None
    line: Annotated[int | None, Meta(description="Its line, from 1, if the body is JSON Lines.")] = None
    event: Annotated[str | None, Meta(description="Its bytes, as text.")] = None


class Receipt(Struct):
    """The reply to a publisher, with one result for each event, in order."""

    accepted: int
    repeats: int
    rejected: int
    failed: int
    results: list[Fate]


class Verdict(Struct):
    """How the model and the village did at the votes that eliminated someone."""

    rounds: int
    model_hits: Annotated[float, Meta(description="Votes before which the top suspect was a wolf. Ties share a hit.")]
    village_hits: Annotated[int, Meta(description="Votes that eliminated a wolf.")]
    chance: Annotated[float, Meta(description="The share of hits that guessing would get.")]
    auc: float


class GameSummary(Struct):
    """A game as of its latest prediction."""

    game: str
    model: str
    n: int
    first: Annotated[int, Meta(description="The `n` of the earliest prediction that is kept.")]
    started_at: float
    updated_at: float
    kind: Kind = "werewolf"
    community: str | None = None
    ended: bool = False
    expired: Annotated[bool, Meta(description="It never ended, and has been quiet for too long to go on.")] = False
    revision: Annotated[int, Meta(description="Grows when an erasure rewrites predictions that were kept.")] = 0
    phase: Literal["day", "night"] | None = None
    phase_title: Annotated[str | None, Meta(description="Such as `Night 1`.")] = None
    day: int = 0
    players: list[str] = []
    names: dict[str, str] = {}
    messages: Annotated[int, Meta(description="How many public messages there were.")] = 0
    private: Annotated[int, Meta(description="How many private events there were.")] = 0
    suspicion: dict[str, float] | None = None
    open_alerts: int = 0
    alerts: Annotated[list[Alert], Meta(description="The most pressing open ones. `/alerts?game=` has all.")] = []
    verdict: Verdict | None = None


class GameCounts(Struct):
    """How many games match the search, under each filter."""

    all: int
    attention: int
    live: int
    ended: int


class GameList(Struct):
    """Games, those that most need attention first."""

    games: list[GameSummary]
    counts: GameCounts
    now: float


class Dismissal(Struct):
    through: Annotated[Seq, Meta(description="Alerts up to this `n` are dismissed; later ones stay.")] = 2**63 - 1


class AlertList(Struct):
    """A page of the queue: the gravest kind first, and within a kind the newest."""

    alerts: list[Alert]
    counts: Annotated[dict[str, int], Meta(description="How many of each kind match every filter but `kind`.")]
    next: Annotated[str | None, Meta(description="Give it as `after` for the next page.")]
    now: float


class Decision(Struct):
    decision: Ruling
    note: Annotated[str, Meta(max_length=MAX_NOTE_LENGTH)] | None = None
    harmless: Annotated[bool, Meta(description="With `dismissed`: the flag was wrong, which teaches the model.")] = (
        False
    )

    def __post_init__(self) -> None:
        if self.harmless and self.decision != "dismissed":
            raise ValueError("`harmless` goes only with the decision `dismissed`")


class Decisions(Decision, kw_only=True):
    """One decision on several alerts, made for all of them or for none."""

    alerts: Annotated[list[str], Meta(min_length=1, max_length=MAX_DECISIONS)]


class Decided(Struct):
    alerts: list[Alert]


class AccountSummary(Struct):
    """A person within a community."""

    account: str
    community: str | None
    names: list[str]
    offences: Annotated[int, Meta(description="Their harm alerts that are not dismissed.")]


class AccountList(Struct):
    """Accounts, those with the most offences first."""

    accounts: list[AccountSummary]
    next: Annotated[int | None, Meta(description="Give it as `offset` for the next page.")]


class AccountGame(Struct):
    game: str
    started_at: float
    names: list[str]
    spectator: bool


class Account(AccountSummary):
    """Each list holds the latest 200. `/alerts?account=` and `/audit?account=` page through all."""

    game_count: int
    games: list[AccountGame]
    alerts: list[Alert]
    decisions: list[AuditEntry]


class SearchResults(Struct):
    """Accounts with a matching name, on the first page, and lines with every word, newest first."""

    accounts: list[AccountSummary]
    lines: list[ChatLine]
    next: Annotated[int | None, Meta(description="Give it as `after` for more lines.")]


class Audit(Struct):
    """Who did what, newest first."""

    audit: list[AuditEntry]
    next: Annotated[int | None, Meta(description="Give it as `after` for the next page.")]


class GameExport(Struct):
    """All that is kept of one game. `predictions` are as `/stream` gives them."""

    game: GameSummary
    exported_at: float
    exported_by: str
    lines: list[ChatLine]
    alerts: list[Alert]
    decisions: Annotated[list[AuditEntry], Meta(description="Decisions and corrections, oldest first.")]
    predictions: list[Any]


class Viewer(Struct, frozen=True):
    """Whom the token belongs to. With no `communities`, they moderate all."""

    name: str
    admin: bool
    communities: tuple[str, ...] = ()
    accounts: tuple[str, ...] = ()


class Status(Struct):
    """Whether what the server shows is up to date."""

    now: float
    trouble: Annotated[str | None, Meta(description="Why it is not, in a phrase that is fit to show.")]
    current_at: Annotated[float | None, Meta(description="When it was last known to be up to date.")]
    me: Viewer
    open: Annotated[dict[str, int], Meta(description="Open alerts by kind.")]


class Version(Struct):
    """A model that has served. `verdict` is over its latest `games` whose truth is known."""

    version: str
    serving: bool
    added_at: float | None
    reason: str
    games: int
    verdict: Verdict | None
    stranger: Annotated[bool, Meta(description="Its suspicion has learned nothing from this community.")] = False


class ModelList(Struct):
    """Model versions, newest first, and the learner's record."""

    serving: str | None
    versions: list[Version]
    standings: list[Standing]
    verdict: Annotated[Verdict | None, Meta(description="Over the latest `judged_games`, under any version.")] = None
    judged_games: int = 0


class RejectedEvent(Struct):
    """A rejection without the event's content, which may be private."""

    at: float
    game: str | None
    reason: str
    type: str | None = None
    seq: int | None = None


class RejectionGroup(Struct):
    """Rejections whose reasons differ only in their numbers. `reason` and `at` are the latest one's."""

    reason: str
    at: float
    count: int
    games: Annotated[list[str], Meta(description="The latest few.")]


class RejectionList(Struct):
    """The latest rejections, newest first. `groups` and `kept` cover all that are kept, whatever the limit."""

    rejections: list[RejectedEvent]
    groups: list[RejectionGroup]
    kept: int
    full: Annotated[bool, Meta(description="As many are kept as can be, so older ones may have been dropped.")]


class Health(Struct, omit_defaults=True):
    status: Literal["ok", "failing"]
    reason: str | None = None


class Problem(Struct):
    """Why a request was refused."""

    error: str
