"""DiscordChatExporter's CSV. A file is one channel."""

from collections.abc import Iterator

from .columns import Layout
from .export_table import ExportTable
from .privacy import passes_over
from .source import Entry, Source


def _layout(account: int, author: int, date: int, content: int, _attachments: int) -> Layout:
    return Layout(player=author, text=content, time=(date,), account=account, kind="chat", typed=False)


TABLE = ExportTable(("AuthorID", "Author", "Date", "Content", "Attachments"), _layout)
EXPECTED = f"DiscordChatExporter's CSV, with the columns {', '.join(TABLE.columns)}"
recognises = TABLE.recognises


def read(source: Source) -> Iterator[Entry]:
    # The exporter names a file "Guild - Category - channel [id]", and says nothing else of where it is from.
    channel = source.game.rpartition(" - ")[2].partition(" [")[0]
    if not passes_over(source, channel, private=source.game.startswith("Direct Messages - ")):
        yield from TABLE.read(source)
