"""What comes out: one prediction for each accepted event."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

from .events import Act, Flag, Team

Probability = Annotated[float, Meta(ge=0, le=1)]
Move = Literal["accusation", "role_claim"]
Conflict = Literal["counter_claim", "role_taken", "false_check", "changed_claim"]


class Check(Struct, gc=False):
    """A result that the speaker reports as their own."""

    player: str
    team: Literal["wolf", "village"]


class Contradiction(Struct, gc=False):
    """Not all of `players` can have told the truth, given the events whose `n` is in `because`."""

    kind: Conflict
    players: list[str]
    because: list[int]


class Personality(Struct, gc=False):
    """How others are likely to rate a player. The traits are independent of each other."""

    good: Probability
    rude: Probability
    kind: Probability
    funny: Probability
    fast: Probability
    crazy: Probability


class Outputs(Struct, kw_only=True, omit_defaults=True, gc=False):
    """What the models make of an event."""

    act: Annotated[Act | None, Meta(description="A message's speech act.")] = None
    act_p: Annotated[Probability | None, Meta(description="The probability that `act` is right.")] = None
    rude: Annotated[Probability | None, Meta(description="A message's rudeness.")] = None
    harm: Annotated[
        dict[Flag, Probability] | None, Meta(description="A line's chance of each kind of harm, from 0.01 up.")
    ] = None
    flags: Annotated[list[Flag] | None, Meta(description="The kinds of harm that a line or a name shows.")] = None
    flagged_names: Annotated[
        dict[str, list[Flag]] | None, Meta(description="On a start, join or alias: whose name has which `flags`.")
    ] = None
    moves: Annotated[list[Move] | None, Meta(description="What a werewolf message does in the game.")] = None
    suspicion: Annotated[
        dict[str, Probability] | None, Meta(description="Each living player's chance of being on the hidden team.")
    ] = None
    accused: Annotated[list[str] | None, Meta(description="Whom the speaker says is bad, where known.")] = None
    defended: Annotated[list[str] | None, Meta(description="Whom the speaker says is good.")] = None
    claimed_role: Annotated[str | None, Meta(description="The role that the speaker claims, or `town`.")] = None
    retracted_role: Annotated[str | None, Meta(description="The speaker's earlier claim, now taken back.")] = None
    checks: list[Check] | None = None
    contradictions: Annotated[list[Contradiction] | None, Meta(description="Those that this event exposes.")] = None
    team: Annotated[Team | None, Meta(description="What a shown `role` gives, if the event left it out.")] = None
    voted_out: Annotated[
        dict[str, Probability] | None, Meta(description="On votes: each player's chance of being voted out today.")
    ] = None
    personality: dict[str, Personality] | None = None
    codes: Annotated[dict[str, str] | None, Meta(description="Coder name to the label it gives a message.")] = None
    traits: Annotated[dict[str, float] | None, Meta(description="Attributes estimated from a profile.")] = None
    choices: Annotated[dict[str, str] | None, Meta(description="One-shot game to the predicted action.")] = None


class Analysis(Outputs, kw_only=False):
    """The fields that a prediction adds to the event it echoes."""

    n: Annotated[int, Meta(ge=0, description="Counts the game's accepted events from 0.")]
    model: Annotated[str, Meta(description="The model's content hash, fixed at the game's first event.")]


class Private(Struct, tag_field="type", tag="private", gc=False):
    """Stands in for a private event, and shows nothing of it, unless it is a flagged line in a moderated channel."""

    game: str
    seq: int | None
    player: str | UnsetType | None = UNSET
    channel: str | UnsetType = UNSET
    text: str | UnsetType = UNSET


class Repeat(Struct, frozen=True):
    """The event's `seq` was seen before with the same content, so nothing changed."""

    game: str
    seq: int


class Rejection(Struct, frozen=True):
    """The event was refused. `reason` names the field, and the rest is set wherever it could be read."""

    reason: str
    game: str | None = None
    type: str | None = None
    seq: int | None = None

    def __str__(self) -> str:
        """Which event it was, and the reason."""
        known = [f"{name} {value!r}" for name in ("game", "type", "seq") if (value := getattr(self, name)) is not None]
        return f"{self.reason} ({', '.join(known)})" if known else self.reason
