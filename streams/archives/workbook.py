"""Chat in an Excel or OpenDocument workbook. Every sheet that has the columns is read."""

from ..tables.reading import WORKBOOK_SUFFIXES
from .chat_table import EXPECTED, read
from .source import Source

__all__ = ["EXPECTED", "read", "recognises"]


def recognises(source: Source) -> bool:
    return source.suffix in WORKBOOK_SUFFIXES or source.is_workbook
