"""The columns that `tellstream code apply` adds."""

from collections.abc import Iterator, Mapping

import numpy as np

from ...models.studies.coding.coder import Coder
from ...streams.tables import Cell
from .coded_sheet import CODED, FILTERED_OUT, NO_TEXT, TOTALS, UNCODED, CodedSheet
from .sheet import value_key

ADDED = ("machine", "confidence", "final", "check")
UNSURE, DISAGREES = "low confidence", "differs from the human code"


def verdicts(
    sheet: CodedSheet, coder: Coder, held_out: Mapping[int, np.ndarray], check_below: float
) -> Iterator[list[Cell]]:
    """`held_out` has the probabilities of rows that the coder learned from, by a model that did not."""
    for row, (text, human, fate) in enumerate(zip(sheet.texts, sheet.labels, sheet.fates, strict=True)):
        if fate in (FILTERED_OUT, NO_TEXT, TOTALS):
            yield ["", "", human, ""]
            continue
        chances = held_out[row] if row in held_out else coder.probabilities(text)
        machine, confidence = coder.codes[int(chances.argmax())], round(float(chances.max()), 3)
        sure, check = confidence >= check_below, ""
        if fate == UNCODED and not sure:
            check = UNSURE
        elif fate == CODED and sure and value_key(machine) != value_key(human):
            check = DISAGREES
        yield [machine, confidence, human or machine, check]


def summary(sheet: CodedSheet, added: list[list[Cell]]) -> str:
    checks = [cells[-1] for cells in added]
    return (
        f"Coded {sheet.fates.count(UNCODED)} new rows of {len(added)}. To check: {checks.count(UNSURE)} with low "
        f"confidence, and {checks.count(DISAGREES)} where a confident code differs from the human one."
    )
