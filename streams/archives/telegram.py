"""Telegram Desktop's result.json, of one chat or of a whole account. Each chat is a game."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from msgspec import UNSET, Struct, UnsetType, field

from .conversation import Conversation
from .json_walk import JsonWalk
from .people import quoted
from .privacy import passes_over
from .source import Entry, Source
from .times import Clock

EXPECTED = "Telegram Desktop's result.json, with `messages` or `chats`"
# A "private_group" is any group that needs an invitation, which is where games are played.
_PRIVATE_TYPES = ("personal_chat", "bot_chat", "saved_messages", "replies", "verification_codes")
_ACCOUNT = re.compile(r'"(?:chats|left_chats|personal_information|contacts|frequent_contacts)"\s*:\s*\{')
_CHAT = re.compile(
    r'"(?:date_unixtime|from_id|actor_id|text_entities)"\s*:|"type"\s*:\s*"(?:message|service)",\s*"(?:date|from)"'
)
# The keys under which a rich message's blocks hold words, or more blocks.
_RICH_PARTS = ("title", "text", "blocks", "items", "rows", "cells", "caption")
_MAX_RICH_DEPTH = 40


class _Piece(Struct):
    type: str = ""
    text: str = ""


class _Post(Struct, gc=False):
    type: str
    id: int | str | None = None
    date: str | None = None
    date_unixtime: str | int | None = None
    sender: str | None = field(name="from", default=None)
    from_id: str | int | None = None
    forwarded_from: str | UnsetType | None = UNSET
    reply_to_message_id: int | str | None = None
    reply_to_peer_id: int | str | None = None
    text: str | list[str | _Piece] | None = None
    text_entities: list[_Piece] | None = None
    rich_message: Any = None


def recognises(source: Source) -> bool:
    head = source.head.lstrip()
    return head.startswith("{") and bool(_ACCOUNT.search(head) or ('"messages"' in head and _CHAT.search(head)))


def read(source: Source) -> Iterator[Entry]:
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
    clock, chat = Clock(source), Conversation(source, game)
    for line, post in walk.records(_Post):
        if post.type == "service":
            source.skip(line, "system message")
            continue
        player = chat.accounts.player(post.from_id, post.sender)
        to = (
            chat.authors.get(post.reply_to_message_id)
            if post.reply_to_message_id and not post.reply_to_peer_id
            else None
        )
        chat.authors.put(post.id, player)
        ts = clock.ts(str(post.date_unixtime or post.date or ""), line)
        if message := chat.message(line, ts, player, _text(post), to):
            yield line, message


def _text(post: _Post) -> str:
    text = post.text or post.text_entities or _rich_text(post.rich_message)
    if not isinstance(text, str):
        pieces = (
            it if isinstance(it, str) else f"\n{quoted(it.text)}\n" if it.type == "blockquote" else it.text
            for it in text
        )
        text = "".join(pieces)
    return text if post.forwarded_from is UNSET else quoted(text)


def _rich_text(node: Any, separator: str = "\n", depth: int = 0) -> str:
    """The pieces of one `text` run on, and anything else is a line of its own."""
    if depth > _MAX_RICH_DEPTH or not isinstance(node, list | dict):
        return node if isinstance(node, str) else ""
    if isinstance(node, list):
        return separator.join(filter(None, (_rich_text(item, separator, depth + 1) for item in node)))
    parts = (_rich_text(node.get(key), "" if key == "text" else "\n", depth + 1) for key in _RICH_PARTS)
    text = "\n".join(filter(None, parts))
    return quoted(text) if str(node.get("type")).endswith("quote") else text
