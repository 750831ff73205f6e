"""Compiles the per-event arithmetic with Numba.

A kernel allocates nothing: its caller passes every array. Kernels live in files named `*kernel.py`, whose hash names
the cache folder, because Numba's own cache does not notice a change in a function that another one calls.
"""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import config, types
from platformdirs import user_cache_path

Function = TypeVar("Function", bound=Callable[..., Any])


def _cache_folder() -> Path:
    root = Path(__file__).parents[1]
    kernels = [*root.rglob("*kernel.py")]
    word_lists = {words for path in kernels for words in path.parent.glob("*.txt")}
    sources = sorted([Path(__file__), root / "base/memory.py", *kernels, *word_lists])
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()
    return Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("tellstream")) / digest[:16]


_CACHE = str(_cache_folder())
# Without Numba's runtime (NRT) there is no reference counting, which would cost more than the work itself.
_OPTIONS: dict[str, Any] = {"cache": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


def kernel(function: Function) -> Function:
    """Compiles `function` on first use, and caches it on disk."""
    settings: Any = config
    previous, settings.CACHE_DIR = settings.CACHE_DIR, _CACHE
    try:
        compiled: Any = numba.njit(function, **_OPTIONS)
    finally:
        settings.CACHE_DIR = previous
    # Numba would first import all that its compiler needs, which takes half a second and is no use on a cache hit.
    compiled._cache.load_overload = compiled._cache._load_overload
    typed_call = compiled.get_call_template
    compiled.get_call_template = lambda args, keywords: typed_call(tuple(map(_widened, args)), keywords)
    return cast(Function, compiled)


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
