"""`tellstream worker`."""

import functools
from importlib.util import find_spec
from typing import TYPE_CHECKING

import click

from ...models.analyzer.expiry import Expiry
from ...streams.kafka.settings import KafkaSettings
from .options import Command, Failure, expiry_options, model_options
from .service_options import service_options
from .warm_up import warm_up

if TYPE_CHECKING:
    from ...models.base.model import Model


@click.command("worker")
@service_options
@click.option("--engine", type=click.Choice(["aiokafka", "faust"], case_sensitive=False), default="aiokafka")
@model_options
@expiry_options
def command(kafka: KafkaSettings, engine: str, model: "Model", expiry: Expiry) -> Command:
    """Analyse PREFIX.events into PREFIX.predictions and PREFIX.rejected, exactly once.

    Missing topics are created. Start more workers to share the partitions, and stop one with SIGTERM or Ctrl-C.
    """
    if engine == "aiokafka":
        from ...streams.kafka.worker import work
    elif find_spec("faust"):
        from ...streams.faust.worker import work
    else:
        raise Failure('--engine faust needs the faust extra: in a clone, pip install ".[faust]"')
    # Compiling later would hold up the heartbeats, and the group would drop this worker.
    warm_up(model)
    return functools.partial(work, kafka, model, expiry)
