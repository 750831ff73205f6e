"""The deception model's parts."""

import numpy as np

from ..base.features import Axis, aligned, feature_names
from ..base.model import Model, ModelError, pack_arrays
from .forecast_kernel import FORECAST_FEATURES, FORECAST_WIDTH
from .kernel import TEXT_UNIT, Weights
from .sums_kernel import PAIR_FEATURES, PAIR_WIDTH, REGIMES, SEAT_FEATURES, SEAT_WIDTH
from .text_kernel import ABOUT_BITS, OWN_BITS, TAUGHT_BITS

PART = "deception.npz"
TAUGHT_PART = "deception-taught.npz"
FEATURES = {"seat": Axis(SEAT_FEATURES), "pair": Axis(PAIR_FEATURES), "forecast": Axis(FORECAST_FEATURES)}


def blank() -> Weights:
    """Weights under which only reveals and the team's size count."""
    return Weights(
        own=np.zeros(1 << OWN_BITS, np.int16),
        about=np.zeros(1 << ABOUT_BITS, np.int16),
        taught=np.zeros(0, np.int16),
        seat=np.zeros((REGIMES, SEAT_WIDTH)),
        pair=np.zeros((REGIMES, PAIR_WIDTH)),
        forecast=np.zeros((REGIMES, FORECAST_WIDTH)),
    )


def text_table(weights: np.ndarray) -> np.ndarray:
    return np.clip(np.rint(weights / TEXT_UNIT), -32767, 32767).astype(np.int16)


def pack(weights: Weights) -> dict[str, bytes]:
    fields = {name: array for name, array in weights._asdict().items() if name != "taught"}
    return {PART: pack_arrays(**fields, **feature_names(FEATURES))}


def pack_taught(weights: Weights) -> dict[str, bytes]:
    """The small part that online learning rewrites. Its dense weights replace those of the main part."""
    arrays = {"taught": weights.taught, "seat": weights.seat, "pair": weights.pair}
    return {TAUGHT_PART: pack_arrays(**arrays, **feature_names(FEATURES))}


def load(model: Model) -> Weights:
    expected = blank()._asdict()
    arrays = {"taught": expected["taught"], **aligned(model.arrays(PART), PART, FEATURES)}
    if TAUGHT_PART in model.parts:
        arrays |= aligned(model.arrays(TAUGHT_PART), TAUGHT_PART, FEATURES)
        expected["taught"] = np.zeros(1 << TAUGHT_BITS, np.int16)
    # The kernels check no bounds, so a wrong shape must never reach them.
    for name, like in expected.items():
        array = arrays.get(name)
        if array is None or (array.shape, array.dtype) != (like.shape, like.dtype) or not np.isfinite(array).all():
            raise ModelError(f"the deception model's `{name}` weights are missing or damaged")
    return Weights(**{name: arrays[name] for name in expected})
