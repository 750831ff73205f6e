"""Scores a line as an accusation and as a role claim, by its words, by what the grammar found, and by its context."""

import math
from typing import Any

import numpy as np

from ..base.compiled import kernel
from ..base.text.token_kernel import NOBODY

SEAT_FIELDS: list[tuple[Any, ...]] = [("accusing", "<f4"), ("claiming", "<f4")]
ROOM_FIELDS: list[tuple[Any, ...]] = [("accusing", "<f4"), ("just_accusing", "<f4"), ("just_claiming", "<f4")]
ACCUSATION, ROLE_CLAIM = 1, 2
CLASSES = 4
"""A class is the sum of the line's moves."""
CONTEXT_CUES = ("table accusing", "last line accusing", "last line claiming", "speaker accusing", "speaker claiming")
GRAMMAR_CUES = ("claim found", "judgement found", "roles and people", "unasserted", "length")
CUES = (*CONTEXT_CUES, *GRAMMAR_CUES)
CUE_COUNT, CUE_VALUES = len(CUES), 9
_LEVELS = 5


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
def follow(scores: np.ndarray, seats: np.ndarray, room: Any, scored: int, cues: np.ndarray) -> None:
    """Fills in the CONTEXT_CUES, then notes what the words of a player's line suggest in the running averages."""
    cues[0] = _level(room["accusing"])
    cues[1] = _level(room["just_accusing"])
    cues[2] = _level(room["just_claiming"])
    cues[3] = cues[4] = 0
    if scored != NOBODY:
        accuses, claims = chances(scores)
        seat = seats[scored]
        cues[3] = _level(seat["accusing"])
        cues[4] = _level(seat["claiming"])
        seat["accusing"] += 0.4 * (accuses - seat["accusing"])
        seat["claiming"] = max(seat["claiming"], claims)
        room["accusing"] += 0.1 * (accuses - room["accusing"])
        room["just_accusing"] = accuses
        room["just_claiming"] = claims
