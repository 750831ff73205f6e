"""Games: their list, one game, its evidence and its deletion."""

import re
import time
import uuid

from aiohttp import web

from ....schemas.api import Decision, Dismissal, GameSummary
from ....schemas.moderation import AuditEntry, JournalEntry
from ..store import alerts, games, rejections
from ..store.queries import Where
from .alerts import decide
from .call import Call, Refusal, found, json_reply

GAMES_PER_PAGE = 1000


async def list_games(call: Call) -> web.Response:
    if (show := call.text("show") or "all") not in games.FILTERS:
        raise Refusal(400, f"`show` must be one of {', '.join(games.FILTERS)}")
    limit, offset = call.integer("limit", GAMES_PER_PAGE, highest=10 * GAMES_PER_PAGE), call.integer("offset", 0)
    return json_reply(await call.read(games.listing, call.store.idle, call.text("q") or "", show, limit, offset))


async def get_game(call: Call) -> web.Response:
    return json_reply(await game_of(call))


async def delete_game(call: Call) -> web.Response:
    game = await game_of(call)
    at = max(time.time(), game.updated_at)
    deletion = AuditEntry(uuid.uuid4().hex, at, call.viewer.name, "deletion", game.game, game.community)
    await call.runtime.journal([JournalEntry.of(deletion)])
    await call.store.purge()
    return web.Response(status=204)


async def dismiss_alerts(call: Call) -> web.Response:
    through = (await call.body(Dismissal)).through
    where = Where().given(game=(await game_of(call)).game, state="open").add("n <= ?", through)
    await decide(call, await call.store.database.read(alerts.select, where), Decision("dismissed"))
    return await get_game(call)


async def export_game(call: Call) -> web.Response:
    evidence = found(await call.read(games.evidence, call.store.idle, call.subject("game")), "game")
    reply = json_reply(evidence)
    name = re.sub(r"[^\w-]+", "_", evidence.game.game, flags=re.ASCII)[:100]
    reply.headers["Content-Disposition"] = f'attachment; filename="evidence-{name}.json"'
    return reply


async def list_rejections(call: Call) -> web.Response:
    limit = call.integer("limit", 100, highest=rejections.REJECTIONS_KEPT)
    return json_reply(await call.read(rejections.listing, limit))


async def game_of(call: Call) -> GameSummary:
    return found(await call.read(games.one, call.store.idle, call.subject("game")), "game")
