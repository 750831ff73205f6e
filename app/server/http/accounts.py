"""Accounts, search, erasure and the audit log."""

import time
import uuid
from sqlite3 import Connection

import msgspec
from aiohttp import web

from ....schemas.api import Account, SearchResults, Viewer
from ....schemas.moderation import AuditEntry, JournalEntry
from ..store import accounts, erasure, games, journal, queue, search
from ..store.redaction import fingerprint
from .call import Call, Refusal, found, json_reply

_LISTED = 200
_NAMES_FOUND = 20
_LONGEST_QUERY = 500
# An entry must fit one Kafka record.
_GAMES_AN_ENTRY = 2000


async def list_accounts(call: Call) -> web.Response:
    limit, offset = call.integer("limit", 50, 1, 1000), call.integer("offset", 0, highest=10**9)
    return json_reply(await call.read(accounts.listing, _query(call), call.community(), limit, offset))


async def get_account(call: Call) -> web.Response:
    account = call.subject("account")
    community = _community(call, await call.read(accounts.communities, account))
    return json_reply(found(await call.read(_account, account, community), "account"))


async def erase_account(call: Call) -> web.Response:
    account = call.subject("account")
    community = _community(call, await call.read(journal.erasable_in, account))
    await call.runtime.journal(await call.read(_erasure, account, community))
    await call.store.purge()
    return web.Response(status=204)


async def find(call: Call) -> web.Response:
    if not (query := _query(call)):
        raise Refusal(400, "`q` is required")
    community, game = call.community(), call.text("game")
    limit, after = call.integer("limit", 50, 1, 1000), call.integer("after", None)
    await call.store.index()
    people = [] if after or game else (await call.read(accounts.listing, query, community, _NAMES_FOUND, 0)).accounts
    return json_reply(SearchResults(people, *await call.read(search.find, query, community, game, limit, after)))


async def get_audit(call: Call) -> web.Response:
    limit, after = call.integer("limit", 100, 1, 1000), call.integer("after", None)
    columns = {"game": call.text("game"), "community": call.community(), "moderator": call.text("by")}
    return json_reply(await call.read(journal.audit, limit, after, call.text("account"), **columns))


def _query(call: Call) -> str:
    if len(query := (call.text("q") or "").strip()) > _LONGEST_QUERY:
        raise Refusal(400, f"`q` may have at most {_LONGEST_QUERY} characters")
    return query


def _community(call: Call, having_account: list[str]) -> str:
    """The one named. It can be left out for games with no community, and where only one has such an account."""
    if (named := call.community()) is None and len(having_account) > 1 and "" not in having_account:
        raise Refusal(400, f"several communities have this account; give `community`: {', '.join(having_account)}")
    if named is None:
        named = min(having_account, default="")
    return found(named if named in having_account else None, "account")


def _account(db: Connection, viewer: Viewer, account: str, community: str) -> Account | None:
    if not (summary := accounts.summary(db, viewer, account, community)):
        return None
    played = accounts.games(db, viewer, account, community)
    return Account(
        *msgspec.structs.astuple(summary),
        game_count=len(played),
        games=played[:_LISTED],
        alerts=queue.page(db, viewer, queue.Filter(community=community, account=account), _LISTED).alerts,
        decisions=journal.audit(db, viewer, _LISTED, account=account, community=community, action="decision").audit,
    )


def _erasure(db: Connection, viewer: Viewer, account: str, community: str) -> list[JournalEntry]:
    changed = journal.games_to_erase(db, account, community)
    # The workers' clocks stamp the predictions, and may be ahead of this one.
    at = max([time.time(), *(games.updated_at(db, game) for game in changed)])
    entries = []
    for start in range(0, len(changed) or 1, _GAMES_AN_ENTRY):
        entry = AuditEntry(uuid.uuid4().hex, at, viewer.name, "erasure", None, community or None)
        entry.erased, entry.games = fingerprint(account), changed[start : start + _GAMES_AN_ENTRY]
        entry.seats = erasure.seats_of(db, account, entry.games)
        entries.append(JournalEntry.of(entry))
    return entries
