"""Reads the history, and lets readers wait for more of it."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Iterable
from contextlib import closing, suppress

import msgspec

from ...schemas.api import GameCounts, GameList, GameSummary, RejectedEvent, Verdict
from .database import Database
from .recorder import decode_digest

FILTERS = {"all": "1", "attention": "attention IS NOT NULL", "live": "NOT ended", "ended": "ended"}
PREDICTIONS_THROUGH = "SELECT body FROM predictions WHERE game = ? AND n <= ? ORDER BY n"
_PAGE_BYTES = 128 << 10
_JUDGED_GAMES = 200


class History:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._waiting: dict[str | None, set[asyncio.Event]] = {}

    async def games(self, search: str, show: str, limit: int, offset: int) -> GameList:
        scan, search = self._database.scan, search.casefold()
        counts = ", ".join(f"count(*) FILTER (WHERE {test})" for test in FILTERS.values())
        (counted,) = await scan(f"SELECT {counts} FROM games WHERE instr(words, ?)", search)
        rows = await scan(
            f"""SELECT digest FROM games WHERE instr(words, ?) AND {FILTERS[show]}
            ORDER BY attention DESC, ended, started_at DESC, game LIMIT ? OFFSET ?""",
            *(search, limit, offset),
        )
        return GameList([decode_digest(digest).summary for (digest,) in rows], GameCounts(*counted), time.time())

    def game(self, game: str) -> GameSummary | None:
        found = self._database.reader.execute("SELECT digest FROM games WHERE game = ?", (game,)).fetchone()
        return found and decode_digest(found[0]).summary

    async def predictions(self, game: str, through: int) -> list[bytes]:
        rows = await self._database.scan(PREDICTIONS_THROUGH, game, through)
        return [body for (body,) in rows]

    def page(self, game: str | None, after: int) -> list[tuple[int, bytes]]:
        """The next few predictions, each with its place: `n` within one game, or a running number across all."""
        if game is None:
            query, parameters = "SELECT id, body FROM predictions WHERE id > ? ORDER BY id", (after,)
        else:
            query, parameters = "SELECT n, body FROM predictions WHERE game = ? AND n > ? ORDER BY n", (game, after)
        page, size = [], 0
        with closing(self._database.reader.execute(query, parameters)) as rows:
            for row in rows:
                page.append(row)
                if (size := size + len(row[1])) >= _PAGE_BYTES:
                    break
        return page

    async def verdicts(self) -> dict[str, list[Verdict]]:
        """The verdicts of each model version's latest games."""
        rows = await self._database.scan(
            """SELECT model, verdict FROM (
                SELECT model, verdict, row_number() OVER (PARTITION BY model ORDER BY updated_at DESC) AS age
                FROM games WHERE verdict IS NOT NULL
            ) WHERE age <= ?""",
            _JUDGED_GAMES,
        )
        by_model = defaultdict(list)
        for model, verdict in rows:
            by_model[model].append(msgspec.json.decode(verdict, type=Verdict))
        return by_model

    def rejections(self, limit: int) -> list[RejectedEvent]:
        query = "SELECT at, game, reason FROM rejections ORDER BY id DESC LIMIT ?"
        return [RejectedEvent(*row) for row in self._database.reader.execute(query, (limit,))]

    async def wait(self, game: str | None, seconds: float) -> None:
        """Until the game, or with None any game, has more predictions, or the time is up."""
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
