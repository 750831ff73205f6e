"""DiscordChatExporter's JSON. A file is one channel, or the next part of the one before it."""

import re
from collections import OrderedDict
from collections.abc import Iterator
from dataclasses import dataclass, field

from msgspec import UNSET, Struct

from ...schemas.events import Message
from .json_walk import JsonWalk
from .people import Accounts, plain
from .privacy import passes_over, sounds_secret
from .source import Entry, Source
from .times import Clock

EXPECTED = "DiscordChatExporter's JSON, with `channel` and `messages`"
# The exporter makes up a text for these. Any other type is chat if it has one.
_SYSTEM_TYPES = (
    *("RecipientAdd", "RecipientRemove", "Call", "ChannelNameChange", "ChannelIconChange"),
    *("ChannelPinnedMessage", "GuildMemberJoin", "ThreadCreated", "PollResult"),
)
_PRIVATE_TYPES = ("DirectTextChat", "DirectGroupTextChat", "GuildPrivateThread")
_IDS_REMEMBERED = 200_000
_MENTION = re.compile(r"<@!?(\d+)>")


class _User(Struct, rename="camel"):
    id: str | int | None = None
    name: str | None = None
    nickname: str | None = None
    is_bot: bool | None = None


class _Field(Struct):
    name: str | None = None
    value: str | None = None


class _Embed(Struct):
    title: str | None = None
    description: str | None = None
    fields: list[_Field] | None = None


class _Post(Struct):
    author: _User | None
    content: str | None
    id: str | int | None = None
    type: str | int | None = None
    timestamp: str | None = None
    embeds: list[_Embed] | None = None
    mentions: list[_User] | None = None


@dataclass
class _Channel:
    game: str
    accounts: Accounts
    seen: OrderedDict[tuple[str, int], None] = field(default_factory=OrderedDict)


def recognises(source: Source) -> bool:
    head = source.head.lstrip()
    return head.startswith("{") and ('"guild"' in head[:2000] or ('"messages"' in head and '"isPinned"' in head))


def read(source: Source) -> Iterator[Entry]:
    source.kind = "chat"
    walk = JsonWalk(source)
    while walk.peek():
        about: dict[str, dict[str, object]] = {"guild": {}, "channel": {}}
        for key in walk.members():
            if key in about and walk.peek() == "{":
                about[key] = walk.value()
            elif key == "messages" and not _passes_over(source, **about):
                parts = filter(None, map(about["channel"].get, ("name", "id")))
                game = "-".join(str(part)[:100] for part in parts) or source.game
                yield from _messages(source, walk, _channel(source, game))
            else:
                walk.skip()


def _passes_over(source: Source, guild: dict[str, object], channel: dict[str, object]) -> bool:
    private = channel.get("type") in _PRIVATE_TYPES or guild.get("name") == "Direct Messages"
    # A thread's category is its channel, and a channel's is the heading that it is listed under.
    private = private or sounds_secret(str(channel.get("category", "")))
    return passes_over(source, str(channel.get("name", "")), private)


def _channel(source: Source, game: str) -> _Channel:
    last: _Channel | None = source.carried.get("discord")
    if last and last.game == game != source.game:
        source.resumed.add(game)
        return last
    source.carried["discord"] = _Channel(game, Accounts(source))
    return source.carried["discord"]


def _messages(source: Source, walk: JsonWalk, channel: _Channel) -> Iterator[Entry]:
    clock = Clock(source)
    for line, post in walk.records(_Post):
        author = post.author or _User()
        text = _text(post, author, channel.accounts)
        identity = (str(post.id), hash((text, post.timestamp)))
        if post.type in _SYSTEM_TYPES:
            source.skip(line, "system message")
        elif not text:
            source.skip(line, "message with no text")
        elif post.id and identity in channel.seen:
            source.skip(line, "repeat of an earlier message")
        else:
            channel.seen[identity] = None
            if len(channel.seen) > _IDS_REMEMBERED:
                channel.seen.popitem(last=False)
            player = channel.accounts.player(author.id, author.nickname, author.name)
            if author.is_bot and not source.options.players and source.options.kind_or("chat") == "werewolf":
                source.note(line, "a bot's messages are anonymous, so that it is no suspect; --players overrides this")
                player = None
            ts = clock.ts(post.timestamp or "", line) or UNSET
            yield line, Message(game=channel.game, ts=ts, player=player, text=text)


def _text(post: _Post, author: _User, accounts: Accounts) -> str:
    parts = [post.content]
    # Under a person's own words, an embed is only a link's preview.
    for embed in (post.embeds or ()) if author.is_bot or not post.content else ():
        parts += [embed.title, embed.description]
        parts += [text for entry in embed.fields or () for text in (entry.name, entry.value)]
    text = "\n".join(filter(None, parts))
    if post.mentions and "<@" in text:
        names = {str(user.id): f"@{accounts.player(user.id, user.nickname, user.name)}" for user in post.mentions}
        text = _MENTION.sub(lambda mention: names.get(mention[1], mention[0]), text)
    return plain(text).strip()
