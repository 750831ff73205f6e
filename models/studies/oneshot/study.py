"""The people in an experiment: what they wrote, how they were rated and what they chose."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

MIN_PEOPLE = 10
MAX_PEOPLE = 5000
MAX_ACTIONS = 12


class Attributes(NamedTuple):
    """`values` has a row per person and a column per name."""

    names: Sequence[str]
    values: np.ndarray


@dataclass(frozen=True)
class Study:
    choices: Mapping[str, Sequence[str]]
    """For each game, everyone's choice. It is empty for someone who made none."""
    texts: Sequence[str] | None = None
    rated: Attributes | None = None
    other_features: Mapping[str, np.ndarray] = field(default_factory=dict)
    """Other descriptions of the same people, to compare with the rated attributes."""

    def __post_init__(self) -> None:
        if self.texts is None and self.rated is None:
            raise ValueError("the people need texts or rated attributes")
        for game, choices in self.choices.items():
            made = [choice for choice in choices if choice]
            if len(choices) > MAX_PEOPLE:
                raise ValueError(f"the limit is {MAX_PEOPLE:,} people; found {len(choices):,}")
            if len(made) < MIN_PEOPLE:
                raise ValueError(f"{game!r} needs the choices of at least {MIN_PEOPLE} people; found {len(made)}")
            if not 2 <= len(set(made)) <= MAX_ACTIONS:
                raise ValueError(f"a game needs 2 to {MAX_ACTIONS} different choices; {game!r} has {len(set(made))}")
