"""Speech acts."""

import numpy as np

from ...schemas.events import ACTS
from ..base.model import Model, ModelError
from ..base.network.stored import read_network
from .context_kernel import CUE_COUNT, CUE_VALUES
from .kernel import CORRECTION_BITS, Weights

PART = "acts.npz"
CORRECTIONS_PART = "acts-corrections.npz"
NO_CORRECTIONS = np.zeros((0, len(ACTS)), np.float32)


def load(model: Model) -> Weights:
    network, (cues,) = read_network(model, PART, len(ACTS), cues=(CUE_COUNT, CUE_VALUES, len(ACTS)))
    return Weights(network, cues, _corrections(model))


def _corrections(model: Model) -> np.ndarray:
    if CORRECTIONS_PART not in model.parts:
        return NO_CORRECTIONS
    table = model.arrays(CORRECTIONS_PART).get("corrections", np.zeros(()))
    if table.shape != (1 << CORRECTION_BITS, len(ACTS)):
        raise ModelError(f"the model's part {CORRECTIONS_PART} is damaged: `corrections` has the wrong shape")
    return table.astype(np.float32)
