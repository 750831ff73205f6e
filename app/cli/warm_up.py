"""Loads the kernels before a command starts its work, and says so if they must first be compiled.

Compiling keeps one core busy, so a second process, which runs this module, compiles half of them into the cache.
"""

import subprocess
import sys
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import click

from .options import cores

if TYPE_CHECKING:
    from ...models.base.model import Model

# Between them, these reach every kernel that the analyzer calls. Those without words need none that reads text.
_WITHOUT_WORDS = (
    {"type": "reveal", "player": "a", "team": "village"},
    {"type": "game_start"},
    {"type": "action", "player": "a", "action": "EAT"},
)
_WITH_WORDS = ({"type": "game_start", "players": ["a"]}, {"player": "a", "text": "hi"}, {"player": "b", "text": "hi"})
_NO_CACHE = "The cache folder is read-only, so this happens at every start: set NUMBA_CACHE_DIR to a writable one."


def warm_up(model: "Model") -> None:
    from ...models.analyzer.engine import Engine
    from ...models.analyzer.queue import load_scanning
    from ...models.base.compiled import CACHE, on_compiling
    from ...models.harm.component import Harm

    helpers: list[subprocess.Popen[Any]] = []

    def begin_compiling() -> None:
        how_often = "This happens once, and takes a moment." if CACHE else _NO_CACHE
        click.echo(f"Compiling the analyzer for this machine. {how_often}", err=True)
        if CACHE and cores() > 1:
            quiet: Any = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
            helpers.append(stack.enter_context(subprocess.Popen([sys.executable, "-P", "-m", __name__], **quiet)))
            stack.callback(helpers[0].kill)

    with ExitStack() as stack, on_compiling(begin_compiling):
        engine = model.derived(Engine)
        load_scanning(engine)
        engine.component(Harm).check("")
        # Whatever it has failed to do is done here.
        for helper in helpers:
            helper.wait()
        _analyse(model, _WITHOUT_WORDS)
        _analyse(model, _WITH_WORDS)


def _analyse(model: "Model | None", events: tuple[dict[str, Any], ...]) -> None:
    from ...models.analyzer.analyzer import Analyzer

    analyzer = Analyzer(model)
    for fields in events:
        analyzer.analyze({"game": "warm-up", **fields})


if __name__ == "__main__":
    _analyse(None, _WITHOUT_WORDS)
