"""Ways for a kernel to get at memory that cost less than Numba's own."""

from array import array
from collections.abc import Mapping
from typing import Any, Generic, Self, TypeVar
from zlib import crc32

import numpy as np
from numba import typeof
from numba.core import cgutils, types
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    intrinsic,
    lower_builtin,
    lower_getattr_generic,
    models,
    register_model,
    type_callable,
    typeof_impl,
    unbox,
)

Tuple = TypeVar("Tuple", bound=tuple)
_CACHE_LINE = 64
_SLOTS = 4
"""For each member: an address or a number, and up to three lengths."""


class Pinned(int, Generic[Tuple]):
    """A tuple of arrays, numbers and such tuples, as a single address. A kernel reads its members as usual.

    Numba would otherwise take every array apart at each call from Python, and pass it between kernels in pieces.
    """

    value: Tuple
    _slots: array
    _inner: tuple["Pinned", ...]

    def __new__(cls, value: Tuple) -> Self:
        pinned = cls._over(value, array("q", bytes(8 * _SLOTS * len(value))), ())
        for place, member in enumerate(value):
            pinned._note(place, member)
        return pinned

    @classmethod
    def _over(cls, value: Tuple, slots: array, inner: tuple["Pinned", ...]) -> Self:
        pinned = super().__new__(cls, slots.buffer_info()[0])
        pinned.value, pinned._slots, pinned._inner = value, slots, inner
        return pinned

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy's arrays are elsewhere, so its addresses must be too."""
        return type(self), (self.value,)

    def copy(self) -> Self:
        """The same tuple at another address."""
        return self._over(self.value, self._slots[:], self._inner)

    def replace(self, members: Mapping[str, Any]) -> None:
        """Each must be of the type that it replaces. The address stays."""
        value: Any = self.value
        changed = list(value)
        for name, member in members.items():
            changed[place := value._fields.index(name)] = member
            self._note(place, member)
        self.value = tuple.__new__(type(value), changed)

    def _note(self, place: int, member: Any) -> None:
        slots, first = self._slots, _SLOTS * place
        if type(member) is np.ndarray:
            if not member.flags.c_contiguous or member.ndim >= _SLOTS:
                raise ValueError("only a contiguous array of up to three dimensions can be pinned")
            slots[first] = member.ctypes.data
            slots[first + 1 : first + 1 + member.ndim] = array("q", member.shape)
        elif isinstance(member, tuple):
            self._inner += (Pinned(member),)
            slots[first] = self._inner[-1]
        else:
            slots[first] = member


class _Pinned(types.Type):
    def __init__(self, members: Any) -> None:
        self.members = members
        self.names = getattr(members, "fields", ())
        super().__init__(f"pinned({members})")

    @property
    def mangling_args(self) -> Any:
        return "pinned", (crc32(self.name.encode()),)

    def member(self, place: int) -> Any:
        member = self.members[place]
        return _Pinned(member) if isinstance(member, types.BaseTuple) else member


register_model(_Pinned)(models.OpaqueModel)
typeof_impl.register(Pinned)(lambda pinned, context: _Pinned(typeof(pinned.value)))


@unbox(_Pinned)
def _unbox(kind: Any, number: Any, context: Any) -> Any:
    return NativeValue(context.pyapi.long_as_voidptr(number))


@infer_getattr
class _Members(AttributeTemplate):
    key = _Pinned

    def generic_resolve(self, pinned: _Pinned, name: str) -> Any:
        return pinned.member(pinned.names.index(name)) if name in pinned.names else None


@lower_getattr_generic(_Pinned)
def _attribute(context: Any, builder: Any, pinned: _Pinned, address: Any, name: str) -> Any:
    return _load_member(context, builder, pinned, address, pinned.names.index(name))


