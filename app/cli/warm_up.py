"""Loads the kernels before a command starts its work, and says so if they must first be compiled."""

from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from ...models.base.model import Model

# Between them, these events reach every kernel that the analyzer calls.
_SAMPLE = (
    {"type": "game_start", "players": ["a", "b", "c"], "wolves": 1},
    {"type": "phase", "phase": "day"},
    {"player": "a", "text": "hi b"},
    {"type": "vote", "player": "a", "target": "b"},
    {"type": "elimination", "player": "b", "team": "village"},
    {"type": "game_end"},
    {"game": "meal", "type": "game_start", "kind": "restaurant"},
    {"game": "meal", "player": "a", "text": "soup please"},
    {"game": "meal", "type": "action", "player": "b", "action": "PUTDOWN", "object": "soup"},
)


def warm_up(model: "Model") -> None:
    from numba.core import event

    from ...models.analyzer.analyzer import Analyzer

    class Notice(event.Listener):
        given = False

        def on_start(self, event: Any) -> None:
            if not self.given:
                click.echo("Compiling the analyzer for this machine. This happens once, and takes a moment.", err=True)
            self.given = True

        def on_end(self, event: Any) -> None:
            pass

    with event.install_listener("numba:compile", Notice()):
        analyzer = Analyzer(model)
        for fields in _SAMPLE:
            analyzer.analyze({"game": "warm-up", **fields})
