"""Short vectors, for kernels: a few numbers of one type that stay in registers and are worked on together.

Numba vectorises a short loop only behind checks that cost more than the work. LLVM lowers these for any processor, and
each lane gets exactly what the same arithmetic gives a single number.

Vectors take `+`, `-`, `*`, `/`, `&`, `>>` and `==`, with another of the same type or with one number for every lane. `==`
gives all ones or zero. `len` works too.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

Vector = Any


class _Vector(types.Type):
    def __init__(self, dtype: Any, lanes: int) -> None:
        self.dtype, self.lanes = dtype, lanes
        super().__init__(f"vector({dtype}, {lanes})")


@register_model(_Vector)
class _Model(models.PrimitiveModel):
    """LLVM keeps a vector in registers only if its length is a power of two, so any other is a row of such pieces."""

    def __init__(self, manager: Any, vector: Any) -> None:
        piece = ir.VectorType(manager.lookup(vector.dtype).get_value_type(), vector.lanes & -vector.lanes)
        super().__init__(manager, vector, ir.ArrayType(piece, vector.lanes // piece.count))


def _piecewise(builder: Any, operate: Callable[..., Any], *vectors: Any) -> Any:
    pieces = zip(*(cgutils.unpack_tuple(builder, vector) for vector in vectors), strict=True)
    return cgutils.pack_array(builder, [operate(*each) for each in pieces])


def _in_kernels(typer: Callable[..., Any]) -> Any:
    """`typer` gets the arguments' types, and gives a signature and the function that emits the code."""
    return intrinsic(prefer_literal=True)(typer)


def _pointer(context: Any, builder: Any, kinds: Any, values: Any, vector: _Vector) -> Any:
    """To the element that the first two arguments, an array and an index, stand for."""
    tupled = isinstance(kinds[1], types.BaseTuple)
    index = zip(cgutils.unpack_tuple(builder, values[1]), kinds[1], strict=True) if tupled else [(values[1], kinds[1])]
    places = [context.cast(builder, place, kind, types.intp) for place, kind in index]
    array = context.make_array(kinds[0])(context, builder, values[0])
    first = cgutils.get_item_pointer(context, builder, kinds[0], array, places, boundscheck=context.enable_boundscheck)
    return builder.bitcast(first, context.get_value_type(vector).as_pointer())


def _spread(context: Any, builder: Any, value: Any, kind: Any, vector: _Vector) -> Any:
    if isinstance(kind, _Vector):
        return value
    whole, number = context.get_value_type(vector), context.cast(builder, value, kind, vector.dtype)
    blank, firsts = ir.Constant(whole.element, None), ir.VectorType(cgutils.int32_t, whole.element.count)(None)
    piece = builder.shuffle_vector(builder.insert_element(blank, number, cgutils.int32_t(0)), blank, firsts)
    return cgutils.pack_array(builder, [piece] * whole.count)


@_in_kernels
def load(typing: Any, array: Any, index: Any, lanes: Any) -> Any:
    """`lanes` elements from `array[index]` on. `lanes` must be a constant."""
    vector = _Vector(array.dtype, lanes.literal_value)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_pointer(context, builder, signature.args, values, vector), align=1)

    return vector(array, index, lanes), emit


@_in_kernels
def store(typing: Any, array: Any, index: Any, vector: Any) -> Any:
    """Puts the vector in an array of its type, from `array[index]` on."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _pointer(context, builder, signature.args, values, vector), align=1)

    return (types.void(array, index, vector), emit) if array.dtype == vector.dtype else None


@_in_kernels
def zeros(typing: Any, lanes: Any, dtype: Any) -> Any:
    vector = _Vector(dtype.instance_type, lanes.literal_value)
    return vector(lanes, dtype), lambda context, *_: ir.Constant(context.get_value_type(vector), None)


@_in_kernels
def widened(typing: Any, integers: Any, dtype: Any) -> Any:
    """As longer integers, or as floats."""
    vector = _Vector(dtype.instance_type, integers.lanes)
    signed, unsigned = ("sitofp", "uitofp") if isinstance(vector.dtype, types.Float) else ("sext", "zext")

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        widen = getattr(builder, signed if integers.dtype.signed else unsigned)
        return _piecewise(builder, lambda piece: widen(piece, context.get_value_type(vector).element), values[0])

    return vector(integers, dtype), emit


@_in_kernels
def maximum(typing: Any, vector: Any, other: Any) -> Any:
    """Lane by lane, of floats or signed integers."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        others = _spread(context, builder, values[1], other, vector)
        compare = builder.fcmp_ordered if isinstance(vector.dtype, types.Float) else builder.icmp_signed
        return _piecewise(builder, lambda a, b: builder.select(compare(">", b, a), b, a), values[0], others)

    return vector(vector, other), emit


@_in_kernels
def lowest_bit(typing: Any, bits: Any) -> Any:
    """The place of the lowest bit that is set in an integer, which is a vector of bits."""
    return bits(bits), lambda context, builder, _, values: builder.cttz(values[0], cgutils.true_bit)


def _across_lanes(operation: str) -> Any:
    def typer(typing: Any, integers: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            name = f"llvm.vector.reduce.{operation}.v{integers.lanes}i{integers.dtype.bitwidth}"
            (piece,) = cgutils.unpack_tuple(builder, values[0])
            kind = ir.FunctionType(piece.type.element, [piece.type])
            return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [piece])

        return integers.dtype(integers), emit

    return _in_kernels(typer)


total = _across_lanes("add")
"""Of a vector of integers, whose length is a power of two."""
largest = _across_lanes("umax")
"""The same, of unsigned integers."""


def _define(operators: list[Any], on_integers: Callable[..., Any], on_floats: Callable[..., Any] | None = None) -> None:
    def typer(left: Any, right: Any) -> Any:
        return left if isinstance(left, _Vector) and (right == left or isinstance(right, types.Number)) else None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector, other = signature.args
        operate = on_floats if on_floats and isinstance(vector.dtype, types.Float) else on_integers
        others = _spread(context, builder, values[1], other, vector)
        return _piecewise(builder, partial(operate, builder), values[0], others)

    for each in operators:
        type_callable(each)(lambda context: typer)
        lower_builtin(each, _Vector, types.Any)(emit)


_define([operator.add, operator.iadd], ir.IRBuilder.add, ir.IRBuilder.fadd)
_define([operator.sub], ir.IRBuilder.sub, ir.IRBuilder.fsub)
_define([operator.mul], ir.IRBuilder.mul, ir.IRBuilder.fmul)
_define([operator.truediv], ir.IRBuilder.sdiv, ir.IRBuilder.fdiv)
_define([operator.and_], ir.IRBuilder.and_)
_define([operator.rshift], ir.IRBuilder.lshr)
_define([operator.eq], lambda builder, left, right: builder.sext(builder.icmp_signed("==", left, right), left.type))


@type_callable(len)
def _type_of_length(context: Any) -> Any:
    return lambda vector: types.IntegerLiteral(vector.lanes) if isinstance(vector, _Vector) else None


@lower_builtin(len, _Vector)
def _length(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return context.get_constant(types.intp, signature.args[0].lanes)
