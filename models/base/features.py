"""Weights are stored with their features' names, so that adding, dropping or moving a feature spoils no saved model."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np

from .model import ModelError


class Axis(NamedTuple):
    """The features along one axis of an array."""

    names: Sequence[str]
    axis: int = -1


Features = Mapping[str, Axis]
"""By the array's name in a part."""


@cache
def format_1() -> dict[str, Any]:
    """The features and state fields of release 0.1.0, which stored them without their names."""
    return msgspec.json.decode(Path(__file__).with_name("format-1.json").read_bytes())


def feature_names(features: Features) -> dict[str, np.ndarray]:
    """The arrays to pack beside the weights."""
    return {f"{name}_features": np.array(axis.names) for name, axis in features.items()}


def aligned(arrays: dict[str, np.ndarray], part: str, features: Features) -> dict[str, np.ndarray]:
    """The part's arrays, in the order of `features`. A missing feature weighs nothing; an unknown one is dropped."""
    arrays = dict(arrays)
    unnamed = format_1()["features"].get(Path(part).stem.partition("-")[0], {})
    for name, (names, axis) in features.items():
        if (array := arrays.get(name)) is None:
            continue
        stored = np.ravel(arrays.pop(f"{name}_features", unnamed.get(name, ()))).tolist()
        if not array.ndim or array.shape[axis] != len(stored):
            raise ModelError(f"the model's part {part} is damaged: `{name}` does not fit its features")
        arrays[name] = reordered(array, stored, names, axis)
    return arrays


def reordered(array: np.ndarray, stored: Sequence[str], names: Sequence[str], axis: int = -1) -> np.ndarray:
    """An array of the `stored` features as one of `names`, with zeros for those that it lacks."""
    places = [stored.index(each) if each in stored else len(stored) for each in names]
    return np.ascontiguousarray(np.insert(array, len(stored), 0, axis).take(places, axis))
