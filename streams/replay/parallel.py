"""Spreads games over several processes, and gives the outcomes back in the order of the input."""

import multiprocessing
import pickle
import signal
import sqlite3
import sys
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any
from zlib import crc32

import msgspec

from ...models.base.model import Model
from ..archives.source import Batch
from .replayer import Analysed, Replayer
from .sifting import games_of

# An archive often holds one game after another, so the reader must be several games ahead to keep everyone busy.
_BATCHES_AHEAD_PER_JOB = 16
_MAX_BATCHES_AHEAD = 128


def _pack(message: object) -> bytes:
    """Nearly every message is a list of bytes, which MessagePack handles several times faster than pickle."""
    plain = type(message) is list and set(map(type, message)) == {bytes}
    return msgspec.msgpack.encode(message if plain else pickle.dumps(message))


def _unpack(data: bytes) -> Any:
    message = msgspec.msgpack.decode(data)
    return message if type(message) is list else pickle.loads(message)


class JobError(OSError):
    """A process died or failed before its work was done."""


class ParallelReplayer:
    """Create it before starting any thread, since on Linux it forks."""

    def __init__(self, model: Model, jobs: int) -> None:
        context: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
        self._pipes: list[Any] = []
        self._processes: list[Any] = []
        for _ in range(jobs):
            ours, theirs = context.Pipe()
            self._pipes.append(ours)
            self._processes.append(context.Process(target=_work, args=(model.parts, theirs, self._pipes), daemon=True))
            self._processes[-1].start()
            theirs.close()
        self._senders = [ThreadPoolExecutor(1) for _ in range(jobs)]

    def run(self, batches: Iterable[Batch]) -> Iterator[Analysed]:
        waiting: deque[tuple[Batch, list[int]]] = deque()
        for batch in batches:
            waiting.append((batch, self._deal(batch.events)))
            if len(waiting) > min(_BATCHES_AHEAD_PER_JOB * len(self._pipes), _MAX_BATCHES_AHEAD):
                yield self._gather(*waiting.popleft())
        while waiting:
            yield self._gather(*waiting.popleft())

    def all_private(self) -> list[str]:
        for job in range(len(self._pipes)):
            self._send(job, None)
        return sorted(game for job in range(len(self._pipes)) for game in self._receive(job))

    def close(self) -> None:
        for process, sender, pipe in zip(self._processes, self._senders, self._pipes, strict=True):
            process.kill()
            process.join()
            sender.shutdown(cancel_futures=True)
            pipe.close()

    def _deal(self, events: list[bytes]) -> list[int]:
        games = games_of(events)
        job_of = {game: crc32(game.encode()) % len(self._pipes) for game in set(games)}
        jobs = list(map(job_of.__getitem__, games))
        hands: dict[int, list[bytes]] = {job: [] for job in job_of.values()}
        for job, raw in zip(jobs, events, strict=True):
            hands[job].append(raw)
        for job, hand in hands.items():
            self._send(job, hand)
        return jobs

    def _gather(self, batch: Batch, jobs: list[int]) -> Analysed:
        replies = {job: iter(self._receive(job)) for job in set(jobs)}
        return Analysed(batch, list(map(next, map(replies.__getitem__, jobs))))

    def _send(self, job: int, events: list[bytes] | None) -> None:
        # A failed send needs no check: the reply that it should have brought will be missed.
        self._senders[job].submit(self._pipes[job].send_bytes, _pack(events))

    def _receive(self, job: int) -> list[Any]:
        try:
            reply = _unpack(self._pipes[job].recv_bytes())
        except (EOFError, OSError):
            raise JobError("one of the --jobs processes died; is the machine out of memory?") from None
        if isinstance(reply, sqlite3.Error):
            raise reply
        return reply


def _work(parts: Mapping[str, bytes], pipe: Any, parents_ends: list[Any]) -> None:
    # With these closed, the parent's death ends this process too.
    for end in parents_ends:
        end.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    replayer = Replayer(Model(parts))
    with ThreadPoolExecutor(1) as sender, suppress(EOFError, OSError):
        try:
            while (events := _unpack(pipe.recv_bytes())) is not None:
                sender.submit(pipe.send_bytes, _pack(replayer.process(events)))
            sender.submit(pipe.send_bytes, _pack(replayer.all_private()))
        except sqlite3.Error as error:
            sender.submit(pipe.send_bytes, _pack(error))
