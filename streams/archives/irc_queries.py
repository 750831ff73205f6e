"""Tells the log of a private IRC conversation, a query, from a channel's. Clients write both in the same way."""

import re
from pathlib import Path

from .line_formats import IRC
from .line_reader import grammar_of
from .nicks import folded
from .privacy import passes_over
from .source import Source

_DATE = re.compile(r"[-_. ]?(?:19|20)\d\d(?:[-_.]?\d\d){0,2}$")
_CHANNEL = re.compile(r"(?:^|[._ -])[#&]")
_QUERY_OPENED = re.compile(r"^(?:.{0,40}-!- Irssi: Starting query|Session Ident: [^#&]|.{0,20}Query with )", re.M)
_CHANNEL_JOINED = re.compile(r"^[^<\n]{0,200}(?:has joined|Now talking (?:in|on)|Session Ident:) [#&]", re.M)


def is_unasked_query(source: Source) -> bool:
    """A query's log is named after the other nick, has two speakers, and lies among logs named after channels."""
    if not source.found:
        return False
    # ZNC names a log by its day, and the folder by the channel or nick.
    window, folder = _DATE.sub("", source.game), source.path.parent
    if not window:
        window, folder = folder.name, folder.parent
    if _CHANNEL.search(window) or _CHANNEL_JOINED.search(source.head):
        return passes_over(source, window, private=False)
    speakers = set(map(folded, grammar_of(IRC).speakers(source.head_lines)))
    named = not speakers.isdisjoint(map(folded, (window, *window.split("."), *window.split("-"), *window.split("_"))))
    signs = named + (len(speakers) <= 2) + _has_channels(source, folder)
    return passes_over(source, window, private=signs >= 2 or bool(_QUERY_OPENED.search(source.head)))


def _has_channels(source: Source, folder: Path) -> bool:
    known: dict[Path, bool] = source.carried.setdefault("folders of channels", {})
    if folder not in known:
        known[folder] = any(_CHANNEL.search(path.name) for path in folder.iterdir())
    return known[folder]
