"""The bodies that webhooks are sent. In the chat services' forms, players' words stay plain text and ping nobody."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from html import escape
from typing import Any, NamedTuple

from ..store.outbox import Notice
from ..store.summary import excerpt

# Discord allows 6,000 characters over ten embeds, and Slack 3,000 in a block, where escaping can make one into five.
_NAME_CHARACTERS = 36
_TEXT_CHARACTERS = 400
_NO_TICK = "\N{MODIFIER LETTER GRAVE ACCENT}"


class Form(NamedTuple):
    render: Callable[[Sequence[Notice]], Any]
    most: int = 1
    """How many notices one post can carry."""
    pause: float = 0.0
    """Seconds to leave between posts."""


def _json(notices: Sequence[Notice]) -> dict[str, Any]:
    (notice,) = notices
    about = notice.decision or notice.alert
    assert about
    when = datetime.fromtimestamp(about.at, UTC).isoformat()
    body = {"type": "decision" if notice.decision else "alert", "timestamp": when, "alert": notice.alert}
    return body | {"decision": notice.decision} if notice.decision else body


def _discord(notices: Sequence[Notice]) -> dict[str, Any]:
    # An author's name is never read as Markdown, and nor is a code block that nothing can close.
    embeds = [
        {"author": {"name": heading}} | ({"description": f"```\n{text.replace('`', _NO_TICK)}\n```"} if text else {})
        for heading, text in map(_wording, notices)
    ]
    return {"embeds": embeds, "allowed_mentions": {"parse": []}}


def _slack(notices: Sequence[Notice]) -> dict[str, Any]:
    texts = [escape("\n".join(filter(None, _wording(notice))), quote=False) for notice in notices]
    return {
        # This is what a notification shows, and Slack would parse it, so it holds nobody's words.
        "text": f"tellstream: {len(notices)} new in the moderation queue",
        "blocks": [{"type": "section", "text": {"type": "plain_text", "text": text, "emoji": False}} for text in texts],
        "unfurl_links": False,
        "unfurl_media": False,
    }


def _wording(notice: Notice) -> tuple[str, str]:
    """A heading, and the words to quote."""
    alert, decision = notice.alert, notice.decision
    about = decision or alert
    assert about and about.kind
    # A channel's readers may be playing, and must not learn who wrote what in the wolves' chat.
    shown = alert if alert and not alert.private else None
    who = " in a private channel" if alert and alert.private else ""
    if shown and shown.name:
        who = f" by {_short(shown.name)}"
    heading = f"{about.kind.replace('_', ' ')}{who}, game {_short(about.game or '')}"
    if decision:
        heading = f"{_short(decision.by)}: {decision.decision} ({heading})"
    text = shown and (decision.note if decision else shown.text)
    return heading, excerpt(text or "", _TEXT_CHARACTERS)


def _short(name: str) -> str:
    return excerpt(" ".join(name.split()), _NAME_CHARACTERS)


JSON = Form(_json)
DISCORD = Form(_discord, most=5)
SLACK = Form(_slack, most=10, pause=1.0)
