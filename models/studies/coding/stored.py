"""Reads the files of a model that a user trained: a JSON description with a format number, and arrays."""

from collections.abc import Mapping
from typing import TypeVar

import msgspec
import numpy as np

from ...base.model import Model, ModelError

Description = TypeVar("Description", bound=msgspec.Struct)


class _Versioned(msgspec.Struct):
    format: int


def read_description(
    files: Mapping[str, bytes], name: str, kind: type[Description], version: int, command: str
) -> Description:
    """`command` is the one that writes such files."""
    if name not in files:
        raise ModelError(f"the folder has no {name}; it was not written by `{command}`")
    try:
        found = msgspec.json.decode(files[name], type=_Versioned).format
        if found != version:
            raise ModelError(f"{name} has format {found} and this release reads {version}; run `{command}` again")
        return msgspec.json.decode(files[name], type=kind)
    except msgspec.DecodeError as error:
        raise ModelError(f"{name} is damaged: {error}") from None


def read_arrays(files: Mapping[str, bytes], name: str, **shapes: tuple[int | None, ...]) -> dict[str, np.ndarray]:
    """The arrays named in `shapes`, each checked against its shape. None stands for any length."""
    arrays = Model({name: files[name]} if name in files else {}).arrays(name)
    for key, shape in shapes.items():
        array = arrays.get(key)
        if (
            array is None
            or array.dtype.kind not in "fiu"
            or array.ndim != len(shape)
            or any(wanted not in (None, length) for wanted, length in zip(shape, array.shape, strict=True))
        ):
            raise ModelError(f"{name} is damaged: {key} is missing or does not fit the other files")
    return arrays
