"""Chat in CSV, TSV or a workbook, one message a row."""

from collections.abc import Iterator

from ..tables import Table, TableError, read_tables
from ..tables.reading import WORKBOOK_SUFFIXES
from . import discord_table, otree
from .columns import GAME_NAMES, PLAYER_NAMES, TEXT_NAMES, TIME_NAMES, Layout, events_in, header_has
from .options import ReadOptions
from .privacy import passes_over
from .source import Entry, Source

EXPECTED = "a header with a column of speakers (player, speaker, author, nick) and one of text (text, message, content)"
# Without a column of games, these say which conversation a row belongs to.
_GROUP_NAMES = (
    ("session", "session id", "session code"),
    ("group", "group id", "room", "room id", "conversation", "conversation id", "dialogue id", "chat id"),
)


def recognises(source: Source) -> bool:
    return source.suffix in (".csv", ".tsv") or header_has(source, *speaker_and_text(source.options))


def read(source: Source) -> Iterator[Entry]:
    options = source.options
    players, texts = speaker_and_text(options)
    expected = (*players, *texts, *GAME_NAMES, *TIME_NAMES, *otree.TABLE.names)
    workbook = source.suffix in WORKBOOK_SUFFIXES or source.is_workbook
    tables = read_tables(source.binary(), source.name, workbook, expected, options.encoding)
    chats = [table for table in tables if None not in (table.find(*players), table.find(*texts))] or tables[:1]
    for table in tables:
        if table not in chats:
            source.tally.skip(f"{source.name}[{table.sheet}]", None, "sheet with no chat")
            continue
        if len(chats) > 1 and passes_over(source, table.sheet or "", private=False, one_of_many=True):
            continue
        if table.header_line > 1:
            source.skip(table.header_line - 1, "title above the header")
        game = f"{source.game}-{table.sheet}" if len(chats) > 1 else source.game
        yield from entries_in(source, table, game)


def entries_in(source: Source, table: Table, game: str) -> Iterator[Entry]:
    return events_in(source, table, _layout(source, table), game)


def speaker_and_text(options: ReadOptions) -> tuple[tuple[str, ...], tuple[str, ...]]:
    return (
        (options.player_column,) if options.player_column else (*PLAYER_NAMES, "participant code"),
        (options.text_column,) if options.text_column else TEXT_NAMES,
    )


def _layout(source: Source, table: Table) -> Layout:
    options = source.options
    for export in () if options.names_columns else (otree.TABLE, discord_table.TABLE):
        if export.fits(table):
            return export.layout(table)
    players, texts = speaker_and_text(options)
    return Layout(
        player=_required(table, players, "speakers", "--player-column"),
        text=_required(table, texts, "text", "--text-column"),
        game=_game_columns(source, table),
        time=_time_columns(options, table),
        type=table.find("type", "event"),
    )


def _required(table: Table, names: tuple[str, ...], what: str, option: str) -> int:
    try:
        return table.index(*names)
    except TableError as error:
        raise TableError(f"{error}; name the column of {what} with {option}") from None


def _named(table: Table, names: str) -> tuple[int, ...]:
    return tuple(map(table.index, [names] if table.find(names) is not None else names.split(",")))


def _game_columns(source: Source, table: Table) -> tuple[int, ...]:
    if source.options.game_column:
        return _named(table, source.options.game_column)
    if (game := table.find(*GAME_NAMES)) is not None:
        return (game,)
    places = tuple(place for names in _GROUP_NAMES if (place := table.find(*names)) is not None)
    if places:
        used = " and ".join(table.columns[place] for place in places)
        source.note(None, f"games are told apart by {used}; choose otherwise with --game-column")
    return places


def _time_columns(options: ReadOptions, table: Table) -> tuple[int, ...]:
    if options.time_column:
        return _named(table, options.time_column)
    time, date = table.find(*TIME_NAMES), table.find("date")
    if time is None:
        return ()
    return (date, time) if date is not None and time == table.find("time") else (time,)
