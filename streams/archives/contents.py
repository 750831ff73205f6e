"""What an existing file holds, so that an output does not replace somebody's chat."""

import re
from collections.abc import Collection
from pathlib import Path

from ..files import READ_ERRORS, open_input, suffix_of
from ..tables import column_key, open_table
from .columns import PLAYER_NAMES, TEXT_NAMES
from .options import ReadOptions
from .reading import format_of
from .source import Source
from .tally import Tally

_KEY = re.compile(r'"(\w{1,40})"\s*:')
_TABLES = ("csv", "xlsx", "discord-csv", "otree")
_CHAT_PAGE = re.compile(r'chatlog__|class="message\b|&lt;\w+&gt; ')


def chat_fields(path: Path, options: ReadOptions, columns: Collection[str] = ()) -> list[str] | None:
    """None if the file holds no chat. Otherwise the names of its columns or first fields, if it has any.

    `columns` are further names for a table's column of text.
    """
    wanted = [*PLAYER_NAMES, *TEXT_NAMES, *columns, *filter(None, (options.player_column, options.text_column))]
    try:
        with open_input(path) as stream:
            source = Source(path, stream, options, Tally(), {})
            if not source.first_bytes().strip():
                return None
            if source.is_zip:
                return []
            if source.first_bytes().startswith(b"PAR1"):
                from pyarrow import parquet

                return parquet.read_schema(path).names
            if suffix_of(path) in (".html", ".htm"):
                return [] if _CHAT_PAGE.search(source.head) and "Content-Security-Policy" not in source.head else None
            format_name = format_of(source)
            if format_name is None or (format_name == "jsonl" and not _KEY.search(source.head)):
                return None
            if format_name not in _TABLES:
                return _KEY.findall(source.head.lstrip().partition("\n")[0])
        with open_table(path, wanted, options.encoding) as table:
            return None if set(map(column_key, wanted)).isdisjoint(map(column_key, table.columns)) else table.columns
    except (ValueError, *READ_ERRORS):
        # It may be chat in another encoding, or a damaged copy of it.
        return []
