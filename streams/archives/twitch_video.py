"""TwitchDownloader's JSON: the chat beside one video."""

from collections.abc import Iterator

from msgspec import Struct

from .conversation import Conversation
from .json_walk import JsonWalk
from .source import Entry, Source
from .times import Clock

EXPECTED = "TwitchDownloader's JSON, with `comments`"


class _Commenter(Struct, gc=False):
    name: str | None = None
    display_name: str | None = None


class _Notice(Struct):
    msg_id: str | None = None


class _Words(Struct, gc=False):
    body: str | None = None
    user_notice_params: _Notice | None = None


class _Comment(Struct, gc=False):
    message: _Words
    commenter: _Commenter | None = None
    created_at: str | None = None


def recognises(source: Source) -> bool:
    head = source.head.lstrip()
    return head.startswith("{") and '"comments"' in head and ('"commenter"' in head or '"streamer"' in head)


def read(source: Source) -> Iterator[Entry]:
    walk, chat, clock = JsonWalk(source), Conversation(source, source.game), Clock(source)
    for key in walk.members():
        if key != "comments":
            walk.skip()
            continue
        for line, comment in walk.records(_Comment):
            who, notice = comment.commenter or _Commenter(), comment.message.user_notice_params
            if notice and notice.msg_id in ("sub", "subgift", "submysterygift", "raid"):
                source.skip(line, "system message")
                continue
            ts, player = clock.ts(comment.created_at or "", line), chat.accounts.player(who.name, who.display_name)
            if message := chat.message(line, ts, player, comment.message.body or ""):
                yield line, message
