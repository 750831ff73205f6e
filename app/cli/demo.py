"""`tellstream demo`."""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ...models.analyzer.expiry import Expiry
from .options import model_options
from .serving import Door, door_options, run_server, storage_failures
from .warm_up import warm_up

if TYPE_CHECKING:
    from ...models.base.model import Model

_RETENTION = 15 * 60.0


@click.command()
@door_options
@click.option("--speed", type=click.FloatRange(0.1, 1000), default=3.0, help="How many times faster than life to play.")
@model_options
def command(door: Door, speed: float, model: "Model") -> None:
    """Play the bundled sample games on the dashboard. Nothing is kept, and nothing is learned."""
    from ...streams.sqlite.learner_process import HISTORY_FILE
    from ...streams.sqlite.standalone import Standalone
    from ..demo import play
    from ..server.store.store import Store

    warm_up(model)
    click.echo("Playing sample games, which were written by a language model.", err=True)
    with storage_failures(), tempfile.TemporaryDirectory(prefix="tellstream-demo-") as folder:
        store = Store(Path(folder) / HISTORY_FILE, _RETENTION, Expiry.idle)
        runtime = Standalone(store, model, Expiry(), learn=False)
        run_server(runtime, store, door, lambda: play(runtime, speed))
