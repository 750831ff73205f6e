"""What moderators see and do."""

import asyncio
import functools
from concurrent.futures import ThreadPoolExecutor

import msgspec
from aiohttp import web

from ...models.base.model import Model, ModelError
from ...models.deception.explain import explain
from ...models.history import read_history
from ...schemas.api import Dismissal, GameSummary, RejectionList
from ...schemas.explanations import Explanation
from ...streams.registry import ModelRegistry
from ...streams.sqlite.history import FILTERS
from ...streams.sqlite.recorder import REJECTIONS_KEPT
from .http import RUNTIME, Refusal, integer, json_reply

GAMES_PER_PAGE = 1000
_NO_GAME = "there is no such game"


class Explainer:
    """An explanation runs its game again, so they are made one at a time, away from the event loop."""

    QUEUE = 16

    def __init__(self) -> None:
        self.thread = ThreadPoolExecutor(1, "explain")
        self.turn = asyncio.Lock()
        self.waiting = 0


EXPLAINER = web.AppKey("explainer", Explainer)


async def list_games(request: web.Request) -> web.Response:
    query = request.query
    if (show := query.get("show") or "all") not in FILTERS:
        raise Refusal(400, f"`show` must be one of {', '.join(FILTERS)}")
    limit = integer("limit", query.get("limit"), GAMES_PER_PAGE, highest=10 * GAMES_PER_PAGE)
    offset = integer("offset", query.get("offset"), 0)
    return json_reply(await request.app[RUNTIME].history.games(query.get("q", ""), show, limit, offset))


async def get_game(request: web.Request) -> web.Response:
    return json_reply(_game(request))


async def delete_game(request: web.Request) -> web.Response:
    if not await request.app[RUNTIME].delete(_game_id(request)):
        raise Refusal(404, _NO_GAME)
    return web.Response(status=204)


async def dismiss_alerts(request: web.Request) -> web.Response:
    try:
        dismissal = msgspec.json.decode(await request.read() or b"{}", type=Dismissal)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise Refusal(400, str(error)) from None
    if not await request.app[RUNTIME].dismiss(_game_id(request), dismissal.through):
        raise Refusal(404, _NO_GAME)
    return json_reply(_game(request))


async def explain_score(request: web.Request) -> web.Response:
    runtime, explainer, game = request.app[RUNTIME], request.app[EXPLAINER], _game(request)
    if not (player := request.query.get("player")):
        raise Refusal(400, "`player` is required")
    n = integer("n", request.query.get("n"), game.n, highest=game.n)
    limit = integer("limit", request.query.get("limit"), 12)
    if game.first:
        raise Refusal(409, "the start of this game is no longer kept, so its scores cannot be worked out again")
    if runtime.registry is None:
        raise Refusal(503, "the models have not been read from Kafka yet")
    if explainer.waiting >= Explainer.QUEUE:
        raise Refusal(429, "too many explanations are waiting; ask again shortly")
    explainer.waiting += 1
    try:
        async with explainer.turn:
            predictions = await runtime.history.predictions(game.game, n)
            work = functools.partial(_explain, predictions, runtime.registry, game.model, player, limit)
            return json_reply(await asyncio.get_running_loop().run_in_executor(explainer.thread, work))
    except ModelError as error:
        raise Refusal(409, str(error)) from None
    except ValueError as error:
        raise Refusal(404, str(error)) from None
    finally:
        explainer.waiting -= 1


def _explain(predictions: list[bytes], registry: ModelRegistry, version: str, player: str, limit: int) -> Explanation:
    return explain(read_history(predictions), _model(registry, version), player, limit=limit)


@functools.lru_cache(maxsize=2)
def _model(registry: ModelRegistry, version: str) -> Model:
    return registry.get(version)


async def list_models(request: web.Request) -> web.Response:
    return json_reply(await request.app[RUNTIME].models())


async def list_rejections(request: web.Request) -> web.Response:
    limit = integer("limit", request.query.get("limit"), 100, highest=REJECTIONS_KEPT)
    return json_reply(RejectionList(request.app[RUNTIME].history.rejections(limit)))


def _game_id(request: web.Request) -> str:
    # The ids "." and ".." cannot stand in a path.
    return request.query.get("game") or request.match_info["id"]


def _game(request: web.Request) -> GameSummary:
    if not (game := request.app[RUNTIME].history.game(_game_id(request))):
        raise Refusal(404, _NO_GAME)
    return game
