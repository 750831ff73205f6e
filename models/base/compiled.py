"""Compiles the per-event arithmetic with Numba.

A kernel allocates nothing: its caller passes every array. It checks no bounds, and only a constant index or a slice's
end may be negative. Kernels live in files named `*kernel.py`, whose hash names the cache folder, because Numba's own
cache does not notice a change in a function that another one calls.
"""

import gc
import hashlib
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, update_wrapper
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from platformdirs import user_cache_path

from .native.program import callable_in_kernels, program

Function = TypeVar("Function", bound=Callable[..., Any])
as_int = cast(Callable[[Any], int], np.int64)
"""In a kernel, `int` leaves an integer as narrow as it is."""


def _cache_folder() -> str | None:
    """None if it cannot be written, as under a read-only home."""
    base = Path(__file__).parent
    kernels = [*base.parent.rglob("*kernel.py")]
    word_lists = {words for path in kernels for words in path.parent.glob("*.txt")}
    sources = sorted([*base.glob("native/*.py"), *base.parent.rglob("component*.py"), *kernels, *word_lists])
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sources))
    folder = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("tellstream")) / digest.hexdigest()[:16]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return str(folder)


CACHE = _cache_folder()


class _Kernel:
    def __init__(self, function: Callable[..., Any]) -> None:
        update_wrapper(self, function)
        self._function = function
        callable_in_kernels(self, function)

    @cached_property
    def _program(self) -> Callable[..., Any]:
        return program(self._function, CACHE, long_loops=True)

    def __call__(self, *args: Any) -> Any:
        return self._program(*args)


def kernel(function: Function) -> Function:
    """Compiles `function` on first use, and caches it on disk."""
    return cast(Function, _Kernel(function))


def also_in_kernels(function: Function) -> Function:
    """For a function that stays plain Python too, so that training can give it whole arrays."""
    callable_in_kernels(function, function)
    return function


class Direct:
    """A kernel called without Numba's type dispatch, which takes longer than analysing a short line.

    The first call to `call` fixes the argument types. Every later one must pass exactly the same types.
    """

    def __init__(self, function: Any) -> None:
        self._function = function.__wrapped__
        self.call: Callable[..., Any] = self._bind

    def _bind(self, *args: Any) -> Any:
        # The compiler makes millions of objects, and a fifth of its time would go on looking for garbage among them.
        collecting = gc.isenabled()
        gc.disable()
        try:
            self._program = program(self._function, CACHE, long_loops=False)
            self.call = self._program.compile(tuple(numba.typeof(arg) for arg in args))
        finally:
            if collecting:
                gc.enable()
        return self.call(*args)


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
