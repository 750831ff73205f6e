"""Compiles the per-event arithmetic with Numba.

A kernel allocates nothing: its caller passes every array. Kernels live in files named `*kernel.py`, whose hash names
the cache folder, because Numba's own cache does not notice a change in a function that another one calls.
"""

import hashlib
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import config, event, types
from platformdirs import user_cache_path

Function = TypeVar("Function", bound=Callable[..., Any])


def _cache_folder() -> Path | None:
    """None if it cannot be written, as under a read-only home."""
    kernels = [*Path(__file__).parents[1].rglob("*kernel.py")]
    word_lists = {words for path in kernels for words in path.parent.glob("*.txt")}
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sorted([Path(__file__), *kernels, *word_lists])))
    folder = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("tellstream")) / digest.hexdigest()[:16]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder


CACHE = _cache_folder()
# Without Numba's runtime (NRT) there is no reference counting, which would cost more than the work itself.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


def kernel(function: Function) -> Function:
    """Compiles `function` on first use, and caches it on disk."""
    settings: Any = config
    previous, settings.CACHE_DIR = settings.CACHE_DIR, str(CACHE)
    try:
        compiled: Any = numba.njit(function, cache=CACHE is not None, **_OPTIONS)
    finally:
        settings.CACHE_DIR = previous
    if CACHE:
        # Numba would first import all that its compiler needs, which takes half a second and is no use on a cache hit.
        compiled._cache.load_overload = compiled._cache._load_overload
    typed_call = compiled.get_call_template
    compiled.get_call_template = lambda args, keywords: typed_call(tuple(map(_widened, args)), keywords)
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """For a closure, which cannot be cached: it is compiled into the kernel that calls it."""
    return cast(Function, numba.njit(function, inline="always", **_OPTIONS))


@contextmanager
def on_compiling(notify: Callable[[], None]) -> Iterator[None]:
    """Calls `notify` once, if a kernel has to be compiled."""
    pending = [notify]

    class Listener(event.Listener):
        def on_start(self, event: Any) -> None:
            while pending:
                pending.pop()()

        def on_end(self, event: Any) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield


def _widened(argument: types.Type) -> types.Type:
    """Numba would compile a kernel again for each constant and each width of integer that it is called with."""
    return types.int64 if isinstance(argument, types.Integer) else types.unliteral(argument)


class Direct:
    """A kernel called without Numba's type dispatch, which takes longer than analysing a short line.

    The first call to `call` fixes the argument types. Every later one must pass exactly the same types.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._dispatcher: Any = function
        self.call: Callable[..., Any] = self._bind

    def _bind(self, *args: Any) -> Any:
        self.call = self._dispatcher.compile(tuple(numba.typeof(arg) for arg in args))
        return self.call(*args)
