"""What an experiment reports, in a form that a terminal, JSON and HTML can all show."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

Progress = Callable[[int, int], None]
"""Called with the steps done and the steps in all."""


def no_progress(done: int, total: int) -> None:
    """The `Progress` of a caller who shows none."""


class Interval(NamedTuple):
    """A figure and its 95% interval."""

    value: float
    low: float
    high: float


Cell = str | int | float | Interval | None
"""None and NaN both mean that there is no figure."""


@dataclass
class ResultTable:
    """A titled table. One with no rows says in its `note` why the experiment was not run."""

    title: str
    columns: Sequence[str] = ()
    rows: Sequence[Sequence[Cell]] = field(default_factory=list)
    note: str = ""
    decimals: int = 3

    def spelled(self) -> list[list[str]]:
        """The cells as a reader sees them."""
        return [[spell(cell, self.decimals) for cell in row] for row in self.rows]

    def as_json(self) -> dict[str, Any]:
        """Plain JSON types, unrounded. An interval is an object, and a missing figure is null."""
        rows = [[_plain(cell) for cell in row] for row in self.rows]
        return {"title": self.title, "columns": list(self.columns), "rows": rows, "note": self.note}


def spell(cell: Cell, decimals: int = 3) -> str:
    plain = _plain(cell)
    if isinstance(plain, dict):
        value, low, high = (spell(figure, decimals) for figure in plain.values())
        return f"{value} ({low} to {high})"
    if isinstance(plain, float):
        return f"{plain:z.{decimals}f}"
    return "-" if plain is None else str(plain)


def _plain(cell: Any) -> Any:
    if isinstance(cell, Interval):
        return None if math.isnan(cell.value) else {name: _plain(figure) for name, figure in cell._asdict().items()}
    if hasattr(cell, "item"):  # A NumPy scalar.
        cell = cell.item()
    return None if isinstance(cell, float) and not math.isfinite(cell) else cell
