"""`tellstream moderators`."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ...streams.kafka.settings import KafkaSettings
from .options import Failure
from .serving import KAFKA_PATIENCE, place_options, storage_failures

if TYPE_CHECKING:
    from ...schemas.moderation import Moderator

Change = Callable[[dict[str, "Moderator"]], "Moderator | None"]
"""Is given the present moderators by name, and returns one to store."""


@click.group()
def command() -> None:
    """Give moderators their own tokens. A running server follows each change at once."""


@command.command()
@click.argument("name")
@click.option("--community", "communities", multiple=True, metavar="C", help="Limit them to this one.  [default: all]")
@click.option("--account", "accounts", multiple=True, metavar="ID", help="Hide live games in which this account plays.")
@click.option("--admin", is_flag=True, help="Let them erase accounts.")
@place_options
def add(name: str, communities: tuple[str, ...], accounts: tuple[str, ...], admin: bool, **place: Any) -> None:
    """Print a new token for NAME. It is shown only this once."""
    from ...schemas.moderation import LOCAL_USER, SHARED_ADMIN, Moderator
    from ..server.store.moderators import new_token, token_hash

    if not (re.fullmatch(r"\S(.{0,62}\S)?", name) and name.isprintable()):
        raise Failure("NAME must be 1 to 64 printable characters, with no space at either end")
    if name in (SHARED_ADMIN, LOCAL_USER):
        raise Failure(f"the audit log uses the name {name!r} for those with no token of their own; choose another")
    if not all(it and it.isprintable() for it in communities + accounts):
        raise Failure("--community and --account must be printable, and cannot be empty")
    token = new_token()

    def create(present: dict[str, Moderator]) -> Moderator:
        if name in present:
            raise Failure(f"{name} is already a moderator; remove them first, to change their token or their rights")
        return Moderator(name, token_hash(token), admin, tuple(sorted(set(communities))), tuple(sorted(set(accounts))))

    _change(create, create=True, **place)
    click.echo(token)


@command.command("list")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@place_options
def list_moderators(as_json: bool, **place: Any) -> None:
    """Show the moderators and what each may see."""
    from ...models.experiments.results import ResultTable
    from .printing import print_json, print_tables

    present = _change(lambda _: None, **place).values()
    if as_json:
        fields = ("name", "admin", "communities", "accounts")
        print_json({"moderators": [{name: getattr(it, name) for name in fields} for it in present]})
        return
    rows = [(it.name, "admin" * it.admin, ", ".join(it.communities) or "all", ", ".join(it.accounts)) for it in present]
    note = "" if rows else "Nobody has a token of their own."
    print_tables([ResultTable("Moderators", ("name", "", "communities", "accounts"), rows, note=note)])


@command.command()
@click.argument("name")
@place_options
def remove(name: str, **place: Any) -> None:
    """Revoke NAME's token, and end their open streams."""
    from ...schemas.moderation import Moderator

    def revoke(present: dict[str, Moderator]) -> Moderator:
        if name not in present:
            raise Failure(f"there is no moderator {name!r}; `tellstream moderators list` shows them")
        return Moderator(name)

    _change(revoke, **place)
    click.echo(f"{name}'s token no longer works.", err=True)


def _change(change: Change, data: Path, kafka: KafkaSettings | None, create: bool = False) -> dict[str, "Moderator"]:
    """Returns the moderators as they were before."""
    import asyncio

    from ...streams.sqlite.database import beside_server
    from ...streams.sqlite.learner_process import HISTORY_FILE
    from ..server.store import moderators
    from ..server.store.upgrade import MIGRATIONS

    if kafka:
        return asyncio.run(_change_on_kafka(change, kafka))
    if not (data / HISTORY_FILE).exists():
        if any(data.glob("*.predictions.db")):
            raise Failure(
                f"{data} belongs to a server in front of Kafka, whose moderators are kept there; give --kafka"
            )
        if not create:
            raise Failure(f"{data} is not a server's folder; give the --data of `tellstream serve`, or --kafka")
        click.echo(f"Making a new data folder, {data}. The token works only on a server that uses it.", err=True)
    with storage_failures(), beside_server(data / HISTORY_FILE, MIGRATIONS) as db:
        present = {it.name: it for it in moderators.everyone(db) if it.token_hash}
        if changed := change(present):
            moderators.store(db, changed)
    return present


async def _change_on_kafka(change: Change, kafka: KafkaSettings) -> dict[str, "Moderator"]:
    from contextlib import aclosing

    from ...schemas.moderation import JournalEntry
    from ...streams.kafka.journal import append, follow_journal

    latest = {}
    async with aclosing(follow_journal(kafka, patience=KAFKA_PATIENCE)) as batches:
        async for batch in batches:
            latest |= {entry.moderator.name: entry.moderator for entry in batch.entries if entry.moderator}
            if batch.caught_up:
                break
    present = {name: it for name, it in sorted(latest.items()) if it.token_hash}
    if changed := change(present):
        await append(kafka, [JournalEntry.of(changed)])
    return present
