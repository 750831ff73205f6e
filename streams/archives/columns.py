"""Turns a table's rows into events, once it is known which column is which."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any, get_args

import msgspec
from msgspec import UNSET

from ...schemas.codec import InvalidEvent, decode_event, encode
from ...schemas.events import Action, Event, GameStart, Kind, Message, Vote
from ..tables import Row, Table, column_key
from ..tables.reading import header_in
from .channels import Channels
from .people import Accounts, TypedNames, plain, typed_id
from .source import Entry, Source
from .spill import spilled, take
from .times import Clock, step_between

PLAYER_NAMES = (
    *("player", "speaker", "author", "nick", "nickname", "player name", "speaker name", "author name", "username"),
    *("user", "sender", "from", "participant", "name", "who", "player id", "speaker id", "user id", "sender id"),
)
TEXT_NAMES = (
    *("text", "message", "content", "body", "utterance", "msg", "message text", "chat message", "chat", "comment"),
    *("contents", "post", "said"),
)
GAME_NAMES = ("game", "game id", "game name", "game number", "game no", "match", "match id")
TIME_NAMES = ("ts", "timestamp", "datetime", "time", "date", "created at", "sent at", "time sent", "when")

_ROWS_AHEAD = 5_000
_EVENT_TYPES = {kind.__struct_config__.tag: kind for kind in get_args(Event) if kind is not Message}
# Chat exports use these two words for lines of talk, such as a /me.
_NEEDED_COLUMN: dict[object, str] = {Vote: "target", Action: "action"}
_JSON_FIELDS = ("players", "wolves", "names", "parts", "menu", "public", "abstain", "of", "teams", "ratings")
_WORD_FIELDS = ("kind", "phase", "cause", "team", "act")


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


def header_has(source: Source, *wanted: tuple[str, ...]) -> bool:
    """Whether the file starts with a header that has one name out of each of `wanted`."""
    header = header_in(source.head_lines[:12], [name for names in wanted for name in names])
    keys = set(map(column_key, header))
    is_chat = any(": " in cell or "> " in cell for cell in header)
    return not is_chat and all(keys.intersection(map(column_key, names)) for names in wanted)


def events_in(source: Source, table: Table, layout: Layout, game: str) -> Iterator[Entry]:
    """`game` is the id to use if the table has no column of games."""
    source.kind = layout.kind
    clock, names, accounts = Clock(source), TypedNames(source), Accounts(source)
    rows = table.rows(lambda row, reason: source.reject(row.line, reason, ",".join(row.cells)))
    channels = Channels(source, table, layout.text, layout.game)
    for line, cells in _oldest_first(source, channels.settle(rows), layout, clock):
        kind = layout.type is not None and _EVENT_TYPES.get(cells[layout.type].lower())
        text = plain(cells[layout.text])
        if text and kind in _NEEDED_COLUMN and table.find(_NEEDED_COLUMN[kind]) is None:
            source.note(line, f"a row of this type is a message, as there is no {_NEEDED_COLUMN[kind]} column")
            kind = None
        if cells == table.columns or not (text or kind):
            source.skip(line, "repeated header" if text else "row with no text")
            continue
        if layout.game:
            named = "-".join([typed_id(cells[place]) for place in layout.game if cells[place]])
            if not named:
                source.note(line, "a row with no game belongs to the game above it")
            elif named != game:
                game = named
                clock.forget_time_of_day()
        ts = clock.ts(_time_in(cells, layout), line) if layout.time else None
        channel, private = channels.of(cells, game, line) if channels.matter else (UNSET, False)
        spell = names.in_private if private else names.player
        if layout.account is None:
            player = spell(cells[layout.player], line)
        else:
            player = accounts.player(cells[layout.account], cells[layout.player])
        if kind:
            fields = {"type": kind.__struct_config__.tag, "game": game, "ts": ts, "player": player, "text": text}
            try:
                event = _typed_event(kind, fields, table, cells, spell, line)
            except (InvalidEvent, msgspec.DecodeError, RecursionError) as error:
                source.reject(line, str(error), ",".join(cells))
                continue
            event.channel = channel
            if isinstance(event, GameStart):
                channels.open(event)
            yield line, event
            continue
        if player is None:
            source.note(line, "a row with no speaker is anonymous")
        yield line, Message(game=game, ts=UNSET if ts is None else ts, channel=channel, player=player, text=text)


def _time_in(cells: list[str], layout: Layout) -> str:
    return " ".join(map(cells.__getitem__, layout.time)).strip()


def _oldest_first(source: Source, rows: Iterator[Row], layout: Layout, clock: Clock) -> Iterator[Row]:
    """Rows keep the file's order, unless the export put the newest first. Also settles the order of dates."""
    if not layout.time:
        return rows
    ahead, rows = take(rows, _ROWS_AHEAD)
    clock.learn_order(_time_in(row.cells, layout) for row in ahead)
    probe = Clock(source)
    probe.learn_order(_time_in(row.cells, layout) for row in ahead)
    timed = []
    for line, cells in ahead[:200]:
        probe.forget_time_of_day()
        if (seconds := probe.seconds(_time_in(cells, layout), line)) is not None:
            timed.append(([cells[place] for place in layout.game], seconds))
    steps = [step_between(earlier, later) for (game, earlier), (same, later) in pairwise(timed) if game == same]
    backwards, forwards = sum(step < 0 for step in steps), sum(step > 0 for step in steps)
    if backwards >= 2 and not forwards:
        source.note(None, "the newest rows come first, so the table was read from the bottom up")
        return spilled(chain(ahead, rows), backwards=True)
    if backwards >= 2:
        source.note(None, "the rows are not in order of time, and were read as they stand")
    return chain(ahead, rows)


def _typed_event(
    kind: type[Event],
    known: dict[str, Any],
    table: Table,
    cells: list[str],
    spell: Callable[[str, int], str | None],
    line: int,
) -> Event:
    """A row whose `type` is a vote, a phase and so on takes its fields from the columns of the same names."""
    fields = {name: value for name, value in known.items() if value not in (None, "")}
    for name in set(kind.__struct_fields__) - {*known, "seq", "channel"}:
        if (place := table.find(name)) is None or not (cell := cells[place]):
            continue
        if name == "public" and not cell.startswith("["):
            fields[name] = [channel.strip() for channel in cell.split(",")]
        elif name == "players" and not cell.startswith("["):
            fields[name] = [spell(player, line) for player in cell.split(",")]
        elif name in _JSON_FIELDS:
            fields[name] = msgspec.json.decode(cell.lower() if name == "abstain" else cell)
        else:
            fields[name] = spell(cell, line) if name == "target" else cell.lower() if name in _WORD_FIELDS else cell
    return decode_event(encode(fields))
