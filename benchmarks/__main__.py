"""Runs the benchmarks in one go, and prints a Markdown table: `python -m benchmarks [--quick] [NAME ...]`."""

import os
import platform
from importlib import import_module

import click

from .needs import require

SPEED = ("replay", "scaling", "start", "features", "readers", "worker", "serve", "serve_dashboard", "desk", "studies")
FAULTS = ("faults_kafka", "fuzz_readers")
TRAINING = ("accuracy", "learning", "harm")


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(SPEED + FAULTS + TRAINING))
@click.option("--quick", is_flag=True, help="Smaller inputs.")
def main(names: tuple[str, ...], quick: bool) -> None:
    """With no names, runs those that measure speed."""
    require(names or SPEED)
    click.echo(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores\n")
    click.echo("| What | Measured | Peer or target |\n|---|---|---|")
    for name in names or SPEED:
        for row in import_module(f"benchmarks.{name}").measure(quick):
            click.echo(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main()
