"""Lets many callers share one slow step, such as a sync to disk or a broker's acknowledgement."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class _Call(Generic[Item, Result]):
    __slots__ = ("answer", "items")

    def __init__(self, items: list[Item]) -> None:
        self.items = items
        self.answer: list[Result] | BaseException | None = None


class Batcher(Generic[Item, Result]):
    """Whatever is submitted while one batch is at work goes into the next, in order. Nothing waits for a timer.

    The first caller in line does the work for those behind it, so a lone caller pays for no task and no future.
    """

    def __init__(self, work: Callable[[list[Item]], Awaitable[list[Result]]], size: int) -> None:
        self._work = work
        self._size = size
        self._queue: deque[_Call[Item, Result]] = deque()
        self._turn = asyncio.Lock()

    async def submit(self, items: list[Item]) -> list[Result]:
        """The items' results. They are never split between batches, so they succeed or fail together."""
        call: _Call[Item, Result] = _Call(items)
        self._queue.append(call)
        # Requests that arrived together get into line.
        await asyncio.sleep(0)
        while call.answer is None:
            async with self._turn:
                if call.answer is None:
                    await self._work_once()
        if isinstance(call.answer, BaseException):
            raise call.answer
        return call.answer

    async def _work_once(self) -> None:
        batch, calls = [], []
        while self._queue and len(batch) < self._size:
            calls.append(call := self._queue.popleft())
            batch += call.items
        try:
            results, start = await self._work(batch), 0
        except BaseException as error:
            for call in calls:
                call.answer = error
            if not isinstance(error, Exception):
                raise
        else:
            for call in calls:
                call.answer = results[start : (start := start + len(call.items))]
