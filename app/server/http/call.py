"""What the handlers share: a request with its caller, and the forms of reply."""

import asyncio
from collections.abc import Callable, Sequence
from sqlite3 import Connection
from typing import Any, Concatenate, ParamSpec, TypeVar, get_args

import msgspec
from aiohttp import web

from ....schemas.api import Viewer
from ....schemas.moderation import Ruling
from ....streams.sqlite.runtime import Runtime
from ..store.store import Store

RUNTIME = web.AppKey("runtime", Runtime)
STORE = web.AppKey("store", Store)
PATIENCE_SECONDS = 30
"""How long a client may take over sending a request, or leave a reply unread."""
_LARGEST = 2**63 - 1

P = ParamSpec("P")
T = TypeVar("T")


class Refusal(Exception):
    """Becomes a JSON reply with this status."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Call:
    """A moderator's request."""

    def __init__(self, request: web.Request, viewer: Viewer) -> None:
        self.request = request
        self.viewer = viewer
        self.runtime = request.app[RUNTIME]
        self.store = request.app[STORE]

    async def read(self, query: Callable[Concatenate[Connection, Viewer, P], T], *args: P.args, **more: P.kwargs) -> T:
        """Runs one of the store's queries for this viewer."""
        return await self.store.database.read(query, self.viewer, *args, **more)

    def text(self, name: str) -> str | None:
        return self.request.query.get(name) or None

    def community(self) -> str | None:
        """The one asked for, as the store spells it. `-` asks for the games that have none."""
        return "" if (named := self.text("community")) == "-" else named

    def subject(self, name: str) -> str:
        """The id in the path. `?name=` takes its place, since the ids "." and ".." cannot stand there."""
        return self.text(name) or self.request.match_info["id"]

    def integer(self, name: str, default: T, lowest: int = 0, highest: int = _LARGEST) -> int | T:
        return default if (text := self.text(name)) is None else integer(name, text, lowest, highest)

    def choices(self, name: str, default: str, meanings: dict[str, Sequence[T]]) -> list[T]:
        """What the words of a parameter stand for. It may be repeated, or list several with commas."""
        words = ",".join(self.request.query.getall(name, ())).lower().replace(",", " ").split() or [default]
        if unknown := [word for word in words if word not in meanings]:
            raise Refusal(400, f"`{name}` must be among {', '.join(meanings)}; got {unknown[0]!r:.60}")
        return list(dict.fromkeys(value for word in words for value in meanings[word]))

    async def body(self, shape: type[T]) -> T:
        try:
            return msgspec.json.decode(await self.request.read() or b"{}", type=shape)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            allowed = f"; it must be one of {', '.join(get_args(Ruling))}" if "$.decision" in str(error) else ""
            raise Refusal(400, f"{error}{allowed}") from None


def integer(name: str, text: str, lowest: int = 0, highest: int = _LARGEST) -> int:
    try:
        if lowest <= (value := int(text)) <= highest:
            return value
    except ValueError:
        pass
    span = f"from {lowest}" + (f" to {highest}" if highest < _LARGEST else "")
    raise Refusal(400, f"`{name}` must be a whole number {span}")


def found(value: T | None, what: str) -> T:
    """What is hidden from a viewer gets the same answer as what does not exist."""
    if value is None:
        raise Refusal(404, f"there is no such {what}")
    return value


def json_reply(value: Any, status: int = 200) -> web.Response:
    reply = web.Response(body=msgspec.json.encode(value), status=status, content_type="application/json")
    if status == 401:
        reply.headers["WWW-Authenticate"] = "Bearer"
    elif status in (429, 503):
        reply.headers["Retry-After"] = "1"
    return reply


async def write(request: web.Request, reply: web.StreamResponse, data: bytes) -> bool:
    """False if the client has gone, or has stopped reading and was dropped."""
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            await reply.write(data)
    except (TimeoutError, ConnectionError):
        if request.transport:
            request.transport.abort()
        return False
    return True
