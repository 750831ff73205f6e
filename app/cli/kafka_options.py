"""The options of every command that talks to Kafka."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from ...streams.kafka.settings import SASL_MECHANISMS, KafkaFailure, KafkaSettings
from .options import Command, Failure

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_SETTINGS: dict[str, dict[str, Any]] = {
    "prefix": {"default": KafkaSettings.prefix, "help": "Topics are PREFIX.events, PREFIX.predictions and so on."},
    "partitions": {
        "type": click.IntRange(1, 1000),
        "default": KafkaSettings.partitions,
        "help": "Partitions of the events topic, if it has to be created.",
    },
    "sasl_mechanism": {"type": click.Choice(SASL_MECHANISMS, case_sensitive=False), "default": "PLAIN"},
    "sasl_username": {"help": "Sign in to Kafka with SASL."},
    "sasl_password": {"help": "Safer in the environment, where other users cannot see it."},
    "tls": {"is_flag": True, "help": "Connect with TLS. The options below imply it."},
    "tls_ca": {"type": _FILE, "help": "Certificates to trust, in place of the system's."},
    "tls_cert": {"type": _FILE, "help": "A client certificate."},
    "tls_key": {"type": _FILE, "help": "Its private key."},
}


def _options(**hosts_option: Any) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def with_kafka(kafka: str | None, **options: Any) -> Any:
            settings = {name: options.pop(name) for name in _SETTINGS}
            try:
                return command(kafka=None if kafka is None else KafkaSettings(kafka, **settings), **options)
            except KafkaFailure as error:
                raise Failure(str(error)) from None

        for name, details in reversed(_SETTINGS.items()):
            flag, variable = f"--{name.replace('_', '-')}", f"TELLSTREAM_{name.upper()}"
            click.option(flag, envvar=variable, show_envvar=True, **details)(with_kafka)
        brokers = "Kafka brokers: HOST:PORT, or several with commas."
        return click.option("--kafka", metavar="HOSTS", show_envvar=True, help=brokers, **hosts_option)(with_kafka)

    return decorate


kafka_options = _options(envvar="TELLSTREAM_KAFKA")
"""Adds --kafka and its settings, passes `kafka: KafkaSettings | None`, and reports any `KafkaFailure`."""

required_kafka_options = _options(envvar="TELLSTREAM_KAFKA", required=True)

publish_options = _options()
"""Like `kafka_options`, but only the flag selects Kafka: a stray variable must not make `replay` publish."""
