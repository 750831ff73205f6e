"""What the handlers share."""

import asyncio
from typing import Any

import msgspec
from aiohttp import web

from ...streams.sqlite.runtime import Runtime

RUNTIME = web.AppKey("runtime", Runtime)
PATIENCE_SECONDS = 30
"""How long a client may take over sending a request, or leave a reply unread."""
_LARGEST = 2**63 - 1


class Refusal(Exception):
    """Becomes a JSON reply with this status."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def json_reply(value: Any, status: int = 200) -> web.Response:
    reply = web.Response(body=msgspec.json.encode(value), status=status, content_type="application/json")
    if status == 401:
        reply.headers["WWW-Authenticate"] = "Bearer"
    elif status in (429, 503):
        reply.headers["Retry-After"] = "1"
    return reply


def integer(name: str, text: str | None, default: int, lowest: int = 0, highest: int = _LARGEST) -> int:
    try:
        if lowest <= (value := int(text) if text else default) <= highest:
            return value
    except ValueError:
        pass
    span = f"from {lowest}" + (f" to {highest}" if highest < _LARGEST else "")
    raise Refusal(400, f"`{name}` must be a whole number {span}")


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
