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
    from ...streams.sqlite.standalone import Standalone
    from ..demo import play

    warm_up(model)
    click.echo("Playing sample games, which were written by a language model.", err=True)
    with storage_failures(), tempfile.TemporaryDirectory(prefix="tellstream-demo-") as folder:
        runtime = Standalone(Path(folder), model, Expiry(), _RETENTION, learn=False)
        run_server(runtime, door, lambda: play(runtime, speed))
