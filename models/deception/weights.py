"""The deception model's parts."""

import numpy as np

from ..base.features import Axis, aligned, feature_names
from ..base.model import Model, ModelError, Parts, pack_arrays
from .belief_kernel import Weights
from .forecast_kernel import FORECAST_FEATURES, FORECAST_WIDTH
from .style_kernel import REGIMES
from .sums_kernel import CLAIMS, OWN_BY_STYLE, PAIR_FEATURES, PAIR_WIDTH, SEAT_FEATURES, SEAT_WIDTH, SLOWEST_PACE
from .text_kernel import ABOUT_BITS, MAX_STYLES, OWN_BITS, STYLE_UNIT, TEXT_UNIT

PART = "deception.npz"
TAUGHT_PART = "deception-taught.npz"
FEATURES = {"seat": Axis(SEAT_FEATURES), "pair": Axis(PAIR_FEATURES), "forecast": Axis(FORECAST_FEATURES)}
_FORMAT = 2
_TAUGHT = ("own", "about", "seat", "pair", "sizes")
_TABLE_BITS = {"own": OWN_BITS, "about": ABOUT_BITS, "own_by_style": OWN_BITS, "about_by_style": ABOUT_BITS}

Saved = dict[str, np.ndarray]


def blank() -> Weights:
    """Weights under which only reveals, claims and the team's size count."""
    seat = np.zeros((REGIMES, SEAT_WIDTH))
    seat[:, CLAIMS] = 1.0
    return Weights(
        own=np.zeros(1, np.int16),
        about=np.zeros(1, np.int16),
        own_by_style=np.zeros((1, MAX_STYLES + 1), np.int8),
        about_by_style=np.zeros((1, MAX_STYLES + 1), np.int8),
        styles=np.zeros((0, 2)),
        seat=seat,
        pair=np.zeros((REGIMES, PAIR_WIDTH)),
        forecast=np.zeros((SLOWEST_PACE + 1, FORECAST_WIDTH)),
        sizes=np.ones(2),
    )


def quantised(table: np.ndarray, integer: type[np.int8 | np.int16]) -> tuple[np.ndarray, float]:
    """A text table in integers, and what its feature must be multiplied by to give the same evidence."""
    step = np.abs(table).max() / np.iinfo(integer).max
    if not step:
        return np.zeros(1, integer), 0.0
    return np.rint(table / step).astype(integer), step / (STYLE_UNIT if integer is np.int8 else TEXT_UNIT)


def pack(weights: Weights) -> Parts:
    return {PART: _packed(weights._asdict())}


def pack_taught(weights: Weights) -> Parts:
    """The small part that a community's games rewrite. Its arrays replace those of the main part."""
    return {TAUGHT_PART: _packed({name: getattr(weights, name) for name in _TAUGHT})}


def _packed(arrays: Saved) -> bytes:
    """Most of a text table is zero, and only its other rows are stored."""
    for name in arrays.keys() & _TABLE_BITS:
        table = arrays[name]
        rows = np.flatnonzero(table.reshape(len(table), -1).any(axis=1))
        arrays |= {name: table[rows], f"{name}_gaps": np.diff(rows, prepend=0, append=len(table)).astype(np.uint32)}
    return pack_arrays(format=_FORMAT, **arrays, **feature_names(FEATURES))


def load(model: Model) -> Weights:
    parts = [aligned(model.arrays(part), part, FEATURES) for part in (PART, *({TAUGHT_PART} & model.parts.keys()))]
    try:
        main, *taught = parts
        if "format" not in main and taught and "format" not in taught[0]:
            main |= taught.pop()
        arrays = _unpacked(main) if "format" in main else _from_format_1(main)
        for part in taught:
            arrays |= _unpacked(part)
    except (KeyError, IndexError, TypeError, ValueError) as error:
        raise ModelError(f"the deception model is damaged: {error}") from None
    for name, like in blank()._asdict().items():
        if name not in arrays or not _fits(name, arrays[name], like):
            raise ModelError(f"the deception model's `{name}` weights are missing or damaged")
    return Weights(*(np.ascontiguousarray(arrays[name]) for name in Weights._fields))


def _unpacked(arrays: Saved) -> Saved:
    if arrays["format"] != _FORMAT:
        raise ValueError(f"it has format {arrays['format']}, and this release reads {_FORMAT}")
    for name in arrays.keys() & _TABLE_BITS:
        rows = np.cumsum(arrays[f"{name}_gaps"], dtype=np.int64)
        table = np.zeros((min(rows[-1], 1 << OWN_BITS), *arrays[name].shape[1:]), arrays[name].dtype)
        table[rows[:-1]] = arrays[name]
        arrays[name] = table
    return arrays


def _fits(name: str, array: np.ndarray, like: np.ndarray) -> bool:
    """The kernels check no bounds, so a wrong shape must never reach them."""
    if (array.dtype, array.ndim, array.shape[1:]) != (like.dtype, like.ndim, like.shape[1:]):
        return False
    if name in _TABLE_BITS:
        return len(array).bit_count() == 1 and len(array) <= 1 << _TABLE_BITS[name]
    length_fits = len(array) <= MAX_STYLES if name == "styles" else len(array) == len(like)
    return length_fits and bool(np.isfinite(array).all()) and (name != "sizes" or bool((array > 0).all()))


def _from_format_1(old: Saved) -> Saved:
    """Release 0.1.0 had rows for five paces before the first vote and five after it. Its forum becomes a style."""
    new = blank()._asdict() | {"own": old["own"], "about": old["about"], "forecast": old["forecast"][:5]}
    new["styles"] = np.array([[0.0, SLOWEST_PACE]])
    new["seat"][:3], new["pair"][:3] = old["seat"][[5, 7, 9]], old["pair"][[5, 7, 9]]
    new["seat"][:, CLAIMS] = 1.0
    # A first vote was worth log 2, and pair features did not shrink with the pace.
    new["pair"][:, :2] *= np.log(2)
    new["pair"][:3] /= np.array([[1.0], [0.625], [0.25]])
    if "taught" in old:
        table, new["seat"][:, OWN_BY_STYLE] = quantised(old["taught"] * TEXT_UNIT, np.int8)
        new["own_by_style"] = np.pad(table[:, None], ((0, 0), (0, MAX_STYLES)))
    return new
