"""Who may do what. Scores would let players cheat, so nothing is open by accident."""

import hmac
import ipaddress
from dataclasses import dataclass, field
from functools import lru_cache

from aiohttp import web

from ....schemas.api import Viewer
from ....schemas.moderation import LOCAL_USER, SHARED_ADMIN
from ..store import moderators
from .call import RUNTIME, Refusal

MIN_TOKEN_LENGTH = 16


@lru_cache(maxsize=16)
def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


@dataclass(frozen=True)
class Access:
    """With no shared tokens, whoever is on this machine may publish, and moderate until someone has their own token."""

    publish_token: str | None = field(default=None, repr=False)
    moderate_token: str | None = field(default=None, repr=False)

    def validate(self, host: str) -> None:
        """Raises ValueError unless it is safe to listen on `host` with these tokens."""
        tokens = (self.publish_token, self.moderate_token)
        if not any(tokens) and is_loopback(host):
            return
        if not all(tokens):
            need = "one token needs the other" if any(tokens) else f"listening on {host!r} needs two tokens"
            raise ValueError(
                f"{need}: set TELLSTREAM_PUBLISH_TOKEN and TELLSTREAM_MODERATE_TOKEN, "
                "each to the output of `openssl rand -hex 24`"
            )
        if self.publish_token == self.moderate_token:
            raise ValueError("the publish token and the moderate token must differ")
        for token in map(str, tokens):
            if len(token) < MIN_TOKEN_LENGTH or not all("!" <= letter <= "~" for letter in token):
                raise ValueError(f"a token must be at least {MIN_TOKEN_LENGTH} ASCII characters, with no spaces")

    def check_source(self, request: web.Request) -> None:
        """Keeps other sites' pages out, whether they post across origins or point their own name at this machine."""
        if not self.moderate_token and not is_loopback(_host_name(request.host)):
            raise Refusal(403, "`Host` must be localhost or a loopback address; other names need tokens")
        origin = request.headers.get("Origin")
        # A proxy may rewrite Host, but the browser knows whether the page is this server's own.
        if origin is None or (self.moderate_token and request.headers.get("Sec-Fetch-Site") == "same-origin"):
            return
        if origin.partition("://")[2].lower() != request.host.lower():
            raise Refusal(403, "`Origin` is another site")

    def may_publish(self, request: web.Request) -> bool:
        return not self.publish_token or hmac.compare_digest(_token(request), self.publish_token)

    def viewer(self, request: web.Request) -> Viewer:
        """Which moderator is asking. It is looked up each time, so that a removal counts at once."""
        token, runtime = _token(request), request.app[RUNTIME]
        if self.moderate_token and hmac.compare_digest(token, self.moderate_token):
            return Viewer(SHARED_ADMIN, admin=True)
        if self.publish_token and hmac.compare_digest(token, self.publish_token):
            raise Refusal(403, "this needs a moderator's token")
        if not self.moderate_token and not moderators.in_use(runtime.database.reader):
            return Viewer(LOCAL_USER, admin=True)
        if token and not runtime.knows_moderators:
            raise Refusal(503, "Kafka has not answered yet, so personal tokens cannot be checked")
        if not (moderator := moderators.holding(runtime.database.reader, token)):
            raise Refusal(401, "send a valid token as `Authorization: Bearer TOKEN`")
        return Viewer(moderator.name, moderator.admin, moderator.communities, moderator.accounts)

    def still_admits(self, request: web.Request, viewer: Viewer) -> bool:
        try:
            return self.viewer(request) == viewer
        except Refusal:
            return False


def _token(request: web.Request) -> str:
    scheme, _, given = request.headers.get("Authorization", "").partition(" ")
    return given.strip() if scheme.lower() == "bearer" and given.isascii() else ""


def _host_name(host: str) -> str:
    return host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]


ACCESS = web.AppKey("access", Access)
