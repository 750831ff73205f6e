"""`tellstream models`."""

from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from ...streams.kafka.settings import KafkaSettings
from .options import Failure
from .serving import KAFKA_PATIENCE, place_options, storage_failures

if TYPE_CHECKING:
    from ...streams.registry import ModelRegistry

T = TypeVar("T")


class _ListsByDefault(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args or (args[0].startswith("-") and args[0] not in ctx.help_option_names):
            # The place may come first, as in `models --data DIR rollback`.
            name = next((arg for arg in args if arg in self.commands), None)
            args = [name or "list", *(arg for arg in args if arg is not name)]
        return super().parse_args(ctx, args)


@click.group(cls=_ListsByDefault)
def command() -> None:
    """List the model versions of a data folder or of Kafka, roll back to one, or save one."""


@command.command("list")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@place_options
def list_versions(as_json: bool, **place: Any) -> None:
    """Show the versions and the learner's record. This is the default."""
    import msgspec

    from ...models.experiments.results import ResultTable
    from ...streams.views.models import describe_models
    from .printing import print_json, print_tables

    models = _with_registry(lambda registry: describe_models(registry, {}), **place)
    if as_json:
        # Accuracy by version comes from the server's history, and is at its /models.
        fields = ("version", "serving", "added_at", "reason", "stranger")
        versions = [{name: getattr(it, name) for name in fields} for it in models.versions]
        standings = msgspec.to_builtins(models.standings)
        print_json({"serving": models.serving, "versions": versions, "standings": standings})
        return
    versions = [(it.version, "serving" if it.serving else "", _spell(it.added_at), it.reason) for it in models.versions]
    figures = ("task", "lessons", "learned_from", "next_refit", "drifts", "accuracy", "serving_loss", "challenger_loss")
    standings = [[getattr(it, name) for name in figures] for it in models.standings]
    held_back = (f"The latest {it.task} refit is unused: {it.held_back}." for it in models.standings if it.held_back)
    passed = [(it.task, no.reason, no.count, ", ".join(no.games)) for it in models.standings for no in it.not_counted]
    note = " ".join(held_back) if standings else "Nothing has been learned yet."
    tables = [
        ResultTable("Versions", ("version", "", "added (UTC)", "why"), versions),
        ResultTable("Learning", [name.replace("_", " ") for name in figures], standings, note),
        ResultTable("Games not counted", ("task", "why", "games", "the latest"), passed),
    ]
    print_tables(table for table in tables if table.rows or table.note)


@command.command()
@click.argument("version", required=False)
@place_options
def rollback(version: str | None, **place: Any) -> None:
    """Give new games VERSION, or else the version that the serving one replaced. Running games keep theirs."""

    def roll_back(registry: "ModelRegistry") -> str:
        serving = registry.serving()
        target = version or next((it.previous for it in registry.activations() if it.version == serving), None)
        if target is None:
            raise Failure("the serving model replaced no other; name a version from `tellstream models`")
        if target != serving:
            registry.activate(target, f"rolled back from {serving}")
        return target

    click.echo(f"New games get model {_with_registry(roll_back, **place)}.")


@command.command()
@click.argument("version")
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@place_options
def save(version: str, folder: Path, **place: Any) -> None:
    """Write VERSION to FOLDER, for use with --model."""
    model = _with_registry(lambda registry: registry.get(version), **place)
    try:
        if folder.exists() and any(folder.iterdir()):
            raise Failure(f"{folder} is not empty")
        model.save(folder)
    except OSError as error:
        raise Failure(f"{folder} cannot be written: {error.strerror}") from None
    click.echo(f"Saved model {version} in {folder}.")


def _with_registry(use: Callable[["ModelRegistry"], T], data: Path, kafka: KafkaSettings | None) -> T:
    import asyncio

    from ...streams.sqlite.registry import MODELS_FILE, FolderRegistry

    with storage_failures():
        if kafka:
            return asyncio.run(_with_kafka_registry(use, kafka))
        if not (data / MODELS_FILE).is_file():
            raise Failure(f"{data} holds no model versions; give the --data of `tellstream serve`, or --kafka")
        registry = FolderRegistry(data)
        with registry.writing():
            return use(registry)


async def _with_kafka_registry(use: Callable[["ModelRegistry"], T], kafka: KafkaSettings) -> T:
    from ...streams.kafka.registry import open_registry

    async with open_registry(kafka, patience=KAFKA_PATIENCE) as registry:
        if registry.serving() is None:
            raise Failure(f"{kafka.models} holds no model versions; a worker adds its own when it starts")
        result = use(registry)
        await registry.save()
        return result


def _spell(at: float | None) -> str:
    return "" if at is None else f"{datetime.fromtimestamp(at, UTC):%Y-%m-%d %H:%M}"
