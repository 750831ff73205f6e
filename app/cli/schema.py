"""`tellstream schema`."""

import json

import click


@click.command()
@click.argument(
    "document",
    type=click.Choice(["all", "event", "prediction", "openapi", "asyncapi"], case_sensitive=False),
    default="all",
)
def command(document: str) -> None:
    """Print the JSON Schema of an event or a prediction, or an API document. By default, both schemas in one."""
    from ...schemas.json_schema import json_schema
    from ...schemas.openapi import openapi
    from ...streams.asyncapi import asyncapi

    build = {"all": json_schema, "openapi": openapi, "asyncapi": asyncapi}.get(document)
    click.echo(json.dumps(build() if build else json_schema(document.capitalize()), indent=2))
