"""Telegram Desktop's result.json, of one chat or of a whole account. Each chat is a game."""

import re
from collections import Counter
from collections.abc import Iterator

from msgspec import UNSET, Struct, field

from ...schemas.events import Message
from .json_walk import JsonWalk
from .people import Accounts, plain
from .privacy import passes_over
from .source import Entry, Source
from .times import Clock

EXPECTED = "Telegram Desktop's result.json, with `messages` or `chats`"
# A "private_group" is any group that needs an invitation, which is where games are played.
_PRIVATE_TYPES = ("personal_chat", "bot_chat", "saved_messages", "replies", "verification_codes")
_KEYS = re.compile(r'"(?:messages|chats|left_chats|personal_information|contacts|frequent_contacts)"\s*:')


class _Piece(Struct):
    text: str = ""


class _Post(Struct):
    type: str
    date: str | None = None
    date_unixtime: str | int | None = None
    sender: str | None = field(name="from", default=None)
    from_id: str | int | None = None
    text: str | list[str | _Piece] | None = None
    text_entities: list[_Piece] | None = None


def recognises(source: Source) -> bool:
    return source.head.lstrip().startswith("{") and bool(_KEYS.search(source.head))


def read(source: Source) -> Iterator[Entry]:
    source.kind = "chat"
    walk = JsonWalk(source)
    games: Counter[str] = Counter()
    while walk.peek():
        yield from _chat(source, walk, games, is_root=True)


def _chat(source: Source, walk: JsonWalk, games: Counter[str], is_root: bool) -> Iterator[Entry]:
    about: dict[str, object] = {}
    for key in walk.members():
        if key in ("name", "id", "type"):
            about[key] = walk.value()
        elif key == "messages" and not _passes_over(source, about, is_root):
            name = "-".join(str(about[part])[:100] for part in ("name", "id") if about.get(part)) or source.game
            games[name] += 1
            yield from _messages(source, walk, name if games[name] == 1 else f"{name}-{games[name]}")
        elif key in ("chats", "left_chats") and is_root:
            for inner_key in walk.members():
                if inner_key == "list":
                    for _ in walk.items():
                        yield from _chat(source, walk, games, is_root=False)
                else:
                    walk.skip()
        else:
            walk.skip()


def _passes_over(source: Source, about: dict[str, object], is_root: bool) -> bool:
    name = str(about.get("name") or about.get("id") or "")
    return passes_over(source, name, about.get("type") in _PRIVATE_TYPES, one_of_many=not is_root)


def _messages(source: Source, walk: JsonWalk, game: str) -> Iterator[Entry]:
    clock, accounts = Clock(source), Accounts(source)
    for line, post in walk.records(_Post):
        pieces = post.text or post.text_entities or ""
        text = pieces if isinstance(pieces, str) else "".join(it if isinstance(it, str) else it.text for it in pieces)
        if post.type == "service":
            source.skip(line, "system message")
        elif not (text := plain(text).strip()):
            source.skip(line, "message with no text")
        else:
            ts = clock.ts(str(post.date_unixtime or post.date or ""), line) or UNSET
            yield line, Message(game=game, ts=ts, player=accounts.player(post.from_id, post.sender), text=text)
