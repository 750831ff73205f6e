"""What the evaluation of a study gives."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from ...experiments.results import ResultTable

Plot = Literal["lines", "bars", "grid", "histogram"]


class Finding(NamedTuple):
    """A table, and the kind of plot that suits it. The table's first column labels the plot's points."""

    table: ResultTable
    plot: Plot | None = None
    plotted: slice = slice(1, None)
    """The columns that the plot draws."""


@dataclass
class Findings:
    headline: dict[str, Any] = field(default_factory=dict)
    """The main figures, as plain JSON types."""
    details: list[Finding] = field(default_factory=list)

    @property
    def tables(self) -> list[ResultTable]:
        return [finding.table for finding in self.details]

    def as_json(self) -> dict[str, Any]:
        return self.headline | {"tables": [table.as_json() for table in self.tables]}
