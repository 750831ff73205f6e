"""The HTML report: the dashboard's own views and their data, in one file that needs no server."""

import base64
import hashlib
import html
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec

from ...models.base.history import History
from ...models.base.model import Model
from ...models.deception.explain import Casebook
from ...models.history import read_history
from ...models.training.provenance import is_stranger, was_trained_on
from ...schemas.events import Message
from ...schemas.explanations import Explanation
from ...schemas.moderation import ALERT_KINDS
from ...streams.archives.tally import Tally
from ...streams.views.annotated import Annotator
from ...streams.views.game import GameView
from ...streams.views.rows import read_row
from ...streams.views.verdicts import combined
from .store.summary import summarise

_STATIC = Path(__file__).parent / "static"
_IMPORT = re.compile(r'from "(\.[\w./-]+\.js)"')
_STYLESHEET = re.compile(r'rel="stylesheet" href="static/([\w./-]+)"')
# More than the page lists, since an earlier moment shows only those that are past.
_EVIDENCE_KEPT = 24


def render_report(
    games: Iterable[list[bytes]], models: Callable[[str], Model], title: str, tally: Tally
) -> Iterator[str]:
    """The report, piece by piece. Each game is its predictions in order, and only one is held at a time."""
    yield _head(title)
    listed, verdicts = [], []
    for index, predictions in enumerate(filter(None, games)):
        predictions = list(map(_public, predictions))
        summary, found = summarise([(prediction, 0.0) for prediction in predictions])
        model, history = models(summary.model), read_history(predictions)
        trained_on = was_trained_on(model, (event.text for _, event in history if isinstance(event, Message)))
        alerts = [alert for alert in found.alerts if alert.state == "open"]
        alerts.sort(key=lambda alert: ALERT_KINDS.index(alert.kind))
        listed.append(
            msgspec.structs.asdict(summary.shown())
            | {"alerts": alerts, "open_alerts": len(alerts), "trained_on": trained_on, "stranger": is_stranger(model)}
            | {"all_names": sorted({name for it in found.appearances for name in (it.player, it.name)})}
        )
        if summary.verdict and not trained_on:
            verdicts.append(summary.verdict)
        yield _data(f"game-{index}", list(map(msgspec.Raw, map(Annotator(), predictions))))
        yield _data(f"evidence-{index}", _evidence(history, summary.view, model))
    lost = {"rejected": tally.rejected, "unread_files": tally.failed_files}
    yield _data("contents", {"title": title, "games": listed, "verdict": combined(verdicts), **lost})
    yield "</body>\n</html>\n"


def _public(prediction: bytes) -> bytes:
    """A flagged line of a moderated channel is for moderators, and a report may be passed to anyone."""
    if b'"private"' not in prediction or (row := read_row(prediction)).type != "private":
        return prediction
    return msgspec.json.encode({name: getattr(row, name) for name in ("type", "game", "seq", "n", "model")})


def _evidence(history: History, view: GameView, model: Model) -> dict[str, Explanation]:
    """For the score that the ranking ends with, which may be from before a team was shown."""
    if view.kind != "werewolf":
        return {}
    casebook = Casebook(model, view.seated, _EVIDENCE_KEPT)
    casebook.follow(history)
    found = {player: casebook.explain(player) for player in view.seated if casebook.has_score(player)}
    for player, why in found.items():
        if (final := view.players[player].final) and final.value != why.score:
            found[player] = casebook.explain(player, final.n)
    return found


def _data(name: str, value: Any) -> str:
    # With no "<" in it, no text can end the element.
    text = msgspec.json.encode(value).decode().replace("<", "\\u003c")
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
        imported = {path: posixpath.normpath(f"{name}/../{path}") for path in _IMPORT.findall(source)}
        found[name] = _data_url("text/javascript", _IMPORT.sub(lambda it: f'from "{imported[it[1]]}"', source))
        for module in imported.values():
            _modules(module, found)
    return found


def _read(name: str) -> str:
    return (_STATIC / name).read_text(encoding="utf-8")


def _data_url(kind: str, text: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(text.encode()).decode()}"


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
