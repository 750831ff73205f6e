"""Which rows of a table are private, going by its column of channels and by marks such as a `type` of whisper."""

import re
from collections.abc import Iterator
from itertools import chain

from msgspec import UNSET, UnsetType

from ...schemas.events import GameStart
from ..tables import Row, Table
from .privacy import channel_key, is_listed, may_be_secret, sounds_public
from .source import Source
from .spill import spilled

CHANNEL_NAMES = ("channel", "channel name", "chat channel", "chan", "channel id")
_KIND_NAMES = (
    *("type", "event", "event type", "message type", "msg type", "chat type", "channel type"),
    *("visibility", "scope", "audience", "privacy"),
)
_FLAG_NAMES = ("private", "is private", "whisper", "is whisper", "secret", "is dm", "dm", "pm")
PRIVACY_NAMES = (*CHANNEL_NAMES, *_KIND_NAMES, *_FLAG_NAMES)
_ROOM_NAMES = (*CHANNEL_NAMES, "room", "room id", "group", "group id", "conversation", "conversation id", "chat id")
# oTree puts the session and the app before a channel's name, and an app may well be called `private_value`.
_APP_PREFIX = re.compile(r"^\d+-\w+-")
_NO = ("", "0", "0.0", "no", "n", "false", "f", "na", "nan", "null", "none")
_NAMES_SHOWN = 20
_NAMES_REMEMBERED = 10_000


class Channels:
    """Where a channel or a room is among the `game` columns, each is a game, and is private only if it sounds so."""

    def __init__(self, source: Source, table: Table, text: int, game: tuple[int, ...]) -> None:
        def places(names: tuple[str, ...]) -> list[int]:
            return [place for name in names if (place := table.find(name)) is not None]

        self._source = source
        self._text = text
        self._channel = next((place for place in places(CHANNEL_NAMES) if place not in game), None)
        self._kinds = [*places(_KIND_NAMES), *(place for place in places(_ROOM_NAMES) if place in game)]
        self._flags = places(_FLAG_NAMES)
        self._start_lists = table.find("public")
        self._only: str | None = None
        self._listed_by_game: dict[str, dict[str, str]] = {}
        self._secret: dict[str, bool] = {}
        self._public: dict[str, bool] = {}
        self._noted: set[str] = set()
        self.matter = bool(self._channel is not None or self._kinds or self._flags)

    def settle(self, rows: Iterator[Row]) -> Iterator[Row]:
        """Holds the rows back until it is known which channels are public, and refuses the table if it never is."""
        place = self._channel
        if place is None or self._source.options.public:
            return rows
        unknown: dict[str, str] = {}

        def until_public() -> Iterator[Row]:
            for row in rows:
                yield row
                cells = row[1]
                name, is_talk = cells[place], cells[self._text] and not self._mark(cells)
                if (self._start_lists is not None and cells[self._start_lists]) or (is_talk and self._is_public(name)):
                    unknown.clear()
                    return
                if is_talk and len(unknown) <= _NAMES_SHOWN and channel_key(name) not in CHANNEL_NAMES:
                    unknown.setdefault(channel_key(name), name)

        held = spilled(until_public())
        if len(unknown) > 1 or any(map(may_be_secret, unknown.values())):
            names = ", ".join([repr(name[:60]) for name in unknown.values()][:_NAMES_SHOWN])
            raise self._source.error(
                f"it is not clear which channels are public; found {names}{', ...' * (len(unknown) > _NAMES_SHOWN)}. "
                "Name each that every player could read with --public, or make each a game with --game-column"
            )
        self._only = next(iter(unknown), None)
        return chain(held, rows)

    def open(self, start: GameStart) -> None:
        self._listed_by_game.setdefault(start.game, {channel_key(name): name for name in start.public or ()})

    def of(self, cells: list[str], game: str, line: int) -> tuple[str | UnsetType, bool]:
        """The row's `channel` as an event, and whether it is private."""
        name = "" if self._channel is None else cells[self._channel]
        listed = name and game in self._listed_by_game and self._listed_by_game[game].get(channel_key(name))
        public = self._is_public(name)
        if mark := self._mark(cells):
            name = mark if public or listed else name
        elif public:
            return UNSET, False
        elif listed:
            return listed, False
        if name in self._noted or len(self._noted) < _NAMES_SHOWN:
            self._noted.add(name)
            self._source.note(line, f"rows marked {name[:60]!r} are private; if they are not, give that as --public")
        return name, True

    def _is_public(self, name: str) -> bool:
        if (public := self._public.get(name)) is None:
            public = not name or sounds_public(name) or is_listed(self._source, name)
            if len(self._public) < _NAMES_REMEMBERED:
                self._public[name] = public
        return public or channel_key(name) == self._only

    def _mark(self, cells: list[str]) -> str:
        for place in self._kinds:
            if (secret := self._secret.get(word := cells[place])) is None:
                secret = may_be_secret(_APP_PREFIX.sub("", word)) and not is_listed(self._source, word)
                if len(self._secret) < _NAMES_REMEMBERED:
                    self._secret[word] = secret
            if secret:
                return word
        for place in self._flags:
            if cells[place].lower() not in _NO and not is_listed(self._source, "private"):
                return "private"
        return ""
