"""CSV, TSV and Excel tables, as people save them."""

from .reading import open_table, read_tables
from .table import Row, Table, TableError, column_key
from .writing import Cell, table_writer

__all__ = ["Cell", "Row", "Table", "TableError", "column_key", "open_table", "read_tables", "table_writer"]
