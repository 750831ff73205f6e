"""The events that game servers publish.

An optional field that was left out is `UNSET`, so that echoing an event adds nothing to it. `UNSET` is false.
"""

from typing import Annotated, Literal, get_args

from msgspec import UNSET, Meta, Struct, UnsetType

MAX_EVENT_BYTES = 256 * 1024
MAX_PLAYERS = 200
MAX_ROLES = 200
MAX_ALIASES = 16
MAX_ID_LENGTH = 256
OR_INTEGER = "or_integer"

Act = Literal[
    "greeting", "question", "directive", "promise", "confirmation", "denial", "assertion", "expressive", "other"
]
ACTS: tuple[Act, ...] = get_args(Act)
Kind = Literal["werewolf", "restaurant", "chat"]
Team = Literal["wolf", "village", "other"]
Flag = Literal["insult", "hate", "threat", "sexual", "self_harm", "personal_data", "spam", "listed"]

# An integer is valid on the wire for these two, and the decoder turns it into a string.
Name = Annotated[str, Meta(extra_json_schema={OR_INTEGER: True})]
Id = Annotated[Name, Meta(min_length=1, max_length=MAX_ID_LENGTH)]
Seq = Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)]
TeamSize = Annotated[int, Meta(ge=0, le=MAX_PLAYERS)]
Role = Annotated[str, Meta(max_length=MAX_ID_LENGTH, description="A role as free text, such as Town 2-shot Cop.")]
RoleName = Annotated[str, Meta(max_length=64)]
Absent = UnsetType | None


class BaseEvent(Struct, tag_field="type", kw_only=True, gc=False):
    game: Annotated[Id, Meta(description="Never reused for another game.")]
    seq: Annotated[Seq | None, Meta(description="Unique within the game. It makes a retry harmless.")] = None
    ts: Annotated[str | int | float | Absent, Meta(description="RFC 3339, or Unix seconds or milliseconds.")] = UNSET
    channel: Annotated[
        Name | Absent,
        Meta(description="The event is private unless this is absent, `public` or in `game_start.public`."),
    ] = UNSET


class RoleSetup(Struct, omit_defaults=True, gc=False):
    """One role of a game's `setup`."""

    team: Annotated[Team | Absent, Meta(description="Needed unless the role is well known.")] = UNSET
    count: Annotated[TeamSize | Absent, Meta(description="Exactly how many players have it.")] = UNSET
    max: Annotated[TeamSize | Absent, Meta(description="At most how many have it.")] = UNSET
    aliases: Annotated[list[RoleName], Meta(max_length=MAX_ALIASES)] | Absent = UNSET
    investigates: Annotated[bool | Absent, Meta(description="Whether it learns players' teams.")] = UNSET


Setup = dict[RoleName, TeamSize | RoleSetup]


class GameStart(BaseEvent, tag="game_start", kw_only=True):
    """Names the kind of game and its roster. Without a roster, whoever speaks is a player."""

    kind: Kind = "werewolf"
    players: Annotated[list[Id], Meta(max_length=MAX_PLAYERS)] | Absent = UNSET
    wolves: Annotated[TeamSize | Absent, Meta(description="The size of the hidden team.")] = UNSET
    names: Annotated[dict[str, str] | Absent, Meta(description="Player id to display name.")] = UNSET
    parts: Annotated[dict[str, str] | Absent, Meta(description="Player id to public part, such as waitress.")] = UNSET
    menu: list[str] | Absent = UNSET
    public: Annotated[list[Name] | Absent, Meta(description="The channels that every player can read.")] = UNSET
    moderated: Annotated[list[Name] | Absent, Meta(description="Private channels to check for harm.")] = UNSET
    community: Annotated[Id | Absent, Meta(description="Whose game it is.")] = UNSET
    accounts: Annotated[dict[str, Id] | Absent, Meta(description="Player id to the person's account.")] = UNSET
    setup: (
        Annotated[Setup, Meta(max_length=MAX_ROLES, description="The roles in play, each with its count or details.")]
        | Absent
    ) = UNSET

    def __post_init__(self) -> None:
        if self.setup:
            from .roles import roles_of  # It needs this module's types.

            roles_of(self.setup)


