"""The parts of a prediction that views read."""

import msgspec

from ...schemas.events import Setup
from ...schemas.predictions import Check, Contradiction


class Row(msgspec.Struct, gc=False):
    """Any type of prediction. A field that its type lacks has its default."""

    game: str
    type: str
    n: int
    model: str
    seq: int | None = None
    channel: str | None = None
    player: str | None = None
    suspicion: dict[str, float] | None = None

    text: str = ""
    act: str | None = None
    rude: float = 0.0
    harm: dict[str, float] | None = None
    flags: list[str] | None = None
    flagged_names: dict[str, list[str]] | None = None
    moves: list[str] | None = None
    claimed_role: str | None = None
    retracted_role: str | None = None
    checks: list[Check] | None = None
    contradictions: list[Contradiction] | None = None
    of: int | None = None
    of_seq: int | None = None

    kind: str = "werewolf"
    community: str | None = None
    players: list[str] | None = None
    names: dict[str, str] | None = None
    accounts: dict[str, str] | None = None
    setup: Setup | None = None

    name: str = ""
    account: str | None = None
    substitute: bool | None = None

    phase: str = ""
    action: str = ""
    object: str | None = None
    target: str | None = None
    cause: str = "other"
    team: str | None = None
    role: str | None = None

    winner: str | None = None
    teams: dict[str, str] | None = None
    roles: dict[str, str] | None = None


read_row = msgspec.json.Decoder(Row).decode
