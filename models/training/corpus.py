"""The types of labelled games, for programs that train or judge models."""

from ..base.corpus import Checkpoint, LabelledGame, TrainingData

__all__ = ["Checkpoint", "LabelledGame", "TrainingData"]
