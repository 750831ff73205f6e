"""Lets readers of the store wait for more."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress


class Waiting:
    def __init__(self) -> None:
        self._waiting: dict[str | None, set[asyncio.Event]] = {}

    async def wait(self, game: str | None, seconds: float) -> None:
        """Until the game, or with None any game, has changed, or the time is up."""
        woken = asyncio.Event()
        waiting = self._waiting.setdefault(game, set())
        waiting.add(woken)
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await woken.wait()
        finally:
            waiting.remove(woken)
            if not waiting:
                del self._waiting[game]

    def wake(self, games: Iterable[str] | None = None) -> None:
        """Call it after a commit, with the games that gained predictions. With none, it wakes every reader."""
        for game in self._waiting if games is None else (None, *games):
            for woken in self._waiting.get(game, ()):
                woken.set()
