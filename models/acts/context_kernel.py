"""What the talk so far says about the next line: cues, each a row in a table of scores."""

from typing import Any

import numpy as np

from ...schemas.events import ACTS
from ..base.compiled import kernel
from ..base.network.feature_kernel import HEAD
from ..base.text.token_kernel import NOBODY

# An act is stored as its index plus one, and a seat likewise, so that zero means none yet.
SEAT_FIELDS: list[tuple[Any, ...]] = [("last_act", "u1"), ("act_addressed", "u1")]
ROOM_FIELDS: list[tuple[Any, ...]] = [
    ("act_time", "<f8"),
    ("act_speaker", "<i2"),
    ("last_act", "u1"),
    ("act_before", "u1"),
    ("act_of_other", "u1"),
    ("act_lines", "u1"),
]
CUES = (
    "previous act",
    "the act before that",
    "previous act, if the speaker's own",
    "the speaker's last act",
    "the last act of anyone else",
    "an unanswered act that named the speaker",
    "the last act of the player whom this line names",
    "lines so far",
    "pause",
)
CUE_COUNT = len(CUES)
CUE_VALUES = len(ACTS) + 1


@kernel
def _addressee(line: np.ndarray, speaker: int) -> int:
    for token in line[:HEAD]:
        if token["seat"] != NOBODY and token["seat"] != speaker:
            return int(token["seat"])
    return NOBODY


@kernel
def _magnitude(value: float, base: float) -> int:
    """How many of 1, base, base**2... `value` reaches, up to the last value that a cue can take. NaN reaches none."""
    steps, limit = 0, 1.0
    while value >= limit and steps < 6:
        steps, limit = steps + 1, limit * base
    return steps


@kernel
def read_cues(line: np.ndarray, seats: np.ndarray, room: Any, speaker: int, when: float, out: np.ndarray) -> None:
    """Puts each cue's value, below CUE_VALUES, in `out`."""
    seated = speaker != NOBODY
    again = seated and room["act_speaker"] == speaker + 1
    addressee = _addressee(line, speaker)
    out[0] = room["last_act"]
    out[1] = room["act_before"]
    out[2] = room["last_act"] if again else 0
    out[3] = seats[speaker]["last_act"] if seated else 0
    out[4] = room["act_of_other"] if again else room["last_act"]
    out[5] = seats[speaker]["act_addressed"] if seated else 0
    out[6] = seats[addressee]["last_act"] if addressee != NOBODY else 0
    out[7] = _magnitude(room["act_lines"], 2.0)
    out[8] = min(_magnitude(when - room["act_time"], 3.0), 4) if room["act_lines"] > 0 else 0


@kernel
def remember(line: np.ndarray, seats: np.ndarray, room: Any, speaker: int, when: float, act: int) -> None:
    if speaker == NOBODY or room["act_speaker"] != speaker + 1:
        room["act_of_other"] = room["last_act"]
    room["act_before"] = room["last_act"]
    room["last_act"] = act + 1
    room["act_speaker"] = speaker + 1
    room["act_time"] = when
    room["act_lines"] = min(room["act_lines"] + 1, 255)
    if speaker != NOBODY:
        seats[speaker]["last_act"] = act + 1
        seats[speaker]["act_addressed"] = 0
    addressee = _addressee(line, speaker)
    if addressee != NOBODY:
        seats[addressee]["act_addressed"] = act + 1
