"""Speech acts."""

import numpy as np

from ..model import Model
from .kernel import Weights


def load(model: Model) -> Weights:
    return Weights(np.zeros(9))
