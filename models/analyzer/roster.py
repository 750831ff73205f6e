"""Who sits at a game's table, and what they are called."""

from itertools import compress

import numpy as np

from ...schemas.codec import InvalidEvent, encode
from ...schemas.events import MAX_PLAYERS
from ..base.compiled import Direct
from ..base.scratch import scratch
from ..base.text.name_kernel import MAX_NAME_LENGTH, add_name, empty_keys
from ..base.text.word_kernel import prepare

_MAX_ALIASES = 8
_add_name = Direct(add_name)


class Roster:
    """A player's seat is their index in `players`, and never changes."""

    __slots__ = ("fixed", "labels", "names", "players", "seat_of")

    def __init__(self, players: list[str], names: list[list[str]], fixed: bool) -> None:
        self.players = players
        self.names = names
        self.fixed = fixed
        self.labels = list(map(_label, players))
        self.seat_of: dict[str | None, int] = {player: seat for seat, player in enumerate(players)}

    @property
    def full(self) -> bool:
        return len(self.players) >= MAX_PLAYERS

    def add(self, players: list[str], field: str) -> None:
        """Seats those who are new. Changes nothing if there are too many."""
        new = [player for player in dict.fromkeys(players) if player not in self.seat_of]
        if len(self.players) + len(new) > MAX_PLAYERS:
            raise InvalidEvent(f"`{field}` would take the game past its limit of {MAX_PLAYERS} players")
        for player in new:
            self.seat_of[player] = len(self.players)
            self.players.append(player)
            self.labels.append(_label(player))
            self.names.append([player[:MAX_NAME_LENGTH]])

    def also_call(self, seat: int, name: str) -> None:
        """Keeps a seat's first name and its latest few."""
        name = name[:MAX_NAME_LENGTH]
        # A bare number is more often a count than a player, so it is a name only while there is no other.
        known = [old for old in self.names[seat] if old != name and not old.isdigit()]
        self.names[seat] = [*known[:1], *known[1:][1 - _MAX_ALIASES :], name]

    def name_keys(self) -> np.ndarray:
        """The table in which `tokenize` looks names up."""
        spelled = [(prepare(name), seat) for seat, names in enumerate(self.names) for name in names]
        keys = empty_keys(sum(len(name) for name, _ in spelled))
        tokens = scratch.tokens
        for name, seat in spelled:
            _add_name.call(keys, name, seat, tokens)
        return keys

    def board(self, alive: list[bool]) -> bytearray:
        """A JSON object with a blank figure for each living player.

        The kernel overwrites the figures, which is several times cheaper than building and encoding a dict per event.
        """
        return bytearray(b"{%b}" % b",".join(compress(self.labels, alive)))


def _label(player: str) -> bytes:
    return encode(player) + b":0.000000"
