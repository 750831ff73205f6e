"""DiscordChatExporter's CSV. A file is one channel."""

from collections.abc import Iterator

from ..tables import Table, read_tables
from .columns import Layout, events_in, header_has
from .source import Entry, Source

COLUMNS = ("AuthorID", "Author", "Date", "Content", "Attachments")
EXPECTED = f"DiscordChatExporter's CSV, with the columns {', '.join(COLUMNS)}"


def recognises(source: Source) -> bool:
    return not source.options.names_columns and header_has(source, *((name,) for name in COLUMNS))


def read(source: Source) -> Iterator[Entry]:
    (table,) = read_tables(source.binary(), source.name, False, COLUMNS, source.options.encoding)
    return events_in(source, table, _layout(table), source.game)


def layout(table: Table) -> Layout | None:
    return _layout(table) if all(table.find(name) is not None for name in COLUMNS) else None


def _layout(table: Table) -> Layout:
    account, author, date, content, _ = map(table.index, COLUMNS)
    return Layout(player=author, text=content, time=(date,), account=account, kind="chat")
