"""Finds one line's moves."""

import math
from typing import Any, NamedTuple

import numpy as np

from ..base.compiled import kernel
from ..base.layout import Arrays
from ..base.network.feature_kernel import TAIL
from ..base.network.kernel import Network, add_cues, run
from ..base.text.token_kernel import NOBODY
from .role_kernel import NONE, accused_in, claimed_role

# A seat is stored as its index plus one, so that zero means none yet.
SEAT_FIELDS: list[tuple[Any, ...]] = [("accusing", "<f4"), ("claiming", "<f4")]
ROOM_FIELDS: list[tuple[Any, ...]] = [
    ("accusing", "<f4"),
    ("just_accusing", "<f4"),
    ("just_claiming", "<f4"),
    ("move_speaker", "<i2"),
    ("move_listener", "<i2"),
    ("move_topic", "<i2"),
]
READING_FIELDS = [("accused", "<i2"), ("also_accused", "<i2"), ("claim", "<i2")]
ACCUSATION, ROLE_CLAIM = 1, 2
CLASSES = 4
"""A class is the sum of the line's moves."""
CUE_COUNT, CUE_VALUES = 6, 9
_LEVELS = 5
_WORTH_READING = 0.03


class Weights(NamedTuple):
    network: Network
    cues: np.ndarray
    thresholds: np.ndarray
    """The chance above which a line is an accusation, and a role claim."""


@kernel
def chances(scores: np.ndarray) -> tuple[float, float]:
    """Of an accusation and of a role claim."""
    top = max(scores[0], scores[1], scores[2], scores[3])
    accuses, claims, both = math.exp(scores[1] - top), math.exp(scores[2] - top), math.exp(scores[3] - top)
    mass = math.exp(scores[0] - top) + accuses + claims + both
    return (accuses + both) / mass, (claims + both) / mass


@kernel
def _level(chance: float) -> int:
    return min(int(_LEVELS * math.sqrt(chance)), _LEVELS - 1)


@kernel
def follow(scores: np.ndarray, line: np.ndarray, seats: np.ndarray, room: Any, speaker: int, cues: np.ndarray) -> None:
    """Puts the line's cues in `cues`, then notes what its words suggest in the game's running averages."""
    accuses, claims = chances(scores)
    cues[0] = _level(room["accusing"])
    cues[1] = _level(room["just_accusing"])
    cues[2] = _level(room["just_claiming"])
    cues[3] = cues[4] = 0
    cues[5] = 1 + claimed_role(line)[1] if claims > _WORTH_READING else 0
    if speaker != NOBODY:
        seat = seats[speaker]
        cues[3] = _level(seat["accusing"])
        cues[4] = _level(seat["claiming"])
        seat["accusing"] += 0.4 * (accuses - seat["accusing"])
        seat["claiming"] = max(seat["claiming"], claims)
    room["accusing"] += 0.1 * (accuses - room["accusing"])
    room["just_accusing"] = accuses
    room["just_claiming"] = claims


@kernel
def _note_people(line: np.ndarray, room: Any, speaker: int) -> None:
    """Keeps whom "you" would mean to this speaker, and whom "he" or "she" would mean."""
    if room["move_speaker"] != speaker + 1:
        room["move_listener"] = room["move_speaker"]
        room["move_speaker"] = speaker + 1
    for token in line[-TAIL:]:
        if token["seat"] != NOBODY:
            room["move_topic"] = token["seat"] + 1


@kernel
def read_line(weights: Weights, game: Arrays, text: bytes, line: np.ndarray, reading: Any, work: np.ndarray) -> None:
    """Notes up to two accused seats and the claimed role. Each is NONE for no such move, or -1 if it is unknown."""
    seats, room, speaker = game.seats, game.room[0], reading["speaker"]
    if reading["edit"] or not room["werewolf"]:
        return
    run(weights.network, text, line, work)
    scores, cues = work[:CLASSES], work[-CUE_COUNT:].view(np.int64)
    follow(scores, line, seats, room, speaker, cues)
    add_cues(weights.cues, cues, scores)
    accuses, claims = chances(scores)
    topic = room["move_topic"] - 1
    _note_people(line, room, speaker)
    accused = also_accused = NONE
    if accuses > weights.thresholds[0]:
        accused, also_accused = accused_in(line, speaker, room["move_listener"] - 1, topic)
        if accused >= 0:
            room["move_topic"] = accused + 1
    reading["accused"] = accused
    reading["also_accused"] = also_accused
    reading["claim"] = claimed_role(line)[0] if claims > weights.thresholds[1] else NONE
