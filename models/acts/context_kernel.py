"""What the talk so far says about the next line: cues, each a row in a table of scores."""

from typing import Any

import numpy as np

from ...schemas.events import ACTS
from ..base.compiled import kernel
from ..base.text.token_kernel import NOBODY

# An act is stored as its index plus one, and a seat likewise, so that zero means none yet.
SEAT_FIELDS: list[tuple[Any, ...]] = [("last_act", "u1")]
ROOM_FIELDS: list[tuple[Any, ...]] = [
    ("act_speaker", "<i2"),
    ("last_act", "u1"),
    ("act_before", "u1"),
    ("act_of_other", "u1"),
]
CUES = (
    "previous act",
    "the act before that",
    "previous act, if the speaker's own",
    "the speaker's last act",
    "the last act of anyone else",
)
CUE_COUNT = len(CUES)
CUE_VALUES = len(ACTS) + 1


@kernel
def read_cues(seats: np.ndarray, room: Any, speaker: int, out: np.ndarray) -> None:
    """Puts each cue's value, below CUE_VALUES, in `out`."""
    seated = speaker != NOBODY
    again = seated and room["act_speaker"] == speaker + 1
    out[0] = room["last_act"]
    out[1] = room["act_before"]
    out[2] = room["last_act"] if again else 0
    out[3] = seats[speaker]["last_act"] if seated else 0
    out[4] = room["act_of_other"] if again else room["last_act"]


@kernel
def remember(seats: np.ndarray, room: Any, speaker: int, act: int) -> None:
    if speaker == NOBODY or room["act_speaker"] != speaker + 1:
        room["act_of_other"] = room["last_act"]
    room["act_before"] = room["last_act"]
    room["last_act"] = act + 1
    room["act_speaker"] = speaker + 1
    if speaker != NOBODY:
        seats[speaker]["last_act"] = act + 1
