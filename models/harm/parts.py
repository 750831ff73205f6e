"""How the weights are stored. The kernels check no bounds, so every array is checked here."""

from typing import Any

import numpy as np

from ..base.compiled import Direct
from ..base.features import Axis, aligned, feature_names
from ..base.model import Model, ModelError, pack_arrays
from ..base.native.memory import Pinned, aligned_copy, aligned_zeros
from ..base.text.word_kernel import NO_TABLE
from .kernel import CORRECTION_BITS, KINDS, Weights
from .network_kernel import (
    CHANNELS,
    HIDDEN,
    MEANING,
    OUTPUTS,
    PAIR_BITS,
    SCORES,
    SIGNAL,
    VOTES,
    WIDTH,
    Network,
    fill_signals,
)
from .spelling_kernel import CHARACTERS
from .vocabulary_kernel import LETTER_BITS, spellings_of

NETWORK_PART = "harm.npz"
TAUGHT_PART = "harm-taught.npz"
FEATURES = {"thresholds": Axis(KINDS), "corrections": Axis(OUTPUTS)}
_FORMAT = 1
_READY_SIGNALS = 16_384
_LEARNED = Network._fields[:-1]
_SHAPES = {
    "alphabet": ("i4", CHARACTERS),
    "spellings": ("u4", None),
    "spelling_rows": ("i4", None),
    "words": ("i1", None, WIDTH),
    "runs": ("i1", 1 << LETTER_BITS, WIDTH),
    "pairs": ("i1", 1 << PAIR_BITS, VOTES),
    "channels": ("f4", MEANING, 2 * CHANNELS),
    "hidden": ("f4", CHANNELS + 2, HIDDEN),
    "output": ("f4", HIDDEN + 1, SCORES),
    "thresholds": ("f8", len(KINDS)),
}
_fill_signals = Direct(fill_signals)


def pack_network(alphabet: np.ndarray, rows: dict[int, int], network: Network, thresholds: np.ndarray) -> bytes:
    spellings = {"spellings": np.array([*rows], np.uint32), "spelling_rows": np.array([*rows.values()], np.int32)}
    names = feature_names({"thresholds": FEATURES["thresholds"]})
    return pack_arrays(
        format=_FORMAT,
        alphabet=alphabet,
        thresholds=thresholds,
        **spellings,
        **names,
        **{name: getattr(network, name) for name in _LEARNED},
    )


def pack_corrections(corrections: np.ndarray) -> bytes:
    # Rounded, so that the many tiny weights compress to nothing.
    rounded = (np.rint(corrections * 64) / 64 + 0.0).astype(np.float32)
    return pack_arrays(format=_FORMAT, corrections=rounded, **feature_names({"corrections": FEATURES["corrections"]}))


def load(model: Model) -> Weights:
    """The weights under no policy."""
    arrays = _read(model, NETWORK_PART, _SHAPES)
    network, rows = Network(*(arrays[name] for name in _LEARNED)), arrays["spelling_rows"]
    if len(rows) != len(arrays["spellings"]) or not 0 < rows.min(initial=1) <= rows.max(initial=1) < len(network.words):
        raise ModelError(f"the model's part {NETWORK_PART} is damaged: its spellings do not fit its words")
    signals = aligned_zeros((min(_READY_SIGNALS, len(network.words)), SIGNAL), np.int16)
    network = Network._make([*map(aligned_copy, network[:-1]), signals])
    _fill_signals.call(Pinned(network), np.zeros(0, np.int32), np.empty(WIDTH, np.float32))
    corrections = np.zeros((0, len(OUTPUTS)), np.float32)
    if TAUGHT_PART in model.parts:
        corrections = _read(model, TAUGHT_PART, {"corrections": ("f4", 1 << CORRECTION_BITS, len(OUTPUTS))})[
            "corrections"
        ]
    spellings = spellings_of(arrays["spellings"], rows)
    return Weights(arrays["alphabet"], spellings, network, corrections, NO_TABLE, arrays["thresholds"], flags_spam=True)


def _read(model: Model, part: str, shapes: dict[str, Any]) -> dict[str, np.ndarray]:
    """`shapes` gives each array's (type, *shape), where None is any size."""
    arrays = aligned(model.arrays(part), part, FEATURES)
    if not np.array_equal(arrays.get("format", 0), _FORMAT):
        raise ModelError(f"the model's part {part} has format {arrays.get('format')}; this release reads {_FORMAT}")
    for name, (dtype, *shape) in shapes.items():
        array = arrays.get(name, np.zeros(()))
        fits = array.ndim == len(shape) and all(
            want in (None, got) for want, got in zip(shape, array.shape, strict=True)
        )
        if not (fits and array.dtype == dtype and np.isfinite(array).all()):
            raise ModelError(f"the model's part {part} is damaged: `{name}` is missing or has the wrong form")
    return arrays
