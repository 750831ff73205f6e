"""Who may do what. Scores would let players cheat, so nothing is open by accident."""

import hmac
import ipaddress
from dataclasses import dataclass, field
from enum import Flag, auto

from aiohttp import web

from .http import Refusal

MIN_TOKEN_LENGTH = 16


class Right(Flag):
    PUBLISH = auto()
    MODERATE = auto()
    ANY = PUBLISH | MODERATE


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


@dataclass(frozen=True)
class Access:
    """With no tokens, whoever is on this machine may do everything."""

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

    def rights(self, request: web.Request) -> Right:
        if not (self.publish_token and self.moderate_token):
            return Right.ANY
        scheme, _, given = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() == "bearer" and given.isascii():
            for token, right in ((self.publish_token, Right.PUBLISH), (self.moderate_token, Right.MODERATE)):
                if hmac.compare_digest(given.strip(), token):
                    return right
        raise Refusal(401, "send a valid token as `Authorization: Bearer TOKEN`")


def _host_name(host: str) -> str:
    return host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]


ACCESS = web.AppKey("access", Access)
