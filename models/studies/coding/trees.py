"""A grown forest."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from ...base.model import ModelError
from .forest_kernel import LEAF, Nodes, Sparse, vote
from .stored import read_arrays


def answers(first_question: np.ndarray, starts: np.ndarray, tokens: np.ndarray, counts: np.ndarray) -> Sparse:
    """The questions that each row says yes to, from its token counts as a sparse matrix holds them."""
    yeses = np.minimum(counts, first_question[tokens + 1] - first_question[tokens]).astype(np.int64)
    before = np.concatenate([[0], np.cumsum(yeses)])
    questions = np.repeat(first_question[tokens] - before[:-1], yeses) + np.arange(before[-1])
    return Sparse(before[starts], questions.astype(np.int32))


@dataclass(frozen=True)
class Trees:
    first_question: np.ndarray
    roots: np.ndarray
    nodes: Nodes
    classes: int
    """0 for a regression."""

    def predict(self, starts: np.ndarray, tokens: np.ndarray, counts: np.ndarray) -> np.ndarray:
        """Each class's share of the votes, or one column with the trees' mean."""
        votes = np.zeros((len(starts) - 1, self.classes or 1))
        rows = answers(self.first_question, starts, tokens, counts)
        vote(self.nodes, self.roots, rows, np.zeros(self.first_question[-1], bool), not self.classes, votes)
        return votes / len(self.roots)

    def arrays(self) -> dict[str, np.ndarray]:
        return {"first_question": self.first_question, "roots": self.roots, **self.nodes._asdict()}

    @classmethod
    def from_files(cls, files: Mapping[str, bytes], name: str, tokens: int, classes: int) -> Self:
        """A classifier's trees. The kernel checks no index, so every one is checked here."""
        lists = dict.fromkeys(("roots", *Nodes._fields), (None,))
        arrays = read_arrays(files, name, first_question=(tokens + 1,), **lists)
        first, roots = (arrays[key].astype(np.int64) for key in ("first_question", "roots"))
        question, no_child = (arrays[key].astype(np.int32) for key in ("question", "no_child"))
        value, split = arrays["value"].astype(float), question != LEAF
        if not (
            len(roots) > 0
            and len(question) == len(no_child) == len(value)
            and first[0] == 0
            and np.all(np.diff(first) >= 0)
            and np.all((roots >= 0) & (roots < len(question)))
            and np.all((question >= LEAF) & (question < first[-1]))
            and np.all((no_child[split] > np.flatnonzero(split)) & (no_child[split] < len(question) - 1))
            and np.all((value >= 0) & (value < classes))
        ):
            raise ModelError(f"{name} is damaged: a tree points outside the forest")
        return cls(first, roots, Nodes(question, no_child, value), classes)
