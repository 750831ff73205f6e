"""Runs the benchmarks in one go, and prints a Markdown table: `python -m benchmarks [--quick] [NAME ...]`."""

import os
import platform
from importlib import import_module

import click

SPEED = ("replay", "readers", "worker", "serve", "serve_dashboard", "desk", "studies", "faults_kafka", "fuzz_readers")
SLOW = ("accuracy", "learning", "harm")


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(SPEED + SLOW))
@click.option("--quick", is_flag=True, help="Smaller inputs.")
def main(names: tuple[str, ...], quick: bool) -> None:
    """With no names, runs all but `accuracy`, `learning` and `harm`, which train models."""
    click.echo(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores\n")
    click.echo("| What | Measured | Peer or target |\n|---|---|---|")
    for name in names or SPEED:
        for row in import_module(f"benchmarks.{name}").measure(quick):
            click.echo(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main()
