"""The commands `replay`, `train` and `evaluate` as calls, with tables in and out."""

from .calls import evaluate, predict, train
from .inputs import ArchiveWarning

__all__ = ["ArchiveWarning", "evaluate", "predict", "train"]
