"""What in a prediction calls for a moderator."""

from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from ....schemas.moderation import HARM_KINDS, AlertKind
from ....streams.views.rows import Row

SHARP_RISE = 0.2
# A player's baseline follows a fall at once and closes this share of a rise with each event.
_BASELINE_PULL = 0.08
_RUDE_FROM = 0.7
# Everyone has heard what the server announced, so the scores that follow from it are no news.
_ANNOUNCEMENTS = ("reveal", "elimination", "game_start", "join")


class Cause(NamedTuple):
    kind: AlertKind
    player: str | None = None
    text: str = ""
    value: float = 0.0
    before: float = 0.0


def harms(row: Row) -> Iterator[Cause]:
    """One for each flag, whether on a line or on a name."""
    for kind in HARM_KINDS:
        if kind in (row.flags or ()) and row.type != "label":
            value = (row.harm or {}).get(kind, 1.0)
            if row.flagged_names is None:
                yield Cause(kind, row.player, row.text, value)
            for player, flags in (row.flagged_names or {}).items():
                if kind in flags:
                    yield Cause(kind, player, row.name or (row.names or {}).get(player, player), value)
    # Stored predictions from before the harm model have only `rude`.
    if row.rude >= _RUDE_FROM and not (row.harm or row.flags):
        yield Cause("insult", row.player, row.text, row.rude)


def may_harm(row: Row) -> bool:
    """A quick test, which spares nearly every prediction the call to `harms`."""
    return bool(row.flags) or row.rude >= _RUDE_FROM


class Rises(msgspec.Struct, array_like=True):
    """Watches one game's scores for a sharp rise above each player's recent level."""

    baseline: dict[str, float] = {}

    def take(self, row_type: str, suspicion: dict[str, float]) -> list[Cause]:
        baseline, rises = self.baseline, []
        if row_type not in _ANNOUNCEMENTS and len(baseline) == len(suspicion):
            for player, score in suspicion.items():
                if (level := baseline.get(player)) is None:
                    break
                if score <= level:
                    baseline[player] = score
                elif (rise := score - level) < SHARP_RISE:
                    baseline[player] = level + _BASELINE_PULL * rise
                else:
                    baseline[player] = score
                    rises.append(Cause("suspicion", player, "", score, level))
            else:
                return rises
        # There was an announcement, or the players have changed.
        self.baseline = dict(suspicion)
        return []
