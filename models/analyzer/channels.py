"""Who may read a game's events."""

from msgspec import Struct

from ...schemas.events import Delete, Edit, Event, GameStart
from .ledger import Ledger

# A message's audience, as the ledger keeps it. From MODERATED on, it also says which of the moderated channels.
UNKNOWN, PUBLIC, PRIVATE, MODERATED = range(4)


class Channels(Struct, gc=False):
    """A channel is public, or moderated, only while every `game_start` seen for the game's id says so."""

    announced: bool = False
    public: frozenset[str] = frozenset()
    moderated: tuple[str, ...] = ()
    """As the first start listed them, so that their places never change."""
    withdrawn: frozenset[str] = frozenset()
    """Those of `moderated` that a later start left out."""

    def announce(self, start: GameStart) -> None:
        self.announced = True
        self.public = frozenset(start.public or ())
        self.moderated = tuple(start.moderated or ())

    def narrow(self, start: GameStart) -> None:
        self.public &= frozenset(start.public or ())
        self.withdrawn |= frozenset(self.moderated) - frozenset(start.moderated or ())

    def audience(self, event: Event, ledger: Ledger) -> int:
        if type(event) is Edit or type(event) is Delete:
            message = ledger.find(event.of_seq)
            known = message.audience if message else UNKNOWN
            if type(event) is Edit or known >= PRIVATE:
                return known or PRIVATE
        channel = event.channel
        if type(channel) is not str or channel == "public" or channel in self.public:
            return PUBLIC
        if type(event) is GameStart and channel in (event.public or ()):
            return PUBLIC
        return MODERATED + self.moderated.index(channel) if channel in self.moderated else PRIVATE

    def to_check(self, audience: int) -> str | None:
        """The audience's channel, if its lines are to be checked for harm."""
        channel = self.moderated[audience - MODERATED] if audience >= MODERATED else None
        return None if channel in self.withdrawn else channel
