"""Finds the votes that players type, as forums do: `VOTE: name` and `UNVOTE`."""

import re
from collections.abc import Iterator

from msgspec import UNSET

from ...schemas.events import MAX_PLAYERS, Message, Vote
from .people import name_key
from .source import Entry, Source
from .spill import Lookahead

_VOTE = re.compile(
    r"(?:\b(?=VOTE:|UNVOTE\b)|^[*_# ]{0,8})(?i:(?P<withdrawn>unvote\b)|vote[*_]{0,2} ?: ?(?P<name>.{1,80}))",
    re.MULTILINE,
)
_QUOTED_LINE = re.compile(r"^>.*", re.MULTILINE)
_NOBODY = re.compile(r"no ?(?:lynch|elim(?:ination)?|one|body|kill)\b|abstain|sleep\b")
_NOT_NAME = re.compile(r"[^\w ]|_")
_POSTS_AHEAD = 500
_GAMES_KEPT = 1_000
_SHORTEST_PREFIX = 3


def with_typed_votes(source: Source, entries: Iterator[Entry]) -> Iterator[Entry]:
    """Follows a public message with its last vote."""
    seats = _Seats(source)
    for entry in (ahead := Lookahead(entries)):
        yield entry
        line, event = entry
        if type(event) is not Message or not event.player or event.channel:
            continue
        seats.add(event.game, event.player)
        if "vote" not in event.text.lower() or not (votes := list(_VOTE.finditer(_QUOTED_LINE.sub("", event.text)))):
            continue
        name = _plain_name(votes[-1]["name"] or "")
        if votes[-1]["withdrawn"] or _NOBODY.match(name):
            yield line, Vote(game=event.game, ts=event.ts, player=event.player, abstain=bool(name) or UNSET)
            continue
        # A game's first votes are often for players who have not posted yet.
        for _, later in ahead.fill(0 if source.trickling else _POSTS_AHEAD):
            if type(later) is Message and later.player and not later.channel:
                seats.add(later.game, later.player)
        if target := seats.named(event.game, name):
            yield line, Vote(game=event.game, ts=event.ts, player=event.player, target=target)
        else:
            source.note(line, "a typed vote names no one player, so it is only a message")


def _plain_name(name: str) -> str:
    return " ".join(_NOT_NAME.sub(" ", name_key(name)).split())


class _Seats:
    def __init__(self, source: Source) -> None:
        self._roster = {player: _plain_name(player) for player in source.options.players}
        self._by_game: dict[str, dict[str, str]] = {}

    def add(self, game: str, player: str) -> None:
        if game not in self._by_game:
            if len(self._by_game) >= _GAMES_KEPT:
                del self._by_game[next(iter(self._by_game))]
            self._by_game[game] = {}
        seats = self._by_game[game]
        if player not in seats and len(seats) < MAX_PLAYERS:
            seats[player] = _plain_name(player)

    def named(self, game: str, typed: str) -> str | None:
        """The longest name that the words begin with, or else the only one that they abbreviate."""
        seats = self._roster or self._by_game.get(game, {})
        if whole := [player for player, name in seats.items() if name and f"{typed} ".startswith(f"{name} ")]:
            return max(whole, key=lambda player: len(seats[player]))
        short = typed.replace(" ", "")
        fitting = [
            player
            for player, name in seats.items()
            if any(form.startswith(short) for form in (name.replace(" ", ""), *name.split()))
        ]
        return fitting[0] if len(fitting) == 1 and len(short) >= _SHORTEST_PREFIX else None
