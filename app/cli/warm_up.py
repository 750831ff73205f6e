"""Loads the kernels before a command starts its work, and says so if they must first be compiled.

Compiling keeps one core busy, so a second process, which runs this module, compiles half of them into the cache.
"""

import gc
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from subprocess import DEVNULL
from typing import TYPE_CHECKING, Any

import click

from .options import cores

if TYPE_CHECKING:
    from ...models.base.model import Model

# Between them, these reach every kernel that the analyzer calls.
_SAMPLE = (
    {"type": "phase", "phase": "day"},
    {"type": "game_start", "players": ["a"]},
    {"player": "a", "text": "i am the seer"},
    {"player": "b", "text": "hi"},
    {"game": "meal", "type": "game_start", "kind": "restaurant"},
    {"game": "meal", "player": "a", "text": "soup please"},
    {"game": "meal", "type": "action", "player": "b", "action": "PUTDOWN", "object": "soup"},
)
# More than a batch makes, so that its objects are freed before any collection visits them.
_OBJECTS_BETWEEN_COLLECTIONS = 20_000
_NO_CACHE = "The cache folder is read-only, so this happens at every start: set NUMBA_CACHE_DIR to a writable one."


def warm_up(model: "Model") -> None:
    from ...models.analyzer.engine import Engine
    from ...models.analyzer.queue import load_scanning
    from ...models.base.compiled import CACHE, on_compiling
    from ...models.harm.component import Harm

    def begin_compiling() -> None:
        how_often = "This happens once, and takes a moment." if CACHE else _NO_CACHE
        click.echo(f"Compiling the analyzer for this machine. {how_often}", err=True)
        afterwards.callback(gc.collect)
        if CACHE and cores() > 1:
            meanwhile.enter_context(_helper())

    with ExitStack() as afterwards, ExitStack() as meanwhile, on_compiling(begin_compiling):
        gc.disable()
        afterwards.callback(gc.enable)
        engine = model.derived(Engine)
        load_scanning(engine)
        engine.component(Harm).check("")
        engine.new_table().seat("a")
        meanwhile.close()
        _analyse(model, _SAMPLE)
    # What is loaded by now lasts until the end, so the collector need never walk it again.
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)


@contextmanager
def _helper() -> Iterator[None]:
    """Waits for the other process at the end. Whatever that fails to compile is simply not in the cache."""
    command = [sys.executable, "-P", "-m", __name__]
    with subprocess.Popen(command, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL) as process:
        try:
            yield
            process.wait()
        finally:
            process.kill()


def _analyse(model: "Model | None", events: tuple[dict[str, Any], ...]) -> None:
    from ...models.analyzer.analyzer import Analyzer

    analyzer = Analyzer(model)
    for fields in events:
        analyzer.analyze({"game": "warm-up", **fields})


if __name__ == "__main__":
    gc.disable()
    # This needs the kernels that update a game, and none that reads words.
    _analyse(None, _SAMPLE[:1])
    # Freeing the compiler's millions of objects would keep the other process waiting.
    os._exit(0)
