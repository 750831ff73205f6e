"""Shows results on a terminal or as JSON, and progress on standard error."""

import json
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import click
from rich import box
from rich import progress as bars
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ...models.experiments.results import Progress, ResultTable

# Control characters, which a terminal obeys, marks that reorder text, and halves of characters.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_PROSE_WIDTH = 120
_UNWRAPPED = 10_000


def visible(text: str) -> str:
    """Users' text on one line, with whatever a terminal would obey spelled out, such as `\\x1b`."""
    return _UNSAFE.sub(lambda match: " " if match[0] in "\t\n\r" else ascii(match[0])[1:-1], text)


def print_tables(tables: Iterable[ResultTable], as_json: bool = False) -> None:
    """As JSON, the output is one object with the list `tables`."""
    if as_json:
        print_json({"tables": [table.as_json() for table in tables]})
        return
    console = Console(width=None if sys.stdout.isatty() else _UNWRAPPED)
    prose_width = min(console.width, _PROSE_WIDTH)
    for table in tables:
        console.print(Text(visible(table.title), style="bold"), width=prose_width)
        if table.rows:
            console.print(_grid(table))
        if table.note:
            console.print(Text(visible(table.note), style="dim"), width=prose_width)
        console.print()


def print_json(value: Any) -> None:
    click.echo(json.dumps(value, indent=2, allow_nan=False))


def _grid(table: ResultTable) -> Table:
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for place, name in enumerate(table.columns):
        words = all(isinstance(row[place], str | None) for row in table.rows)
        grid.add_column(Text(visible(name)), justify="left" if words else "right", overflow="fold")
    for row in table.spelled():
        grid.add_row(*(Text(visible(cell)) for cell in row))
    return grid


@contextmanager
def progress_bar(what: str) -> Iterator[Progress]:
    """Gives the callback that moves the bar. Nothing is drawn unless standard error is a terminal."""
    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeRemainingColumn(),
    )
    hidden = not sys.stderr.isatty()
    with bars.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False, disable=hidden
    ) as bar:
        task = bar.add_task(visible(what), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
