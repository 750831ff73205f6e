"""Lays weights out for the processor's caches. Looking up a line's words is mostly waiting for memory."""

from collections.abc import Iterator
from typing import Any, TypeVar

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

Tuple = TypeVar("Tuple", bound=tuple)
_CACHE_LINE = 64
_HUGE_PAGE = 2 << 20


def packed(weights: Tuple) -> Tuple:
    """A copy of nested tuples of arrays in one block, which NumPy puts on huge pages, with each row on a cache line."""
    sizes = [-(-array.nbytes // _CACHE_LINE) * _CACHE_LINE for array in _arrays(weights)]
    block = np.empty(sum(sizes) + 2 * _HUGE_PAGE, np.uint8)
    starts = iter(np.cumsum([-block.ctypes.data % _HUGE_PAGE, *sizes]).tolist())

    def moved(value: Any) -> Any:
        if isinstance(value, tuple):
            return type(value)(*map(moved, value))
        copy = np.ndarray(value.shape, value.dtype, block, next(starts))
        copy[...] = value
        return copy

    return moved(weights)


def _arrays(weights: tuple) -> Iterator[np.ndarray]:
    for value in weights:
        yield from _arrays(value) if isinstance(value, tuple) else [value]


def _prefetch(_typing: Any, table: Any, row: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> None:
        array = context.make_array(table)(context, builder, args[0])
        offset = builder.mul(args[1], builder.extract_value(array.strides, 0))
        address = builder.gep(builder.bitcast(array.data, cgutils.voidptr_t), [offset])
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, *map(cgutils.int32_t, (0, 3, 1))])  # data, to read and keep

    return types.void(table, types.int64), generate


prefetch: Any = intrinsic(_prefetch)
"""`prefetch(table, row)`, in a kernel, starts fetching a row that will soon be read."""
