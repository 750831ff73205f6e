"""Turns a table's rows into events, once it is known which column is which."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, pairwise
from operator import itemgetter
from typing import Any

from msgspec import UNSET

from ...schemas.codec import InvalidEvent, decode_event, encode, rejection
from ...schemas.events import Action, Delete, Edit, Event, GameStart, Kind, Message, Vote
from ...schemas.spellings import TYPES
from ..tables import Row, Table, column_key
from ..tables.reading import header_in
from .cells import field_value
from .channels import Channels
from .conversation import Recent
from .markup import as_text
from .people import Accounts, TypedNames, plain, typed_id
from .privacy import sounds_public
from .source import Entry, Source
from .spill import spilled, take
from .times import Clock, are_dotted_clocks, step_between

PLAYER_NAMES = (
    *("player", "speaker", "author", "nick", "nickname", "player name", "speaker name", "author name", "username"),
    *("user", "sender", "from", "participant", "poster", "sender name", "from name", "display name", "user username"),
    *("author username", "name", "who", "player id", "speaker id", "user id", "sender id", "author id"),
)
TEXT_NAMES = (
    *("text", "message", "content", "body", "utterance", "msg", "message text", "chat message", "chat", "comment"),
    *("contents", "post", "said", "message body", "post text"),
)
GAME_NAMES = ("game", "game id", "game name", "game number", "game no", "match", "match id")
TIME_NAMES = (
    *("ts", "timestamp", "datetime", "time", "date", "created at", "sent at", "time sent", "when", "posted at"),
    *("created utc", "timestamp ms"),
)
_ID_NAMES = ("id", "message id", "post id", "utterance id")
_REPLY_NAMES = ("reply to", "reply to id", "in reply to", "parent id")

_ROWS_AHEAD = 5_000
_EVENT_TYPES: dict[str, type[Event]] = {tag: kind for tag, kind in TYPES.items() if kind is not Message}
# Chat exports use these words for lines of talk, such as a /me.
_NEEDED_COLUMN: dict[object, str] = {Vote: "target", Action: "action", Edit: "of_seq", Delete: "of_seq"}
_Spell = Callable[[str, int], str | None]


@dataclass(frozen=True)
class Layout:
    """The places of a table's columns. Several `game` or `time` columns are joined."""

    player: int
    text: int
    game: tuple[int, ...] = ()
    time: tuple[int, ...] = ()
    account: int | None = None
    type: int | None = None
    kind: Kind = "werewolf"
    typed: bool = True
    """Whether people may have made the table, so that it may be out of order, or hold a forum's markup."""


def header_has(source: Source, *wanted: tuple[str, ...]) -> bool:
    """Whether the file starts with a header that has one name out of each of `wanted`."""
    header = header_in(source.head_lines[:12], [name for names in wanted for name in names])
    keys = set(map(column_key, header))
    is_chat = any(": " in cell or "> " in cell for cell in header)
    return not is_chat and all(keys.intersection(map(column_key, names)) for names in wanted)


def events_in(source: Source, table: Table, layout: Layout, game: str) -> Iterator[Entry]:
    """`game` is the id to use if the table has no column of games."""
    source.kind = layout.kind
    source.has_votes = layout.type is not None and table.find("target") is not None
    names, accounts = TypedNames(source), Accounts(source)
    channels, replies = Channels(source, table, layout.text, layout.game), _Replies(table)
    rows = channels.settle(table.rows(lambda row, reason: source.reject(row.line, reason, ",".join(row.cells))))
    time_in, game_in = _joined(layout.time, " "), itemgetter(*layout.game) if layout.game else None
    clock, rows = _in_order(source, rows, layout, time_in)
    # An edit names its message by the table's own numbers, which are changed along with it later.
    seq_column = table.find("seq") if table.find("of_seq") is not None else None
    last_game, channel, private, header = None, UNSET, False, table.columns
    for line, cells in rows:
        kind = layout.type is not None and _EVENT_TYPES.get(cells[layout.type].lower())
        text = plain(as_text(cells[layout.text]) if layout.typed else cells[layout.text])
        if text and kind in _NEEDED_COLUMN and table.find(_NEEDED_COLUMN[kind]) is None:
            source.note(line, f"a row of this type is a message, as there is no {_NEEDED_COLUMN[kind]} column")
            kind = None
        if cells == header or not (text or kind):
            source.skip(line, "repeated header" if text else "row with no text")
            continue
        if game_in and game_in(cells) != last_game:
            if named := "-".join([typed_id(cells[place]) for place in layout.game if cells[place]]):
                game, last_game = named, game_in(cells)
                clock.forget_time_of_day()
            else:
                source.note(line, "a row with no game belongs to the game above it")
        ts = clock.ts(time_in(cells), line) if layout.time else None
        if channels.matter:
            channel, private = channels.of(cells, game, line)
        spell = names.peek if private else names.player
        if layout.account is None:
            player = spell(cells[layout.player], line)
        else:
            player = accounts.player(cells[layout.account], cells[layout.player])
        if kind:
            known = {"type": kind.__struct_config__.tag, "game": game, "ts": ts, "player": player, "text": text}
            if not (event := _typed_event(source, kind, known, table, Row(line, cells), spell)):
                continue
            event.channel = channel
            if isinstance(event, GameStart):
                channels.open(event)
        else:
            event = Message(game=game, ts=UNSET if ts is None else ts, channel=channel, player=player, text=text)
            if player is None:
                source.note(line, "a row with no speaker is anonymous")
            if replies.matter and not private:
                event.to = replies.addressee(cells, game, player, names) or UNSET
        if seq_column is not None and isinstance(seq := field_value("seq", cells[seq_column]), int):
            event.seq = seq
        yield line, event


