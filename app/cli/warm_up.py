"""Loads the kernels before a command starts its work, and says so if they must first be compiled."""

from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from ...models.base.model import Model

# Between them, these events reach every kernel that the analyzer calls.
_SAMPLE = (
    {"type": "game_start", "players": ["a", "b", "c"], "wolves": 1},
    {"type": "phase", "phase": "day"},
    {"player": "a", "text": "hi b"},
    {"player": "b", "text": "i am the seer"},
    {"type": "vote", "player": "a", "target": "b"},
    {"type": "elimination", "player": "b", "team": "village"},
    {"type": "game_end"},
    {"game": "meal", "type": "game_start", "kind": "restaurant"},
    {"game": "meal", "player": "a", "text": "soup please"},
    {"game": "meal", "type": "action", "player": "b", "action": "PUTDOWN", "object": "soup"},
)
_NO_CACHE = "The cache folder is read-only, so this happens at every start: set NUMBA_CACHE_DIR to a writable one."


def warm_up(model: "Model") -> None:
    from ...models.analyzer.analyzer import Analyzer
    from ...models.base.compiled import CACHE, on_compiling

    how_often = "This happens once, and takes a moment." if CACHE else _NO_CACHE
    with on_compiling(lambda: click.echo(f"Compiling the analyzer for this machine. {how_often}", err=True)):
        analyzer = Analyzer(model)
        for fields in _SAMPLE:
            analyzer.analyze({"game": "warm-up", **fields})
