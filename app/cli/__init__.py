"""The `tellstream` command. Each subcommand is a module with a `command`, imported only when it runs."""

from importlib import import_module

import click

_COMMANDS = {
    "demo": "Play the bundled sample games on the dashboard.",
    "serve": "Run the HTTP API and the dashboard.",
    "worker": "Analyse events from Kafka.",
    "learner": "Teach the models from finished games on Kafka.",
    "replay": "Analyse chat archives, or publish them to Kafka.",
    "convert": "Turn chat archives into events.",
    "explain": "Show the evidence behind a player's score.",
    "train": "Fit a model on labelled games.",
    "evaluate": "Cross-validate the models by game.",
    "models": "List model versions, and roll back.",
    "moderators": "Give moderators their own tokens, and revoke them.",
    "code": "Code messages by example.",
    "oneshot": "Predict choices in one-shot games from free text.",
    "schema": "Print the JSON Schemas and API documents.",
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f".{cmd_name}", __name__).command if cmd_name in _COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_COMMANDS.items()))


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="tellstream")
def main() -> None:
    """Speech acts, deception scores and personalities for game chat, as it streams."""