class Message(BaseEvent, tag="message", kw_only=True):
    """A line of chat. An event with no `type` is a message."""

    player: Annotated[Id | None, Meta(description="Null if anonymous.")]
    text: str
    to: Annotated[Name | Absent, Meta(description="The player replied to or addressed.")] = UNSET


class Edit(BaseEvent, tag="edit", kw_only=True):
    """New words for an earlier message. It is as private as that message, and moves no score."""

    of_seq: Annotated[Seq, Meta(description="The message's `seq`.")]
    player: Id | None
    text: str


class Delete(BaseEvent, tag="delete", kw_only=True):
    """An earlier message was removed."""

    of_seq: Annotated[Seq, Meta(description="The message's `seq`.")]


class Action(BaseEvent, tag="action", kw_only=True):
    """Something a player does, such as PUTDOWN, EAT or GIVE, or a trial's GUILTY, INNOCENT or ABSTAIN."""

    player: Id
    action: str
    object: Name | Absent = UNSET
    target: Name | Absent = UNSET


class Phase(BaseEvent, tag="phase", kw_only=True):
    """Day or night begins, and standing votes are cleared."""

    phase: Literal["day", "night"]


class Vote(BaseEvent, tag="vote", kw_only=True):
    """Replaces the player's standing vote. A null target withdraws it, or abstains with `abstain`."""

    player: Id
    target: Id | None = None
    abstain: bool | Absent = UNSET


class Elimination(BaseEvent, tag="elimination", kw_only=True):
    """A player leaves the game, perhaps with their team shown."""

    player: Id
    cause: Literal["vote", "night", "other"] = "other"
    team: Team | Absent = UNSET
    role: Role | Absent = UNSET


class Reveal(BaseEvent, tag="reveal", kw_only=True):
    """A player's team or role is announced without a death. It is strong evidence, not certainty."""

    player: Id
    team: Team | Absent = UNSET
    role: Role | Absent = UNSET

    def __post_init__(self) -> None:
        if not (self.team or self.role):
            raise ValueError("a `reveal` needs `team` or `role`")


class Join(BaseEvent, tag="join", kw_only=True):
    """A new or revived player."""

    player: Id
    wolves: Annotated[TeamSize | Absent, Meta(description="The hidden team's size from now on, dead included.")] = UNSET


class Alias(BaseEvent, tag="alias", kw_only=True):
    """The player's seat is now also called `name`."""

    player: Id
    name: Id
    substitute: Annotated[bool | Absent, Meta(description="True when another person takes the seat.")] = UNSET
    account: Annotated[Id | Absent, Meta(description="Who holds the seat from now on.")] = UNSET


class Profile(BaseEvent, tag="profile", kw_only=True):
    """Free text that a player wrote about themselves before the game."""

    player: Id
    text: str


class Label(BaseEvent, tag="label", kw_only=True):
    """A moderator's correction of a message's act, its flags, or both."""

    of: Annotated[int, Meta(ge=0, description="The `n` of a public message in this game.")]
    act: Act | Absent = UNSET
    flags: Annotated[list[Flag] | Absent, Meta(description="The right flags. Empty means harmless.")] = UNSET

    def __post_init__(self) -> None:
        if not (self.act or isinstance(self.flags, list)):
            raise ValueError("a `label` needs `act` or `flags`")


class GameEnd(BaseEvent, tag="game_end", kw_only=True):
    """The game is over. Its answers teach later models and never move this game's scores."""

    winner: Id | Absent = UNSET
    teams: Annotated[dict[str, Team] | Absent, Meta(description="Player id to final team.")] = UNSET
    roles: Annotated[dict[str, Role] | Absent, Meta(description="Player id to final role.")] = UNSET
    ratings: Annotated[
        dict[str, list[str] | str] | Absent, Meta(description="Player id to the free-text tags that others gave.")
    ] = UNSET


Line = Message | Edit
Event = (
    GameStart | Line | Delete | Action | Phase | Vote | Elimination | Reveal | Join | Alias | Profile | Label | GameEnd
)
