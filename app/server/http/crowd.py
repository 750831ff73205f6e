"""Tells a crowd of publishers, who gain by sharing a commit, from a few who each wait for their reply."""

import asyncio
import time

_WINDOW_SECONDS = 0.1
_FEWEST = 16


class Crowd:
    def __init__(self) -> None:
        self._size = 0
        self._seen: set[asyncio.BaseTransport] = set()
        self._since = 0.0

    def company(self, connection: asyncio.BaseTransport | None) -> int:
        """Notes a request, and says how many in all are worth a short wait. More would hold up a busy pool."""
        if (age := time.monotonic() - self._since) > _WINDOW_SECONDS:
            # One publisher that connects anew for each request is no crowd.
            still_open = sum(not it.is_closing() for it in self._seen)
            self._size = still_open if age < 2 * _WINDOW_SECONDS else 0
            self._seen.clear()
            self._since += age
        if connection:
            self._seen.add(connection)
        return self._size // 4 if self._size >= _FEWEST else 1
