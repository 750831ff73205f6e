"""Keeps the learner's process running while there is something to learn. The server itself never imports river."""

import asyncio
import sys
from contextlib import suppress
from pathlib import Path

from ..metrics import Metrics
from .database import Database, log

HISTORY_FILE = "history.db"
_RESTART_SECONDS = 10


class LearnerProcess:
    def __init__(self, folder: Path, database: Database, metrics: Metrics) -> None:
        self._folder = folder
        self._database = database
        self._metrics = metrics

    async def run(self) -> None:
        while True:
            while not await self._database.scan("SELECT 1 FROM lessons LIMIT 1"):
                await asyncio.sleep(1)
            status = await self._supervise()
            log.warning("The learner stopped with status %s, and will be started again", status)
            await asyncio.sleep(_RESTART_SECONDS)

    async def _supervise(self) -> int:
        # The child ends when its standard input does, so it cannot outlive a server that is killed.
        child = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", f"{__package__}.learner", self._folder),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            start_new_session=True,
        )
        try:
            assert child.stdout
            async for promotion in child.stdout:
                self._metrics.promotions.inc()
                log.info("%s", promotion.decode().rstrip())
            return await child.wait()
        finally:
            with suppress(ProcessLookupError):
                child.kill()
            await child.wait()
