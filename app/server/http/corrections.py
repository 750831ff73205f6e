"""Labels: only a moderator who can see a game may send one for it, and each goes into the audit log."""

import time
import uuid
from functools import cached_property

from aiohttp import web

from ....schemas.api import Viewer
from ....schemas.events import Label
from ....schemas.moderation import AuditEntry, JournalEntry
from ....streams.sqlite.database import StorageError, log
from ....streams.sqlite.runtime import Unavailable
from ..store import games
from .access import ACCESS
from .call import RUNTIME, STORE, Refusal

NEEDS_MODERATOR = "a `label` needs a moderator's token"
NO_SUCH_GAME = "there is no such game"


class Corrections:
    """The labels of one request."""

    def __init__(self, request: web.Request) -> None:
        self._request = request

    @cached_property
    def _viewer(self) -> Viewer | None:
        try:
            return self._request.app[ACCESS].viewer(self._request)
        except Refusal:
            return None

    def objection(self, label: Label) -> str | None:
        """Why the sender may not send it. Its prediction would show them the game's scores."""
        if not (viewer := self._viewer):
            return NEEDS_MODERATOR
        limited = viewer.communities or viewer.accounts
        return NO_SUCH_GAME if limited and self._community(viewer, label.game) is None else None

    async def audit(self, accepted: list[Label]) -> None:
        if not (viewer := self._viewer):
            return
        runtime = self._request.app[RUNTIME]
        try:
            await runtime.catch_up()
            await runtime.journal([self._entry(viewer, label) for label in accepted])
        except (Unavailable, StorageError) as error:
            log.warning("%d corrections by %s are missing from the audit log: %s", len(accepted), viewer.name, error)

    def _entry(self, viewer: Viewer, label: Label) -> JournalEntry:
        community = self._community(viewer, label.game) or None
        action = AuditEntry(uuid.uuid4().hex, time.time(), viewer.name, "correction", label.game, community, n=label.of)
        action.act = label.act or None
        action.flags = [*label.flags] if isinstance(label.flags, list) else None
        return JournalEntry.of(action)

    def _community(self, viewer: Viewer, game: str) -> str | None:
        return games.community(self._request.app[STORE].database.reader, viewer, game)
