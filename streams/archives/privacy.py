"""Tells the chat that every player could read from the chat that must stay out of scores and reports."""

import re
from fnmatch import fnmatchcase
from functools import lru_cache

from ...schemas.text import normalised
from .source import Source

_WORD = re.compile(r"[^\W\d_]+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_PUBLIC_WORDS = set("public general day daytime main all everyone global lobby town village square say".split())
_FILLER_WORDS = set("chat channel room talk discussion phase thread the".split())
_RUN_TOGETHER = re.compile(r"(?<=\w)(?=chat\b|square\b)")
_SECRET = re.compile(
    r"\b(?:private|privately|secret|hidden|whispers?|whispered|pms?|dms?|direct ?messages?|wolves|werewolves|scum|coven"
    r"|masons|lovers|dead|graveyard|spectators?|staff|mods|moderators|admins"
    r"|(?:wolf|werewolf|mafia|scum|evil|night|team|mason|dead|ghost|spec|mod|admin) ?(?:chat|den|pack|only|team|pt))\b"
)
# `#mafia` is where a community plays, but in a table `mafia` may as well be the team's own channel.
_DOUBTFUL = re.compile(r"wolf|mafia|evil|night[\W\d_]*|team|direct|query|im|mpim|mod|admin|seer|jail", re.I)


@lru_cache(1024)
def _words(name: str) -> str:
    return " ".join(_WORD.findall(_CAMEL_HUMP.sub(" ", normalised("NFKC", name[:200])).casefold()))


def channel_key(name: str) -> str:
    return name.casefold().strip().lstrip("#")


def is_listed(source: Source, *names: str) -> bool:
    """Whether `--public` has one of these names, or a pattern such as `room-*` that fits one."""
    keys = [channel_key(name[:256]) for name in names]
    patterns = map(channel_key, source.options.public)
    return any(key == pattern or fnmatchcase(key, pattern) for pattern in patterns for key in keys)


def sounds_public(name: str) -> bool:
    words = set(_RUN_TOGETHER.sub(" ", _words(name)).split()) - _FILLER_WORDS
    return bool(words) and words <= _PUBLIC_WORDS


def sounds_secret(name: str) -> bool:
    return bool(_SECRET.search(_words(name)))


def may_be_secret(name: str) -> bool:
    return sounds_secret(name) or bool(_DOUBTFUL.fullmatch(name))


def passes_over(source: Source, name: str, private: bool, one_of_many: bool = False) -> bool:
    """Whether to leave a conversation out: a `private` one, or one named like `wolf-chat`, that nobody asked for.

    Naming a file asks for it, unless the conversation is `one_of_many` in that file.
    """
    if not (private or sounds_secret(name)) or is_listed(source, name, source.game):
        return False
    if not (source.found or one_of_many):
        source.note(None, "this looks like a private conversation, and was read because its file was named")
        return False
    source.passed_over = True
    place = f"{source.name}[{name[:100]}]" if one_of_many else source.name
    source.tally.skip(place, None, "private conversation; to read one, give its name as --public")
    return True
