"""The options that tell other services of alerts and decisions."""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from .options import Command, Failure

if TYPE_CHECKING:
    from ...streams.sqlite.runtime import Chore
    from ..server.alerts.webhooks import Webhook
    from ..server.store.store import Store


class Webhooks(NamedTuple):
    targets: list["Webhook"]
    secret: str | None

    def senders(self, store: "Store") -> list["Chore"]:
        from ..server.alerts.forms import JSON
        from ..server.alerts.webhooks import SECRET_FILE, Sender, folder_secret, signing_key

        if not self.targets:
            return []
        folder = store.database.path.parent
        try:
            key = signing_key(self.secret or folder_secret(folder))
        except (ValueError, OSError) as error:
            raise Failure(str(error)) from None
        if not self.secret and any(it.form is JSON for it in self.targets):
            click.echo(f"Webhooks are signed with the secret in {folder / SECRET_FILE}", err=True)
        return [Sender(store, webhook, key).run for webhook in self.targets]


def webhook_options(command: Command) -> Command:
    """Adds the webhooks' URLs and settings, and passes them as `webhooks`."""

    def option(name: str, meaning: str, **details: Any) -> Callable[[Command], Command]:
        variable = f"TELLSTREAM_{name.upper().replace('-', '_')}"
        return click.option(f"--{name}", envvar=variable, show_envvar=True, help=meaning, **details)

    @option("webhook", "Post new alerts and decisions here, as signed JSON.", multiple=True, metavar="URL")
    @option("discord-webhook", "Post them to this Discord webhook.", multiple=True, metavar="URL")
    @option("slack-webhook", "Post them to this Slack webhook.", multiple=True, metavar="URL")
    @option("webhook-secret", "Sign with this.  [default: one made in the data folder]", metavar="SECRET")
    @option("webhook-suspicion", "Post suspicion alerts too. They would spoil a game for its players.", is_flag=True)
    @functools.wraps(command)
    def with_webhooks(webhook_secret: str | None, webhook_suspicion: bool, **options: Any) -> Any:
        from ...schemas.moderation import ALERT_KINDS, HARM_KINDS
        from ..server.alerts import forms
        from ..server.alerts.webhooks import Webhook

        kinds = ALERT_KINDS if webhook_suspicion else (*HARM_KINDS, "all_private")
        named = {"webhook": forms.JSON, "discord_webhook": forms.DISCORD, "slack_webhook": forms.SLACK}
        urls = {url: form for name, form in named.items() for url in options.pop(name)}
        try:
            targets = [Webhook(url, form, kinds) for url, form in urls.items()]
        except ValueError as error:
            raise Failure(str(error)) from None
        return command(webhooks=Webhooks(targets, webhook_secret), **options)

    return with_webhooks
