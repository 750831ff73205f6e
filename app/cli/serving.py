"""What the server's commands share: its folder, where to listen, who may connect, and running until stopped."""

import functools
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click
from click.core import ParameterSource

from ...streams.kafka.settings import KafkaSettings
from .kafka_options import kafka_options
from .options import Command, Failure

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

    from ...streams.sqlite.runtime import Chore, Runtime
    from ..server.http.access import Access
    from ..server.store.store import Store

KAFKA_PATIENCE = 15
_OPEN_FILES = 10_240

data_option = click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    default="tellstream-data",
    envvar="TELLSTREAM_DATA",
    show_envvar=True,
    help="The folder of the server's SQLite files.",
)


def place_options(command: Command) -> Command:
    """Adds --data and --kafka, for commands that work on either. A flag wins over the environment."""

    @data_option
    @kafka_options
    @functools.wraps(command)
    def with_place(kafka: KafkaSettings | None, **options: Any) -> Any:
        source = click.get_current_context().get_parameter_source
        on_command_line = {name for name in ("data", "kafka") if source(name) is ParameterSource.COMMANDLINE}
        return command(kafka=None if on_command_line == {"data"} else kafka, **options)

    return with_place


class Door(NamedTuple):
    host: str
    port: int
    access: "Access"


def door_options(command: Command) -> Command:
    """Adds the address and the tokens, and passes them as `door`."""

    def token(name: str, meaning: str) -> Callable[[Command], Command]:
        variable = f"TELLSTREAM_{name.upper()}_TOKEN"
        return click.option(f"--{name}-token", envvar=variable, show_envvar=True, metavar="TOKEN", help=meaning)

    @click.option("--port", type=click.IntRange(0, 65535), default=8000, help="0 takes any free port.")
    @click.option("--host", default="127.0.0.1", help="Any address but loopback needs both tokens.")
    @token("publish", "Lets a game server publish events.")
    @token("moderate", "A shared admin's token. `tellstream moderators` makes personal ones.")
    @functools.wraps(command)
    def with_door(port: int, host: str, publish_token: str | None, moderate_token: str | None, **options: Any) -> Any:
        from ..server.http.access import Access

        access = Access(publish_token, moderate_token)
        try:
            access.validate(host)
        except ValueError as error:
            raise Failure(str(error)) from None
        return command(door=Door(host, port, access), **options)

    return with_door


@contextmanager
def storage_failures() -> Iterator[None]:
    from ...models.analyzer.game import StateError
    from ...models.base.model import ModelError
    from ...streams.sqlite.database import StorageError

    try:
        yield
    except (StorageError, ModelError, StateError) as error:
        raise Failure(str(error)) from None


def run_server(runtime: "Runtime", store: "Store", door: Door, *beside: "Chore") -> None:
    import asyncio
    import gc
    import logging

    from ..server.http.server import CannotListen, create_app, serve

    def announce(url: str) -> None:
        click.echo(f"The dashboard and the API are at {url} (Ctrl-C stops them)", err=True)

    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("tellstream").setLevel(logging.INFO)
    # Neither a full collection over the libraries' objects nor a thread's long turn may hold up the event loop.
    gc.freeze()
    sys.setswitchinterval(0.0005)
    _allow_many_connections()
    try:
        with asyncio.Runner(loop_factory=_fastest_loop()) as runner:
            runner.run(serve(create_app(runtime, store, door.access), (door.host, door.port), announce, *beside))
    except CannotListen as error:
        raise Failure(
            f"cannot listen on {door.host} port {door.port} ({error}); try another --port or --host"
        ) from None
    finally:
        store.close()


def _fastest_loop() -> "Callable[[], AbstractEventLoop] | None":
    """None is asyncio's own, since uvloop is not made for Windows."""
    if sys.platform == "win32":
        return None
    import uvloop

    return uvloop.new_event_loop


def _allow_many_connections() -> None:
    """Shells often allow only 256 or 1,024 open files, and each client takes one."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError, OSError):
            wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _OPEN_FILES)
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
