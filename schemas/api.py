"""The bodies of the HTTP API. Times are Unix seconds."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from .events import Kind, Seq
from .learning import Standing


class Fate(Struct, omit_defaults=True, gc=False):
    """What became of one event. A `failed` event was not acknowledged: send it again."""

    status: Literal["accepted", "repeat", "rejected", "failed"]
    prediction: Annotated[Any, Meta(description="An accepted event's prediction, when there is no Kafka.")] = None
    reason: str | None = None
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


class Alert(Struct, gc=False):
    """A reason to look at event `n`: a rude line, a sharp rise in suspicion, or a game with only private messages."""

    kind: Literal["rude", "rise", "private"]
    n: int
    at: float
    player: str | None = None
    value: Annotated[float, Meta(description="The line's rudeness, or the player's suspicion.")] = 0.0
    before: Annotated[float, Meta(description="The player's suspicion before the rise.")] = 0.0
    text: Annotated[str, Meta(description="The start of the rude line.")] = ""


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
    ended: bool = False
    phase: Literal["day", "night"] | None = None
    day: int = 0
    players: list[str] = []
    names: dict[str, str] = {}
    messages: Annotated[int, Meta(description="How many public messages there were.")] = 0
    private: Annotated[int, Meta(description="How many private events there were.")] = 0
    suspicion: dict[str, float] | None = None
    alerts: Annotated[list[Alert], Meta(description="Those not dismissed, the most pressing first.")] = []
    dismissed_at: float | None = None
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


class Version(Struct):
    """A model that has served. `verdict` is over its latest `games` whose truth is known."""

    version: str
    serving: bool
    added_at: float | None
    reason: str
    games: int
    verdict: Verdict | None


class ModelList(Struct):
    """Model versions, newest first, and the learner's record."""

    serving: str | None
    versions: list[Version]
    standings: list[Standing]


class RejectedEvent(Struct):
    """A rejection without the event's content, which may be private."""

    at: float
    game: str | None
    reason: str


class RejectionList(Struct):
    """The latest rejections, newest first."""

    rejections: list[RejectedEvent]


class Health(Struct, omit_defaults=True):
    status: Literal["ok", "failing"]
    reason: str | None = None


class Problem(Struct):
    """Why a request was refused."""

    error: str
