"""The record of one public event on its way through the kernels.

It starts as what Python knows of the event. Each component adds what it finds, for later kernels and for Python.
"""

import numpy as np

from ...schemas import events
from .compiled import kernel

MESSAGE, EDIT, VOTE, PHASE, ACTION, ELIMINATION, REVEAL, JOIN, START, END, OTHER = range(11)
"""The values of `type`. An edit is a line that replaces an earlier one, and must change no state at all."""
TYPES: dict[type, int] = {
    events.Message: MESSAGE,
    events.Edit: EDIT,
    events.Vote: VOTE,
    events.Phase: PHASE,
    events.Action: ACTION,
    events.Elimination: ELIMINATION,
    events.Reveal: REVEAL,
    events.Join: JOIN,
    events.GameStart: START,
    events.GameEnd: END,
}

GIVEN_FIELDS = [
    ("game", "<i8"),  # the address of its pinned arrays
    ("n", "<i8"),
    ("when", "<f8"),  # Unix seconds, or NaN
    ("text_size", "<i4"),
    ("speaker", "<i2"),  # the seat of its `player`, or NOBODY
    ("to", "<i2"),  # the seat of its `to` or `target`, or NOBODY
    ("type", "u1"),
    ("yes", "?"),  # a vote abstains, a phase is a day, or a start or a join takes effect
    ("observed", "?"),  # Python is to see it before the kernels change any state
    ("wanted", "?"),  # Python is to see the line after they have. A kernel may set this
]
READING_FIELDS = [
    *GIVEN_FIELDS,
    ("scored", "<i2"),  # the speaker, or NOBODY if the event must move no score
    ("text_at", "<i8"),
    ("tokens", "<i4", (2, 2)),  # where the line's tokens start and stop; and those of the speaker's own words
]


@kernel
def rounded(probability: float) -> float:
    return np.floor(probability * 1e6 + 0.5) / 1e6
