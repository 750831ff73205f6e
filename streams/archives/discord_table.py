"""DiscordChatExporter's CSV. A file is one channel."""

from .columns import Layout
from .export_table import ExportTable


def _layout(account: int, author: int, date: int, content: int, _attachments: int) -> Layout:
    return Layout(player=author, text=content, time=(date,), account=account, kind="chat")


TABLE = ExportTable(("AuthorID", "Author", "Date", "Content", "Attachments"), _layout)
EXPECTED = f"DiscordChatExporter's CSV, with the columns {', '.join(TABLE.columns)}"
recognises, read = TABLE.recognises, TABLE.read
