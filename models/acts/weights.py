"""The act model's parts."""

import numpy as np

from ...schemas.events import ACTS
from ..base.features import Axis, aligned
from ..base.model import Model, ModelError
from ..base.network.stored import read_network
from .context_kernel import CUE_COUNT, CUE_VALUES, CUES
from .kernel import CORRECTION_BITS, Weights

PART = "acts.npz"
CORRECTIONS_PART = "acts-corrections.npz"
FEATURES = {"cues": Axis(CUES, 0)}
NO_CORRECTIONS = np.zeros((0, len(ACTS)), np.float32)


def load(model: Model) -> Weights:
    arrays = aligned(_from_format_1(model.arrays(PART)), PART, FEATURES)
    network, (cues,) = read_network(arrays, PART, len(ACTS), cues=(CUE_COUNT, CUE_VALUES, len(ACTS)))
    return Weights(network, cues, _corrections(model))


def _from_format_1(arrays: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Its cues after the fifth each held one plain offset, which the first cue takes over."""
    if "cues_features" not in arrays and np.ndim(cues := arrays.get("cues", np.zeros(0))) == 3:
        cues[:1] += cues[5:, :1].sum(axis=0)
    return arrays


def _corrections(model: Model) -> np.ndarray:
    if CORRECTIONS_PART not in model.parts:
        return NO_CORRECTIONS
    table = model.arrays(CORRECTIONS_PART).get("corrections", np.zeros(()))
    if table.shape != (1 << CORRECTION_BITS, len(ACTS)):
        raise ModelError(f"the model's part {CORRECTIONS_PART} is damaged: `corrections` has the wrong shape")
    return table.astype(np.float32)
