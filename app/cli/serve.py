"""`tellstream serve`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

from ...models.analyzer.expiry import Expiry
from ...streams.kafka.settings import KafkaSettings
from .kafka_options import kafka_options
from .options import Duration, Failure, expiry_options, model_options
from .serving import Door, data_option, door_options, run_server, storage_failures
from .warm_up import warm_up
from .webhook_options import Webhooks, webhook_options

if TYPE_CHECKING:
    from ...models.base.model import Model

_WORKERS_OPTIONS = ("--model", "--coder", "--profile-model", "--policy", "--expire-ended", "--keep-marker")


@click.command()
@door_options
@data_option
@click.option(
    "--retention", type=Duration(), default="30d", help="Keep a game's history this long after its last event."
)
@click.option(
    "--learn/--no-learn", default=True, help="Learn from labels and finished games. On Kafka, `learner` does."
)
@webhook_options
@model_options
@expiry_options
@kafka_options
def command(
    door: Door,
    data: Path,
    retention: float,
    learn: bool,
    webhooks: Webhooks,
    model: "Model",
    expiry: Expiry,
    kafka: KafkaSettings | None,
) -> None:
    """Run the HTTP API and the dashboard: alone on SQLite, or with --kafka in front of the workers."""
    from ..server.store.store import Store

    if retention <= 0:
        raise Failure("--retention must be more than 0")
    with storage_failures():
        if kafka:
            from ...streams.sqlite.kafka_front import KafkaFront

            _refuse_workers_options(click.get_current_context())
            store = Store(data / f"{kafka.predictions}.db", retention, expiry.idle)
            runtime = KafkaFront(store, kafka)
        else:
            from ...streams.sqlite.learner_process import HISTORY_FILE
            from ...streams.sqlite.standalone import Standalone

            store = Store(data / HISTORY_FILE, retention, expiry.idle)
            runtime = Standalone(store, model, expiry, learn)
            model = runtime.model
        senders = webhooks.senders(store)
        warm_up(model)
        run_server(runtime, store, door, *senders)


def _refuse_workers_options(context: click.Context) -> None:
    for option in context.command.params:
        given = context.get_parameter_source(option.name or "") is ParameterSource.COMMANDLINE
        if given and option.opts[0] in _WORKERS_OPTIONS:
            raise Failure(
                f"with --kafka the workers analyse the events, so give {option.opts[0]} to `tellstream worker`"
            )
