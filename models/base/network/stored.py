"""A network as arrays in a model's part."""

import numpy as np

from ..model import ModelError
from ..native.memory import aligned_copy
from .feature_kernel import SLOTS
from .kernel import LANES, MAX_WIDTH, Network

NETWORK_FORMAT = 1


def network_arrays(network: Network) -> dict[str, np.ndarray]:
    return {"format": np.array(NETWORK_FORMAT), **network._asdict()}


def read_network(
    arrays: dict[str, np.ndarray], part: str, outputs: int, **others: tuple[int, ...]
) -> tuple[Network, list[np.ndarray]]:
    """The part's network, and its other arrays, given by name and shape.

    Kernels check no bounds, so every shape is checked here.
    """
    if not np.array_equal(arrays.get("format", -1), NETWORK_FORMAT):
        raise ModelError(
            f"the model's part {part} has format {arrays.get('format')}; this release reads {NETWORK_FORMAT}"
        )
    buckets = np.size(arrays.get("checks", ()))
    width = min(np.size(arrays.get("head", ())) // (2 * outputs), MAX_WIDTH) // LANES * LANES
    expected = {
        "checks": ((1 << max(buckets.bit_length() - 1, 1),), np.uint16),
        "rows": ((buckets + SLOTS, width), np.int8),
        "head": ((outputs, 2 * width), np.int16),
        "bias": ((outputs + 1,), np.float64),
    } | {name: (shape, np.float64) for name, shape in others.items()}
    for name, (shape, kind) in expected.items():
        if name not in arrays or arrays[name].shape != shape or arrays[name].dtype != kind:
            raise ModelError(f"the model's part {part} is damaged: `{name}` is missing or has the wrong shape")
    network = Network(arrays["checks"], aligned_copy(arrays["rows"]), arrays["head"], arrays["bias"])
    return network, [arrays[name] for name in others]
