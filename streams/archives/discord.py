"""DiscordChatExporter's JSON. A file is one channel, or the next part of the one before it."""

import re
from collections.abc import Iterator

from msgspec import Struct

from .conversation import Conversation
from .json_walk import JsonWalk
from .order import oldest_first
from .parts import is_part
from .people import Accounts, quoted
from .privacy import passes_over, sounds_secret
from .source import Entry, Source
from .times import Clock

EXPECTED = "DiscordChatExporter's JSON, with `channel` and `messages`"
# The exporter makes up a text for these. Any other type is chat if it has one.
_SYSTEM_TYPES = {
    *("RecipientAdd", "RecipientRemove", "Call", "ChannelNameChange", "ChannelIconChange"),
    *("ChannelPinnedMessage", "GuildMemberJoin", "ThreadCreated", "PollResult"),
}
_PRIVATE_TYPES = ("DirectTextChat", "DirectGroupTextChat", "GuildPrivateThread")
_MENTION = re.compile(r"<@!?(\d+)>")
_LONG_QUOTE = re.compile(r"^>>> (.*)", re.MULTILINE | re.DOTALL)


class _User(Struct, rename="camel", gc=False):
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


class _Forwarded(Struct):
    content: str | None = None
    embeds: list[_Embed] | None = None


class _Reference(Struct, rename="camel"):
    message_id: str | int | None = None


class _Post(Struct, rename="camel", gc=False):
    author: _User | None
    content: str | None
    id: str | int | None = None
    type: str | int | None = None
    timestamp: str | None = None
    embeds: list[_Embed] | None = None
    mentions: list[_User] | None = None
    reference: _Reference | None = None
    forwarded_message: _Forwarded | None = None


def recognises(source: Source) -> bool:
    head = source.head.lstrip()
    return head.startswith("{") and '"messages"' in head and ('"guild"' in head[:2000] or '"isPinned"' in head)


def read(source: Source) -> Iterator[Entry]:
    walk = JsonWalk(source)
    while walk.peek():
        about: dict[str, dict[str, object]] = {"guild": {}, "channel": {}}
        for key in walk.members():
            if key in about and walk.peek() == "{":
                about[key] = walk.value()
            elif key == "messages" and not _passes_over(source, **about):
                parts = filter(None, map(about["channel"].get, ("name", "id")))
                yield from _messages(source, walk, "-".join(str(part)[:100] for part in parts))
            else:
                walk.skip()


def _passes_over(source: Source, guild: dict[str, object], channel: dict[str, object]) -> bool:
    private = channel.get("type") in _PRIVATE_TYPES or guild.get("name") == "Direct Messages"
    # A thread's category is its channel, and a channel's is the heading that it is listed under.
    private = private or sounds_secret(str(channel.get("category", "")))
    return passes_over(source, str(channel.get("name", "")), private)


def _messages(source: Source, walk: JsonWalk, channel: str) -> Iterator[Entry]:
    clock = Clock(source)
    posts = oldest_first(source, walk.records(_Post), lambda item: clock.seconds(item[1].timestamp or "", item[0]))
    # Where the newest come first, only the exporter's own file names tell which part goes on from which.
    goes_on = channel and (is_part(source.path) or not source.newest_first)
    chat = Conversation.resumed(source, channel or source.game, channel if goes_on else None)
    for line, post in posts:
        identity = post.id and hash((post.id, post.content, post.timestamp))
        if post.type in _SYSTEM_TYPES:
            source.skip(line, "system message")
        elif identity and chat.seen.get(identity):
            source.skip(line, "repeat of an earlier message")
        else:
            author = post.author or _User()
            player = chat.accounts.player(author.id, author.nickname, author.name)
            chat.seen.put(identity, True)
            chat.authors.put(post.id, player)
            replied_to = post.reference and not post.forwarded_message and post.reference.message_id
            ts, text = clock.ts(post.timestamp or "", line), _text(post, author, chat.accounts)
            to = chat.authors.get(replied_to) if replied_to else None
            if message := chat.message(line, ts, player, text, to, bool(author.is_bot)):
                yield line, message


def _text(post: _Post, author: _User, accounts: Accounts) -> str:
    text = post.content or ""
    if ">>> " in text:
        text = _LONG_QUOTE.sub(lambda quote: quoted(quote[1]), text)
    # Under a person's own words, an embed is only a link's preview.
    if post.embeds and (author.is_bot or not text):
        text = _with_embeds(text, post.embeds)
    if forwarded := post.forwarded_message:
        text += "\n" + quoted(_with_embeds(forwarded.content, forwarded.embeds or []))
    if post.mentions and "<@" in text:
        names = {str(user.id): f"@{accounts.player(user.id, user.nickname, user.name)}" for user in post.mentions}
        text = _MENTION.sub(lambda mention: names.get(mention[1], mention[0]), text)
    return text


def _with_embeds(text: str | None, embeds: list[_Embed]) -> str:
    parts = [text]
    for embed in embeds:
        parts += [embed.title, embed.description]
        parts += [part for entry in embed.fields or () for part in (entry.name, entry.value)]
    return "\n".join(filter(None, parts))
