"""Turns messages into the sparse matrices that the estimators take.

A row's values depend on its own message alone, and the estimators ignore columns that their training rows lack. So one
matrix can serve every fold.
"""

from array import array
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from scipy import sparse


class Columns:
    """Collects rows. A name gets a column when it is first seen."""

    def __init__(self, rows: Iterable[Mapping[str, float]] = ()) -> None:
        self._places: dict[str, int] = {}
        self._starts, self._columns, self._values = array("i", [0]), array("i"), array("d")
        for row in rows:
            self.add(row)

    def add(self, row: Mapping[str, float]) -> None:
        places = self._places
        self._columns.extend([places.setdefault(name, len(places)) for name in row])
        self._values.extend(row.values())
        self._starts.append(len(self._columns))

    def matrix(self) -> tuple[list[str], Any]:
        """The names in sorted order, so that a fold's columns do not depend on the rows that it leaves out."""
        names = sorted(self._places)
        renumbered = np.argsort([self._places[name] for name in names]).astype(np.int32)
        parts = np.array(self._values), renumbered[np.array(self._columns)], np.array(self._starts)
        return names, sparse.csr_array(parts, shape=(len(self._starts) - 1, len(names)))
