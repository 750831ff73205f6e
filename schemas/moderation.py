"""Alerts, what moderators do about them, and the records that keep both. Times are Unix seconds."""

from typing import Annotated, Literal, get_args

from msgspec import Meta, Struct

from .events import Act

JOURNAL_FORMAT = 1
MAX_NOTE_LENGTH = 2000
SHARED_ADMIN, LOCAL_USER = "admin", "local"
"""Who acts with the shared moderate token, and who on a server that asks for no token."""

AlertKind = Literal[
    "self_harm", "threat", "sexual", "hate", "personal_data", "insult", "listed", "spam", "all_private", "suspicion"
]
ALERT_KINDS: tuple[AlertKind, ...] = get_args(AlertKind)
"""The most pressing first."""
HARM_KINDS = ALERT_KINDS[: ALERT_KINDS.index("all_private")]

AlertState = Literal["open", "dismissed", "warned", "muted", "banned", "lapsed"]
ALERT_STATES: tuple[AlertState, ...] = get_args(AlertState)
Ruling = Literal["dismissed", "warned", "muted", "banned", "reopened"]
Seat = tuple[str, int, int | None]
"""A hash of a game and a player's id, the `n` from which someone held it, and the `n` at which they were replaced."""


class AuditEntry(Struct, omit_defaults=True, gc=False):
    """One entry of the audit log."""

    id: str
    at: float
    by: Annotated[str, Meta(description="A moderator's name; `admin` for the shared token; `local` with no tokens.")]
    action: Literal["decision", "correction", "deletion", "erasure"]
    game: str | None = None
    community: str | None = None
    account: Annotated[str | None, Meta(description="Whom a decision is about, until they are erased.")] = None
    n: int | None = None
    alert: str | None = None
    kind: AlertKind | None = None
    decision: Ruling | None = None
    harmless: bool = False
    note: str = ""
    act: Annotated[Act | None, Meta(description="A correction's act.")] = None
    flags: Annotated[list[str] | None, Meta(description="A correction's flags.")] = None
    erased: Annotated[str | None, Meta(description="The SHA-256 of an erased account's id.")] = None
    games: Annotated[list[str] | None, Meta(description="The games that an erasure changed.")] = None
    seats: Annotated[list[Seat] | None, Meta(description="The seats that the account held in them.")] = None

    @property
    def withdrawn(self) -> list[str]:
        """The games that nothing more may be learned from."""
        return [self.game] if self.game and self.action == "deletion" else self.games or []


class ChatLine(Struct, gc=False):
    """A line of chat, under the name and account that its writer had then."""

    game: str
    n: int
    at: float
    player: str | None
    name: str | None
    account: str | None
    community: str | None
    text: str


class Alert(Struct, gc=False):
    """A reason to look at event `n`. `name` and `account` are those in use at that moment."""

    id: str
    game: str
    n: int
    kind: AlertKind
    at: float
    state: Annotated[AlertState, Meta(description="`lapsed`: its cause went away before anyone decided.")] = "open"
    community: str | None = None
    player: str | None = None
    account: str | None = None
    name: str | None = None
    text: Annotated[str, Meta(description="The flagged words.")] = ""
    value: Annotated[float, Meta(description="The probability of the harm, or the player's suspicion.")] = 0.0
    before: Annotated[float, Meta(description="The player's suspicion before the rise.")] = 0.0
    private: Annotated[bool, Meta(description="The line is from a private channel that is moderated.")] = False
    decision: Annotated[AuditEntry | None, Meta(description="The latest decision.")] = None
    offences: Annotated[int, Meta(description="In the queue: the account's harm alerts that are not dismissed.")] = 0
    context: Annotated[list[ChatLine], Meta(description="In the queue: the lines around it, itself included.")] = []
    spans: Annotated[list[tuple[int, int]], Meta(description="In the queue: the offending parts of `text`.")] = []

    def decided(
        self, id: str, at: float, by: str, decision: Ruling, note: str = "", harmless: bool = False
    ) -> AuditEntry:
        about = (self.game, self.community, self.account, self.n, self.id, self.kind)
        return AuditEntry(id, at, by, "decision", *about, decision, harmless, note)


class Moderator(Struct, frozen=True, omit_defaults=True):
    """With no `communities`, they moderate all. A removed moderator has no `token_hash`."""

    name: str
    token_hash: str | None = None
    admin: bool = False
    communities: tuple[str, ...] = ()
    accounts: tuple[str, ...] = ()


class JournalEntry(Struct, omit_defaults=True):
    """A record of the moderation journal. A later one with the same key replaces it."""

    format: int
    action: AuditEntry | None = None
    moderator: Moderator | None = None

    @classmethod
    def of(cls, change: AuditEntry | Moderator) -> "JournalEntry":
        if isinstance(change, AuditEntry):
            return cls(JOURNAL_FORMAT, action=change)
        return cls(JOURNAL_FORMAT, moderator=change)

    @property
    def key(self) -> str:
        return f"action/{self.action.id}" if self.action else f"moderator/{self.moderator and self.moderator.name}"
