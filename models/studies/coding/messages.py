"""Coded messages, and the settings under which they are learned from."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from ...experiments.folds import Fold, balanced_folds, grouped_folds

MIN_MESSAGES = 10
MAX_MESSAGES = 50_000
MAX_CODES = 50

Method = Literal["blend", "forest"]


@dataclass(frozen=True)
class Settings:
    language: str
    stop_words: Sequence[str] = ()
    method: Method = "blend"
    min_count: int = 5
    trees: int = 500
    """With `min_count`, for the paper's forests."""
    folds: int = 10
    seed: int = 0


@dataclass(frozen=True)
class Messages:
    """Each sequence has an entry per message."""

    texts: Sequence[str]
    labels: Sequence[str]
    balance: Sequence[str] | None = None
    """Spread evenly over the folds, as the labels are."""
    groups: Sequence[str] | None = None
    """Never on both sides of a fold."""
    treatments: Sequence[str] | None = None
    second_labels: Sequence[str] | None = None
    """Another person's codes; empty where they gave none."""

    def __post_init__(self) -> None:
        if not MIN_MESSAGES <= len(self.texts) <= MAX_MESSAGES:
            limits = f"{MIN_MESSAGES} to {MAX_MESSAGES:,}"
            raise ValueError(f"learning takes {limits} rows with both a text and a code; found {len(self.texts):,}")
        used = Counter(self.labels)
        if not 2 <= len(used) <= MAX_CODES:
            commonest = ", ".join(repr(code[:30]) for code, _ in used.most_common(3))
            raise ValueError(f"a scheme has 2 to {MAX_CODES} codes; found {len(used)}, such as {commonest}")

    @cached_property
    def levels(self) -> np.ndarray | None:
        """The codes as ascending numbers, if all are different numbers."""
        try:
            numbers = np.sort([_level(code) for code in set(self.labels)])
        except ValueError:
            return None
        return numbers if np.isfinite(numbers).all() and np.diff(numbers).all() else None

    @cached_property
    def codes(self) -> list[str]:
        return sorted(set(self.labels)) if self.levels is None else sorted(set(self.labels), key=_level)

    @cached_property
    def truth(self) -> np.ndarray:
        """Each message's place in `codes`."""
        places = {code: place for place, code in enumerate(self.codes)}
        return np.array([places[label] for label in self.labels])

    def folds(self, count: int, seed: int) -> list[Fold]:
        if self.groups is not None:
            return grouped_folds(self.groups, count, seed)
        outer = 0 if self.balance is None else np.unique(np.array(self.balance), return_inverse=True)[1]
        return balanced_folds(outer * len(self.codes) + self.truth, count, seed)


def _level(code: str) -> float:
    if "_" in code:  # Python would read 1_2 as twelve.
        raise ValueError(code)
    return float(code.replace(",", "."))
