"""Facebook's download of a Messenger or Instagram conversation, and Messenger's own export of an encrypted one."""

import re
from collections.abc import Iterator

from msgspec import Struct, field

from .conversation import Conversation
from .json_walk import JsonWalk
from .order import oldest_first
from .privacy import passes_over
from .source import Entry, Source
from .spill import spilled
from .times import as_ts

EXPECTED = "Messenger's JSON, with `participants` and `messages`"
_SENDER = re.compile(r'"sender(?:_n|N)ame"\s*:')
_PART = re.compile(r"message(?:_\d+)?")
_SYSTEM_TYPES = ("Subscribe", "Unsubscribe", "Call", "placeholder")
_MADE_UP = re.compile(r"Reacted \S{1,12} to your message ?|.{1,80} (?:sent an attachment|left the group)\.")


class _Post(Struct, gc=False):
    """The second spelling of each field is the encrypted export's."""

    sender_name: str | None = None
    sender: str | None = field(name="senderName", default=None)
    timestamp_ms: int | None = None
    timestamp: int | None = None
    content: str | None = None
    text: str | None = None
    is_unsent: bool | None = None
    unsent: bool | None = field(name="isUnsent", default=None)
    type: str | None = None
    call_duration: int | None = None

    @property
    def seconds(self) -> float | None:
        time = self.timestamp_ms or self.timestamp or 0
        return time / 1000 if 1e11 < time < 1e14 else time if 0 < time < 1e11 else None


def recognises(source: Source) -> bool:
    head = source.head.lstrip()
    return head.startswith("{") and '"messages"' in head and '"participants"' in head and bool(_SENDER.search(head))


def read(source: Source) -> Iterator[Entry]:
    walk, folder = JsonWalk(source), source.path.resolve().parent
    is_part = _PART.fullmatch(source.game) and folder.name
    name = folder.name[:200] if is_part else source.game
    posts: Iterator[tuple[int, _Post]] = iter(())
    about = {}
    for key in walk.members():
        if key == "messages":
            # What kind of conversation it is may be said only after the messages.
            posts = oldest_first(source, walk.records(_Post), lambda item: item[1].seconds)
            posts = posts if source.newest_first else spilled(posts)
        elif key in ("participants", "thread_type"):
            about[key] = walk.value()
        else:
            walk.skip()
    people = about.get("participants")
    is_group = about.get("thread_type") == "RegularGroup" or (isinstance(people, list) and len(people) > 2)
    if passes_over(source, name, private=not is_group):
        return
    chat = Conversation.resumed(source, name, folder if is_part else None)
    for line, post in posts:
        text = post.text or _mended(post.content or "")
        if (
            post.type in _SYSTEM_TYPES
            or post.is_unsent
            or post.unsent
            or post.call_duration
            or _MADE_UP.fullmatch(text)
        ):
            source.skip(line, "system message")
            continue
        player = chat.accounts.player(post.sender or _mended(post.sender_name or ""))
        if message := chat.message(line, as_ts(post.seconds), player, text):
            yield line, message


def _mended(text: str) -> str:
    """Facebook writes each byte of a character's UTF-8 as a character of its own."""
    try:
        return text if text.isascii() else text.encode("latin-1").decode()
    except UnicodeError:
        return text
