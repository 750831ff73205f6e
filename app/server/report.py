"""The HTML report: the dashboard's own views and their data, in one file that needs no server."""

import base64
import hashlib
import html
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import msgspec

from ...models.base.model import Model
from ...models.deception.explain import explain_each
from ...models.history import read_history
from ...schemas.api import GameSummary
from ...schemas.explanations import Explanation
from ...schemas.moderation import ALERT_KINDS
from ...streams.views.verdicts import combined
from .store.summary import summarise

_STATIC = Path(__file__).parent / "static"
_IMPORT = re.compile(r'from "\./([\w-]+\.js)"')
_STYLESHEET = re.compile(r'rel="stylesheet" href="static/([\w.-]+)"')


def render_report(games: Iterable[list[bytes]], models: Callable[[str], Model], title: str) -> Iterator[str]:
    """The report, piece by piece. Each game is its predictions in order, and only one is held at a time."""
    yield _head(title)
    summaries = []
    for index, predictions in enumerate(filter(None, games)):
        summaries.append(summary := _summary(predictions))
        yield _data(f"game-{index}", b"[%b]" % b",".join(predictions))
        yield _data(f"evidence-{index}", msgspec.json.encode(_evidence(predictions, summary, models)))
    verdict = combined([summary.verdict for summary in summaries if summary.verdict])
    yield _data("contents", msgspec.json.encode({"title": title, "games": summaries, "verdict": verdict}))
    yield "</body>\n</html>\n"


def _summary(predictions: list[bytes]) -> GameSummary:
    summary, found = summarise([(prediction, 0.0) for prediction in predictions])
    alerts = [alert for alert in found.alerts if alert.state == "open" and not alert.private]
    alerts.sort(key=lambda alert: (ALERT_KINDS.index(alert.kind), -alert.n))
    return msgspec.structs.replace(summary.shown(), alerts=alerts, open_alerts=len(alerts))


def _evidence(predictions: list[bytes], game: GameSummary, models: Callable[[str], Model]) -> dict[str, Explanation]:
    return explain_each(read_history(predictions), models(game.model), game.players) if game.kind == "werewolf" else {}


def _data(name: str, json: bytes) -> str:
    # With no "<" in it, no text can end the element.
    text = json.decode().replace("<", "\\u003c")
    return f'<script type="application/json" id="{name}">{text}</script>\n'


def _head(title: str) -> str:
    style = "".join(_read(name) for name in _STYLESHEET.findall(_read("index.html")))
    imports = msgspec.json.encode({"imports": _modules("report.js", {})}).decode()
    start = 'import "report.js";'
    policy = (
        f"default-src 'none'; img-src data:; style-src {_hash(style)}; script-src data: {_hash(imports)} {_hash(start)}"
    )
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{html.escape(title)}</title>
<link rel="icon" href="{_data_url("image/svg+xml", _read("icon.svg"))}">
<style>{style}</style>
<script type="importmap">{imports}</script>
<script type="module">{start}</script>
</head>
<body>
<noscript>This report needs JavaScript.</noscript>
"""


def _modules(name: str, found: dict[str, str]) -> dict[str, str]:
    """A module and all that it imports, by bare name, since a data URL has no folder to be relative to."""
    if name not in found:
        source = _read(name)
        found[name] = _data_url("text/javascript", _IMPORT.sub(r'from "\1"', source))
        for imported in _IMPORT.findall(source):
            _modules(imported, found)
    return found


def _read(name: str) -> str:
    return (_STATIC / name).read_text(encoding="utf-8")


def _data_url(kind: str, text: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(text.encode()).decode()}"


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
