"""Follows IRC nicks, so that a player stays one player."""

from collections.abc import Iterable
from functools import lru_cache

_SAME_ON_IRC = str.maketrans("[]\\^", "{}|~")


@lru_cache(4096)
def folded(nick: str) -> str:
    return nick.lower().translate(_SAME_ON_IRC)


class Nicks:
    """A seat is named after its first nick."""

    def __init__(self, seats: Iterable[str] = ()) -> None:
        self._seats = {folded(seat): seat for seat in seats}

    def seat(self, nick: str) -> str | None:
        return self._seats.get(folded(nick))

    def add(self, nick: str) -> str:
        self._seats[folded(nick)] = nick
        return nick

    def rename(self, old: str, new: str, certain: bool) -> str | None:
        """The seat that has the new nick, if any.

        A change that may be faked takes no nick from another seat, and leaves the old nick working.
        """
        seat = self.seat(old)
        if seat is None or (not certain and self.seat(new) not in (None, seat)):
            return None
        if certain:
            del self._seats[folded(old)]
        self._seats[folded(new)] = seat
        return seat
