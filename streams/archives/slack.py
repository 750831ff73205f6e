"""Slack's export: a folder for each channel with a file for each day, beside lists of the users and channels."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
from msgspec import Struct

from .conversation import Conversation
from .json_walk import JsonWalk
from .order import oldest_first
from .people import quoted
from .privacy import passes_over
from .source import Entry, Source
from .times import Clock

EXPECTED = "Slack's export: its folder or zip, or one day's file"
_SLACK_TIME = re.compile(r'"ts"\s*:\s*"\d{10}\.\d{6}"')
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_DIRECT = re.compile(r"mpdm-.*|D[A-Z0-9]{8,}")
_MARKUP = re.compile(r"<([@#!]|(?=[a-z]{2,10}:))([^<>|]*)(?:\|([^<>]*))?>")
_TALK = (None, "bot_message", "me_message", "thread_broadcast", "reply_broadcast", "file_share", "file_comment")


class _Profile(Struct):
    display_name: str | None = None
    real_name: str | None = None
    name: str | None = None


class _Listed(Struct):
    """A user or a channel."""

    id: str = ""
    name: str | None = None
    profile: _Profile | None = None
    is_private: bool | None = None


class _Attachment(Struct):
    text: str | None = None
    is_share: bool | None = None
    is_msg_unfurl: bool | None = None


class _Post(Struct, gc=False):
    ts: str
    text: str | None = None
    subtype: str | None = None
    user: str | None = None
    username: str | None = None
    bot_id: str | None = None
    parent_user_id: str | None = None
    user_profile: _Profile | None = None
    attachments: list[_Attachment] | None = None


@dataclass
class _Workspace:
    """`public` is None if the export has no list of channels."""

    folder: Path | None = None
    profiles: dict[str | None, _Profile] = field(default_factory=dict)
    public: set[str | None] | None = None
    private: set[str | None] = field(default_factory=set)


def recognises(source: Source) -> bool:
    head = source.head.lstrip()
    return head.startswith("[") and bool(_SLACK_TIME.search(head)) and '"type"' in head and '"game":' not in head


def read(source: Source) -> Iterator[Entry]:
    in_export = _DAY.fullmatch(source.game)
    folder = source.path.resolve().parent
    name = folder.name[:200] if in_export else source.game
    workspace = _workspace(source, folder.parent) if in_export else _Workspace()
    unlisted = workspace.public is not None and name not in workspace.public
    if passes_over(source, name, unlisted or name in workspace.private or bool(_DIRECT.fullmatch(name))):
        return
    chat, clock = Conversation.resumed(source, name, folder if in_export else None), Clock(source)

    def player(user: str | None, profile: _Profile | None = None) -> str | None:
        profile = workspace.profiles.get(user) or profile or _Profile()
        return chat.accounts.player(user, profile.display_name, profile.real_name, profile.name)

    def spelled(markup: re.Match[str]) -> str:
        mark, target, label = markup.groups()
        if mark == "@":
            return (
                f"@{player(target) if target in workspace.profiles else label or chat.accounts.known(target) or target}"
            )
        return mark.replace("!", "@") + (label or target)

    posts = JsonWalk(source).records(_Post)
    for line, post in oldest_first(source, posts, lambda item: clock.seconds(item[1].ts, item[0])):
        if post.subtype not in _TALK:
            source.skip(line, "system message")
            continue
        speaker = player(post.user or post.bot_id, post.user_profile or _Profile(post.username))
        to = post.parent_user_id and (chat.accounts.known(post.parent_user_id) or None)
        text = _text(post)
        if "<" in text:
            text = _MARKUP.sub(spelled, text)
        if "&" in text:
            text = text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
        if message := chat.message(line, clock.ts(post.ts, line), speaker, text, to, bool(post.bot_id)):
            yield line, message


def _text(post: _Post) -> str:
    text = post.text or ""
    for attachment in post.attachments or ():
        if attachment.text and (attachment.is_share or attachment.is_msg_unfurl):
            text += f"\n{quoted(attachment.text)}"
        elif attachment.text and post.bot_id:
            text += f"\n{attachment.text}"
    return text


def _workspace(source: Source, folder: Path) -> _Workspace:
    last: _Workspace | None = source.carried.get("slack")
    if last and last.folder == folder:
        return last

    def listed(name: str) -> list[_Listed]:
        path = folder / f"{name}.json"
        try:
            return msgspec.json.decode(path.read_bytes(), type=list[_Listed]) if path.is_file() else []
        except (msgspec.DecodeError, RecursionError) as error:
            raise source.error(f"the export's {path.name} cannot be read: {error}") from None

    workspace = source.carried["slack"] = _Workspace(folder)
    for user in (*listed("org_users"), *listed("users")):
        workspace.profiles[user.id] = msgspec.structs.replace(user.profile or _Profile(), name=user.name)
    workspace.private = {it.name or it.id for name in ("groups", "mpims", "dms") for it in listed(name)}
    if channels := listed("channels"):
        workspace.public = {channel.name for channel in channels if not channel.is_private}
    return workspace
