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

if TYPE_CHECKING:
    from ...models.base.model import Model

_WORKERS_OPTIONS = ("--model", "--coder", "--profile-model", "--expire-ended", "--expire-idle", "--keep-marker")


@click.command()
@door_options
@data_option
@click.option(
    "--retention", type=Duration(), default="30d", help="Keep a game's history this long after its last event."
)
@click.option(
    "--learn/--no-learn", default=True, help="Learn from labels and finished games. On Kafka, `learner` does."
)
@model_options
@expiry_options
@kafka_options
def command(
    door: Door, data: Path, retention: float, learn: bool, model: "Model", expiry: Expiry, kafka: KafkaSettings | None
) -> None:
    """Run the HTTP API and the dashboard: alone on SQLite, or with --kafka in front of the workers."""
    if retention <= 0:
        raise Failure("--retention must be more than 0")
    with storage_failures():
        if kafka:
            from ...streams.sqlite.kafka_front import KafkaFront

            _refuse_workers_options(click.get_current_context())
            runtime = KafkaFront(data, kafka, retention)
        else:
            from ...streams.sqlite.standalone import Standalone

            runtime = Standalone(data, model, expiry, retention, learn)
            model = runtime.model
        warm_up(model)
        run_server(runtime, door)


def _refuse_workers_options(context: click.Context) -> None:
    for option in context.command.params:
        given = context.get_parameter_source(option.name or "") is ParameterSource.COMMANDLINE
        if given and option.opts[0] in _WORKERS_OPTIONS:
            raise Failure(
                f"with --kafka the workers analyse the events, so give {option.opts[0]} to `tellstream worker`"
            )
