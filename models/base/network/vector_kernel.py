"""The network's two inner loops, as vector instructions.

Numba vectorises loops this short only behind checks that cost more than the work, so they are written in LLVM's own
vector types, which it lowers for any processor. With plain loops, an event takes 1.7 to 1.9 times as long.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from .feature_kernel import SLOTS

LANES = 32
_BYTES, _SHORTS, _INTS = (ir.VectorType(ir.IntType(bits), LANES) for bits in (8, 16, 32))


def _address(context: Any, builder: Any, kind: Any, array: Any, offset: Any, item: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [offset]), item.as_pointer())


def _larger(builder: Any, first: Any, second: Any) -> Any:
    return builder.select(builder.icmp_signed(">", first, second), first, second)


@intrinsic
def _pool_token(typing: Any, rows: Any, found: Any, first: Any, lane: Any, peaks: Any, sums: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        def address(argument: int, offset: Any, item: Any) -> Any:
            return _address(context, builder, signature.args[argument], values[argument], offset, item)

        width = builder.extract_value(context.make_array(rows)(context, builder, values[0]).shape, 1)
        total = zeros = ir.Constant(_SHORTS, None)
        for slot in range(SLOTS):
            number = builder.load(address(1, builder.add(values[2], values[2].type(slot)), ir.IntType(32)))
            row = address(0, builder.add(builder.mul(builder.zext(number, width.type), width), values[3]), _BYTES)
            total = builder.add(total, builder.sext(builder.load(row, align=1), _SHORTS))
        value = _larger(builder, total, zeros)
        peak, running = address(4, values[3], _SHORTS), address(5, values[3], _SHORTS)
        builder.store(_larger(builder, builder.load(peak, align=1), value), peak, align=1)
        builder.store(builder.add(builder.load(running, align=1), value), running, align=1)

    return types.void(rows, found, types.intp, types.intp, peaks, sums), generate


@intrinsic
def _dot(typing: Any, weights: Any, first: Any, values: Any, lane: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        left, right = (
            builder.load(
                _address(context, builder, signature.args[at], arguments[at], arguments[at + 1], _SHORTS), align=1
            )
            for at in (0, 2)
        )
        kind = ir.FunctionType(ir.IntType(32), [_INTS])
        add_up = builder.module.declare_intrinsic(f"llvm.vector.reduce.add.v{LANES}i32", fnty=kind)
        return builder.call(add_up, [builder.mul(builder.sext(left, _INTS), builder.zext(right, _INTS))])

    return types.int32(weights, types.intp, values, types.intp), generate


pool_token: Any = _pool_token
"""(rows, found, first, lane, peaks, sums): adds up the int8 rows numbered in `found[first : first + SLOTS]`, cuts
the total off at zero, and takes it into the uint16 `peaks` and `sums`, for LANES lanes from `lane`."""
dot: Any = _dot
"""(weights, first, values, lane): the dot product of LANES int16 weights from `first` and uint16 values from `lane`."""
