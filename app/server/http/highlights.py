"""Marks the words that earned an alert its flag."""

import asyncio
import functools

from ....models.base.model import Model
from ....models.harm.evidence import offending_spans
from ....schemas.moderation import HARM_KINDS, Alert
from ....streams.registry import ModelRegistry

# Finding them takes a model call for each word, and a page must not wait for many long lines.
_CHARACTERS_A_PAGE = 8000


async def highlight(registry: ModelRegistry | None, alerts: list[Alert]) -> None:
    """By the model that serves now, which has the policy's listed words. The first alerts get theirs first."""
    flagged = [alert for alert in alerts if alert.kind in HARM_KINDS and alert.kind != "spam"]
    if flagged and registry and (version := registry.serving()):
        await asyncio.to_thread(lambda: _mark(flagged, _model(registry, version)))


@functools.lru_cache(maxsize=1)
def _model(registry: ModelRegistry, version: str) -> Model:
    return registry.get(version)


def _mark(alerts: list[Alert], model: Model) -> None:
    left = _CHARACTERS_A_PAGE
    for alert in alerts:
        if len(alert.text) <= left:
            left -= len(alert.text)
            alert.spans = offending_spans(alert.text, alert.kind, model)
