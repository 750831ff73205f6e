"""What the long-running Kafka commands share."""

import functools
import logging
import os
import signal
from typing import Any

import click

from ...streams.kafka.settings import METRICS_PORT, KafkaSettings
from .kafka_options import required_kafka_options
from .options import Command, Failure


def service_options(command: Command) -> Command:
    """Adds the Kafka and metrics options, and runs the service that `command` returns until SIGTERM."""

    @required_kafka_options
    @click.option(
        "--metrics-host",
        default="127.0.0.1",
        envvar="TELLSTREAM_METRICS_HOST",
        show_envvar=True,
        help="The address of /metrics and /healthz. Use 0.0.0.0 in a container.",
    )
    @click.option(
        "--metrics-port",
        type=click.IntRange(0, 65535),
        envvar="TELLSTREAM_METRICS_PORT",
        show_envvar=True,
        help=f"Their port.  [default: the first free one from {METRICS_PORT}]",
    )
    @functools.wraps(command)
    def serve(kafka: KafkaSettings, metrics_host: str, metrics_port: int | None, **options: Any) -> None:
        # Nothing needs saving until the service runs, and a container's first process ignores an unhandled signal.
        signal.signal(signal.SIGTERM, lambda *_: os._exit(0))
        logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
        logging.getLogger("tellstream").setLevel(logging.INFO)
        service = command(kafka=kafka, **options)

        from ...models.analyzer.game import StateError
        from ...models.base.model import ModelError
        from ...streams.kafka.status import run_service

        try:
            run_service(service, metrics_host, metrics_port)
        except (ModelError, StateError) as error:
            raise Failure(str(error)) from None

    return serve