class _Replies:
    """A row may name whom it is `to`, or the id of the row that it replies to."""

    def __init__(self, table: Table) -> None:
        self._to, self._id, self._parent = table.find("to"), table.find(*_ID_NAMES), table.find(*_REPLY_NAMES)
        self._authors: Recent[str | None] = Recent()
        self.matter = self._to is not None or None not in (self._id, self._parent)

    def addressee(self, cells: list[str], game: str, player: str | None, names: TypedNames) -> str | None:
        to = None
        if self._id is not None and self._parent is not None:
            self._authors.put((game, typed_id(cells[self._id])), player)
            to = self._authors.get((game, typed_id(cells[self._parent]))) if cells[self._parent] else None
        if self._to is not None and cells[self._to] and not sounds_public(cells[self._to]):
            to = names.peek(cells[self._to])
        return to if to != player else None


def _joined(places: tuple[int, ...], separator: str) -> Callable[[list[str]], str]:
    if len(places) == 1:
        return itemgetter(*places)
    return lambda cells: separator.join([cells[place] for place in places]).strip()


def _in_order(
    source: Source, rows: Iterator[Row], layout: Layout, time_in: Callable[[list[str]], str]
) -> tuple[Clock, Iterator[Row]]:
    """A clock that has seen the first times, and the rows: in the file's order, unless the newest came first."""
    ahead, rows = take(rows, _ROWS_AHEAD if layout.time else 0)
    times = [time_in(row.cells) for row in ahead]
    clock, probe = (Clock(source, lambda: times, are_dotted_clocks(times)) for _ in range(2))
    timed = []
    for (line, cells), time in zip(ahead[:200], times, strict=False):
        probe.forget_time_of_day()
        if (seconds := probe.seconds(time, line)) is not None:
            timed.append(([cells[place] for place in layout.game], seconds))
    steps = [step_between(earlier, later) for (game, earlier), (same, later) in pairwise(timed) if game == same]
    backwards, forwards = sum(step < 0 for step in steps), sum(step > 0 for step in steps)
    if backwards >= (2 if layout.typed else 1) and not forwards:
        source.note(None, "the newest rows come first, so the table was read from the bottom up")
        return clock, spilled(chain(ahead, rows), backwards=True)
    if backwards >= 2:
        source.note(None, "the rows are not in order of time, and were read as they stand")
    return clock, chain(ahead, rows)


def _typed_event(
    source: Source, kind: type[Event], known: dict[str, Any], table: Table, row: Row, spell: _Spell
) -> Event | None:
    """A row whose `type` is a vote, a phase and so on takes its fields from the columns of the same names."""
    fields = {name: value for name, value in known.items() if value not in (None, "")}
    try:
        for name in set(kind.__struct_fields__) - {*known, "seq", "channel"}:
            if (place := table.find(name)) is not None and (cell := row.cells[place]):
                fields[name] = spell(cell, row.line) if name == "target" else field_value(name, cell)
        if isinstance(players := fields.get("players"), list):
            fields["players"] = [spell(str(player), row.line) for player in players]
        return decode_event(encode(fields))
    except (InvalidEvent, UnicodeEncodeError, RecursionError, OverflowError) as error:
        identity = {name: ascii(known[name])[1:-1] for name in ("game", "type")}
        source.reject(row.line, str(rejection(encode(identity), error)), ",".join(row.cells))
        return None
