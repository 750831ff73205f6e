"""The sample games, and playing them. They were written by a language model: no person said or rated any of it."""

import asyncio
import itertools
import time
from contextlib import suppress
from pathlib import Path

import msgspec

from ...schemas.codec import decode_event, encode, unix_time
from ...streams.sqlite.runtime import Arrival, Runtime, Unavailable

GAMES = Path(__file__).parent / "games"
# How much of each game has been played when the demo opens, so that there is something to look at.
_HEAD_STARTS = {
    "ashgrove": 0.65,
    "millbrook": 0.62,
    "harbour": 0.45,
    "lantern": 0.15,
    "orchard": 1.0,
    "bistro": 1.0,
    "diner": 0.7,
    "lobby": 0.65,
}
_BREAK_SECONDS = 30


async def play(runtime: Runtime, speed: float) -> None:
    """Plays every sample game over and over, each time under a new id."""
    await asyncio.gather(*(_keep_playing(runtime, name, share, speed) for name, share in _HEAD_STARTS.items()))


async def _keep_playing(runtime: Runtime, name: str, head_start: float, speed: float) -> None:
    script = [decode_event(line) for line in (GAMES / f"{name}.jsonl").read_bytes().splitlines()]
    times = [unix_time(event.ts) or 0.0 for event in script]
    played = int(head_start * (len(script) - 1))
    for showing in itertools.count(1):
        # The events keep their own pace in `ts`, so that the scores do not depend on `speed`.
        shift = time.time() - times[played]
        for index, event in enumerate(script):
            if index > played:
                await asyncio.sleep((times[index] - times[index - 1]) / speed)
            event = msgspec.structs.replace(event, game=f"{name}-{showing}", ts=round(times[index] + shift))
            with suppress(Unavailable):
                await runtime.submit([Arrival(encode(event), event, time.time())])
        played = 0
        await asyncio.sleep(_BREAK_SECONDS / speed)
