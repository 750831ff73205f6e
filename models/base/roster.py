"""Who sits at a game's table, and what they are called."""

import numpy as np

from .compiled import Direct
from .scratch import scratch
from .text.name_kernel import MAX_NAME_BYTES, MAX_NAME_LENGTH, add_id, add_name, empty_keys
from .text.word_kernel import prepare

_MAX_ALIASES = 8
_add_id, _add_name = Direct(add_id), Direct(add_name)


def _spelling(name: str) -> bytes:
    """The tokenizer takes only whole characters."""
    return prepare(name)[:MAX_NAME_BYTES].decode(errors="ignore").encode()


class Roster:
    """A player's seat is their index in `players`, and never changes."""

    __slots__ = ("fixed", "names", "players", "seat_of")

    def __init__(self, players: list[str], names: list[list[str]], fixed: bool) -> None:
        self.players = players
        self.names = names
        self.fixed = fixed
        self.seat_of: dict[str | None, int] = {player: seat for seat, player in enumerate(players)}

    def add(self, new: list[str]) -> None:
        for player in new:
            self.seat_of[player] = len(self.players)
            self.players.append(player)
            self.names.append([player[:MAX_NAME_LENGTH]])

    def also_call(self, seat: int, name: str) -> None:
        """Keeps a seat's first name and its latest few."""
        name = name[:MAX_NAME_LENGTH]
        known = [old for old in self.names[seat] if old != name]
        self.names[seat] = [*known[:1], *known[1:][1 - _MAX_ALIASES :], name]

    def name_keys(self) -> np.ndarray:
        """The table in which `tokenize` looks names up."""
        spelled = [(_spelling(name), seat) for seat, names in enumerate(self.names) for name in names]
        keys = empty_keys(sum(len(name) for name, _ in spelled) + len(self.players))
        tokens = scratch.tokens
        for name, seat in spelled:
            _add_name.call(keys, name, seat, tokens)
        for seat, player in enumerate(self.players):
            _add_id.call(keys, prepare(player), seat)
        return keys
