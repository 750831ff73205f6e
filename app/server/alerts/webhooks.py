"""Posts the outbox to webhooks, in order and at least once. Analysis never waits for it."""

import asyncio
import base64
import binascii
import hmac
import math
import os
import secrets
import time
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import aiohttp
import msgspec
from yarl import URL

from ....schemas.moderation import AlertKind
from ....streams.sqlite.database import StorageError, log
from ..store import outbox
from ..store.redaction import fingerprint
from ..store.store import Store
from .forms import JSON, Form

SECRET_FILE = "webhook-secret"
_SECRET_PREFIX = "whsec_"
_SHORTEST_SECRET = 16
_TIMEOUT = aiohttp.ClientTimeout(total=15)
_POLL_SECONDS = 0.25
_LONGEST_RETRY_SECONDS = 300
_LONGEST_PAUSE_SECONDS = 3600
# Sending the same body again cannot help with these.
_REFUSALS = (400, 413, 422)
# Discord restricts senders that go on using a webhook that has been removed.
_GONE = (404, 410)


@dataclass(frozen=True)
class Webhook:
    """A URL may hold a secret, so only its host is ever shown."""

    url: str = field(repr=False)
    form: Form
    kinds: Collection[AlertKind]

    def __post_init__(self) -> None:
        with suppress(ValueError):
            if URL(self.url).scheme in ("http", "https") and self.host:
                return
        raise ValueError("a webhook must be a URL that starts with http:// or https://")

    @property
    def host(self) -> str | None:
        return URL(self.url).host


def signing_key(secret: str) -> bytes:
    """As Standard Webhooks writes it, or else the text's own bytes."""
    try:
        encoded = secret.startswith(_SECRET_PREFIX)
        key = base64.b64decode(secret.removeprefix(_SECRET_PREFIX) + "==") if encoded else secret.encode()
    except binascii.Error:
        raise ValueError(f"after {_SECRET_PREFIX}, a webhook secret must be base64") from None
    if len(key) < _SHORTEST_SECRET:
        raise ValueError(f"a webhook secret must have at least {_SHORTEST_SECRET} bytes")
    return key


def folder_secret(folder: Path) -> str:
    """The data folder's own secret, made on first use."""
    path = folder / SECRET_FILE
    with suppress(FileExistsError), os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
        file.write(f"{_SECRET_PREFIX}{base64.b64encode(secrets.token_bytes(32)).decode()}\n")
    return path.read_text(encoding="utf-8").strip()


class Sender:
    def __init__(self, store: Store, webhook: Webhook, key: bytes) -> None:
        self._store = store
        self._webhook = webhook
        self._signing_key = key
        self._key = fingerprint(webhook.url)
        self._failures = 0
        store.subscribe(self._key, webhook.kinds)

    async def run(self) -> None:
        async with aiohttp.ClientSession(timeout=_TIMEOUT, trust_env=False) as session:
            while True:
                pause = _POLL_SECONDS
                with suppress(StorageError):
                    pause = await self._send_next(session)
                await asyncio.sleep(pause)

    async def _send_next(self, session: aiohttp.ClientSession) -> float:
        """Returns how long to wait before the next."""
        database, form = self._store.database, self._webhook.form
        if not (waiting := await database.read(outbox.oldest, self._key, form.most)):
            return _POLL_SECONDS
        done, pause = True, 0.0
        if notices := [notice for notice in waiting if notice.alert or notice.decision]:
            done, pause = await self._post(session, notices)
        if done:
            async with database.transaction() as db:
                outbox.remove(db, self._key, waiting[-1].place)
        return pause

    async def _post(self, session: aiohttp.ClientSession, notices: Sequence[outbox.Notice]) -> tuple[bool, float]:
        """Whether the notices are done with, and how long to wait."""
        url, form = self._webhook.url, self._webhook.form
        body = msgspec.json.encode(form.render(notices))
        try:
            headers = self._headers(notices[0], body)
            async with session.post(url, data=body, headers=headers, allow_redirects=False) as reply:
                status, asked = reply.status, _pause_asked(reply.status, reply.headers)
        except (aiohttp.ClientError, TimeoutError) as error:
            return False, self._failed(type(error).__name__)
        if status // 100 == 2:
            self._failures = 0
            return True, max(asked, form.pause)
        if status in _REFUSALS:
            self._store.metrics.webhook_failures.inc()
            log.warning("The webhook at %s refused a post with status %d, so it is dropped", self._webhook.host, status)
            return True, max(asked, form.pause)
        if status in _GONE and form is not JSON:
            self._store.metrics.webhook_failures.inc()
            log.warning("The webhook at %s is gone (status %d), and waits for a restart", self._webhook.host, status)
            return False, math.inf
        retry = self._failed(f"status {status}")
        return False, asked or retry

    def _headers(self, notice: outbox.Notice, body: bytes) -> dict[str, str]:
        about = notice.decision or notice.alert
        name, now = about and about.id, int(time.time())
        signature = hmac.digest(self._signing_key, f"{name}.{now}.".encode() + body, "sha256")
        return {
            "Content-Type": "application/json",
            "Webhook-Id": str(name),
            "Webhook-Timestamp": str(now),
            "Webhook-Signature": f"v1,{base64.b64encode(signature).decode()}",
        }

    def _failed(self, cause: str) -> float:
        self._store.metrics.webhook_failures.inc()
        if not self._failures:
            log.warning("The webhook at %s failed (%s), and will be tried until it works", self._webhook.host, cause)
        self._failures += 1
        return min(_LONGEST_RETRY_SECONDS, 0.25 * 2 ** min(self._failures, 20))


def _pause_asked(status: int, headers: Mapping[str, str]) -> float:
    exhausted = headers.get("X-RateLimit-Remaining") == "0"
    asked = headers.get("Retry-After") if status >= 400 else exhausted and headers.get("X-RateLimit-Reset-After")
    try:
        return min(_LONGEST_PAUSE_SECONDS, max(0.0, float(asked or 0)))
    except ValueError:
        return 0.0
