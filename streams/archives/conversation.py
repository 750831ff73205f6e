"""What the readers of chat apps' exports share: who is who, who was replied to, and parts in several files."""

from collections.abc import Hashable
from typing import Generic, TypeVar

from msgspec import UNSET, UnsetType

from ...schemas.events import Message
from .people import Accounts, plain
from .source import Source

_REMEMBERED = 50_000

T = TypeVar("T")


class Recent(Generic[T]):
    """A mapping that keeps at least its last 50,000 keys."""

    def __init__(self) -> None:
        self._new: dict[Hashable, T] = {}
        self._old: dict[Hashable, T] = {}

    def get(self, key: Hashable) -> T | None:
        return self._new.get(key) or self._old.get(key)

    def put(self, key: Hashable, value: T) -> None:
        if len(self._new) >= _REMEMBERED:
            self._old, self._new = self._new, {}
        self._new[key] = value


class Conversation:
    def __init__(self, source: Source, game: str) -> None:
        source.kind = "chat"
        self.game = game
        self.accounts = Accounts(source)
        self.authors: Recent[str | None] = Recent()
        self.seen: Recent[bool] = Recent()
        self._source = source
        self._hides_bots = not source.options.players and source.options.kind_or("chat") == "werewolf"

    @classmethod
    def resumed(cls, source: Source, game: str, place: Hashable) -> "Conversation":
        """Goes on with the file before, if that was from the same `place`."""
        last_place, last = source.carried.get("conversation", (None, None))
        if last and place is not None and place == last_place:
            source.resumed.add(game)
            source.kind, last._source = "chat", source
            return last
        source.carried["conversation"] = place, (conversation := cls(source, game))
        return conversation

    def message(
        self, line: int, ts: str | float | None, player: str | None, text: str, to: str | None = None, bot: bool = False
    ) -> Message | None:
        """None if there is no text, in which case the line is skipped."""
        if not (text := plain(text).strip()):
            self._source.skip(line, "message with no text")
            return None
        if bot and self._hides_bots:
            self._source.note(
                line, "a bot's messages are anonymous, so that it is no suspect; --players overrides this"
            )
            player = None
        addressee: str | UnsetType = to if to and to != player else UNSET
        return Message(game=self.game, ts=ts or UNSET, player=player, text=text, to=addressee)
