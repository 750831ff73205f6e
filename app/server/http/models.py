"""Model versions, and the evidence behind a score."""

import asyncio
import functools
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from aiohttp import web

from ....models.base.model import ModelError
from ....models.deception.explain import Casebook
from ....models.history import read_history
from ....schemas.explanations import Explanation
from ....streams.registry import ModelRegistry
from ....streams.views.models import describe_models
from ..store import games
from .call import Call, Refusal, json_reply
from .games import game_of


@dataclass
class _Case:
    """One player in one game, as far as it has been read."""

    registry: ModelRegistry
    version: str
    game: tuple[str, float]
    """Its id and its start, since an id can be used again."""
    player: str
    limit: int
    read_through: int = -1

    @functools.cached_property
    def _casebook(self) -> Casebook:
        return Casebook(self.registry.get(self.version), [self.player], self.limit)

    def explain(self, predictions: list[bytes], through: int, n: int) -> Explanation:
        self._casebook.follow(read_history(predictions))
        self.read_through = through
        return self._casebook.explain(self.player, n)


class Explainer:
    """A player's first explanation runs the game again, so they are made one at a time, away from the event loop."""

    QUEUE = 16

    def __init__(self) -> None:
        self.thread = ThreadPoolExecutor(1, "explain")
        self.turn = asyncio.Lock()
        self.waiting = 0
        self.open_case = functools.lru_cache(maxsize=16)(_Case)


EXPLAINER = web.AppKey("explainer", Explainer)


async def list_models(call: Call) -> web.Response:
    models = describe_models(call.runtime.registry, await call.read(games.verdicts))
    if call.viewer.communities or call.viewer.accounts:
        for skipped in (it for standing in models.standings for it in standing.not_counted):
            skipped.games = await call.read(games.visible_among, skipped.games)
    return json_reply(models)


async def explain_score(call: Call) -> web.Response:
    registry, explainer, game = call.runtime.registry, call.request.app[EXPLAINER], await game_of(call)
    if not (player := call.text("player")):
        raise Refusal(400, "`player` is required")
    n, limit = call.integer("n", game.n, highest=game.n), call.integer("limit", 12)
    if game.first or game.revision:
        cause = (
            "the start of this game is no longer kept" if game.first else "someone's words were erased from this game"
        )
        raise Refusal(409, f"{cause}, so its scores cannot be worked out again")
    if registry is None:
        raise Refusal(503, "the models have not been read from Kafka yet")
    if explainer.waiting >= Explainer.QUEUE:
        raise Refusal(429, "too many explanations are waiting; ask again shortly")
    explainer.waiting += 1
    try:
        async with explainer.turn:
            case = explainer.open_case(registry, game.model, (game.game, game.started_at), player, limit)
            through = max(game.n, case.read_through)
            predictions = await call.store.database.read(games.predictions, game.game, case.read_through, through)
            work = functools.partial(case.explain, predictions, through, n)
            return json_reply(await asyncio.get_running_loop().run_in_executor(explainer.thread, work))
    except ModelError as error:
        raise Refusal(409, str(error)) from None
    except ValueError as error:
        raise Refusal(404, str(error)) from None
    finally:
        explainer.waiting -= 1
