"""What players do, and how promptly."""

from math import isnan, log
from typing import Any

import numpy as np

from ..base.compiled import kernel

(
    DELIVERED,  # dishes put down for someone who ordered them
    SERVED,  # those of them that were then eaten
    UNEATEN,  # dishes put down and not eaten so far
    UNWANTED,  # those of them that nobody ordered
    OFF_MENU,  # things eaten that are not on the menu
    ODD,  # things eaten that are not food at all, and other antics
    HOSTILE,
    GENEROUS,
    REFUSED,
    WALKED_AWAY,
) = range(10)
DEEDS = 10

SEAT_FIELDS: list[tuple[Any, ...]] = [
    ("deeds", "<i4", (DEEDS,)),
    ("last_turn_at", "<f8"),
    ("last_turn", "<i4"),  # numbers the game's lines and actions from 1
    ("replies_timed", "<f4"),
    ("slowness", "<f4"),  # the sum, over those replies, of log(time taken / usual time)
]

USUAL_REPLY_SECONDS = 8.0
USUAL_SERVICE_SECONDS = 45.0


@kernel
def time_reply(seats: np.ndarray, seat: int, seconds: float, usual: float) -> None:
    """Does nothing if either time was missing, or the clock ran backwards."""
    if not isnan(seconds) and seconds >= 0:
        seats[seat]["replies_timed"] += 1
        seats[seat]["slowness"] += log(min(seconds + 1, 1e6) / (usual + 1))


@kernel
def take_turn(seats: np.ndarray, seat: int, when: float, usual: float) -> int:
    """Notes a line or an action, and times it if it answers another player. Returns the seat that went before."""
    before = seat
    for other in range(len(seats)):
        if seats[other]["last_turn"] > seats[before]["last_turn"]:
            before = other
    if before != seat:
        time_reply(seats, seat, when - seats[before]["last_turn_at"], usual)
    seats[seat]["last_turn"] = seats[before]["last_turn"] + 1
    seats[seat]["last_turn_at"] = when
    return before
