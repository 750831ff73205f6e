"""Trains the model of claims."""

from ..base.component import FitJob
from ..base.model import Parts
from .moves_fit import fit_moves


def can_fit(job: FitJob) -> bool:
    return job.from_scratch and any(game.moves is not None for game in job.data.games)


def fit(job: FitJob) -> Parts:
    return fit_moves(job.data.games)
