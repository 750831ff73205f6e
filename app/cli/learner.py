"""`tellstream learner`."""

import functools
from pathlib import Path

import click

from ...streams.kafka.settings import KafkaSettings
from .options import Command, Duration
from .service_options import service_options


@click.command("learner")
@service_options
@click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    help="Keep the games' histories here, so that a restart need not read all predictions again.",
)
@click.option("--keep-history", type=Duration(), default="30d", help="Drop a history this long after its last event.")
def command(kafka: KafkaSettings, data: Path | None, keep_history: float) -> Command:
    """Learn from finished games and labels, and promote a model when it is reliably better.

    The workers give a promoted model to new games. One learner is active at a time, and any others stand by.
    """
    from ...streams.kafka.learner import learn

    return functools.partial(learn, kafka, data, keep_history)