@intrinsic(prefer_literal=True)
def _member(typing: Any, pinned: Any, place: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _load_member(context, builder, pinned, values[0], place.literal_value)

    return pinned.member(place.literal_value)(pinned, place), emit


member: Any = _member
"""(pinned, place): the member at a place, which must be a constant."""


def _load_member(context: Any, builder: Any, pinned: _Pinned, address: Any, place: int) -> Any:
    kind, slots = pinned.member(place), builder.bitcast(address, cgutils.intp_t.as_pointer())
    numbers = range(_SLOTS * place, _SLOTS * place + 1 + getattr(kind, "ndim", 0))
    first, *shape = (builder.load(cgutils.gep_inbounds(builder, slots, number)) for number in numbers)
    if isinstance(kind, types.Number | types.Boolean):
        return context.cast(builder, first, types.intp, kind)
    data = builder.inttoptr(first, cgutils.voidptr_t)
    return _array(context, builder, kind, data, shape) if shape else data


@intrinsic
def _pinned_at(typing: Any, address: Any, like: Any) -> Any:
    return like(types.intp, like), lambda context, builder, _, values: builder.inttoptr(values[0], cgutils.voidptr_t)


pinned_at: Any = _pinned_at
"""(address, like): the pinned tuple at an address, which must be of the same type as `like`."""


def _array(context: Any, builder: Any, kind: Any, data: Any, shape: list[Any]) -> Any:
    element = context.get_data_type(kind.dtype)
    strides = [cgutils.intp_t(context.get_abi_sizeof(element))]
    for length in shape[:0:-1]:
        strides.insert(0, builder.mul(strides[0], length))
    made = context.make_array(kind)(context, builder)
    data = builder.bitcast(data, made.data.type)
    context.populate_array(made, data=data, shape=shape, strides=strides, itemsize=strides[-1], meminfo=None)
    return made._getvalue()


@intrinsic
def _bytes_between(typing: Any, data: Any, start: Any, end: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first = builder.gep(context.make_array(data)(context, builder, values[0]).data, [values[1]])
        return _array(context, builder, signature.return_type, first, [builder.sub(values[2], values[1])])

    return typeof(b"")(data, types.intp, types.intp), emit


bytes_between: Any = _bytes_between
"""(data, start, end): a part of some bytes or of an array of them, as `bytes` that are not copied."""


@intrinsic
def _copy_bytes(typing: Any, into: Any, at: Any, data: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        target, source = (context.make_array(signature.args[n])(context, builder, values[n]) for n in (0, 2))
        cgutils.raw_memcpy(builder, builder.gep(target.data, [values[1]]), source.data, source.nitems, 1)

    return types.void(into, types.intp, data), emit


copy_bytes: Any = _copy_bytes
"""(into, at, data): copies bytes to `into[at:]`."""


def viewed(numbers: Any, dtype: Any) -> np.ndarray:
    """An array's memory as a flat one of another type. In a kernel `view` takes far longer to compile."""
    return np.frombuffer(numbers, dtype)


@type_callable(viewed)
def _type_of_view(context: Any) -> Any:
    return lambda numbers, dtype: types.Array(dtype.dtype, 1, "C")


@lower_builtin(viewed, types.Buffer, types.Any)
def _view(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    old, new = signature.args[0], signature.return_type
    old_size, new_size = (cgutils.intp_t(context.get_abi_sizeof(context.get_data_type(it.dtype))) for it in (old, new))
    numbers = context.make_array(old)(context, builder, values[0])
    return _array(context, builder, new, numbers.data, [builder.udiv(builder.mul(numbers.nitems, old_size), new_size)])


def with_attributes(records: np.ndarray) -> Any:
    """The same records, each with an attribute for each field. That is several times faster than through NumPy."""
    record: Any = np.ctypeslib.as_ctypes_type(records.dtype)
    return list((record * len(records)).from_buffer(records))


def aligned_zeros(shape: tuple[int, ...], dtype: Any) -> np.ndarray:
    """They start a cache line, so that a row takes up as few as it can."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    space = np.zeros(size + _CACHE_LINE, np.uint8)
    return space[-space.ctypes.data % _CACHE_LINE :][:size].view(dtype).reshape(shape)


def aligned_copy(numbers: np.ndarray) -> np.ndarray:
    copy = aligned_zeros(numbers.shape, numbers.dtype)
    copy[:] = numbers
    return copy
