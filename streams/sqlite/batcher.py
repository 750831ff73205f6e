"""Lets many callers share one slow step, such as a sync to disk or a broker's acknowledgement."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_LINGER_SECONDS = 0.003


class Batcher(Generic[Item, Result]):
    """Whatever is submitted while one batch is at work goes into the next, in order."""

    def __init__(self, work: Callable[[list[Item]], Awaitable[list[Result]]], size: int) -> None:
        self._work = work
        self._size = size
        self._queue: deque[tuple[list[Item], asyncio.Future[list[Result]]]] = deque()
        self._running: asyncio.Task[None] | None = None

    async def submit(self, items: list[Item], company: int = 1) -> list[Result]:
        """The items' results. They are never split between batches, so they succeed or fail together.

        A batch that would have fewer items than `company` waits a moment for more.
        """
        done = asyncio.get_running_loop().create_future()
        self._queue.append((items, done))
        if self._running is None or self._running.done():
            self._running = asyncio.create_task(self._run(company))
        return await done

    async def _run(self, company: int) -> None:
        if sum(len(items) for items, _ in self._queue) < company:
            await asyncio.sleep(_LINGER_SECONDS)
        while self._queue:
            batch, callers = [], []
            while self._queue and len(batch) < self._size:
                items, done = self._queue.popleft()
                callers.append((len(batch), len(batch) + len(items), done))
                batch += items
            try:
                results = await self._work(batch)
            except Exception as error:
                for *_, done in callers:
                    if not done.cancelled():
                        done.set_exception(error)
            else:
                for start, end, done in callers:
                    if not done.cancelled():
                        done.set_result(results[start:end])
