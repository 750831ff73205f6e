"""Calls on one component, as the trainer and the learner make them."""

from tellstream.models import Model
from tellstream.models.analyzer.engine import Engine
from tellstream.models.base.component import FitJob


def engine(model=None):
    return (model or Model.shipped()).derived(Engine)


def rerun(history, model):
    return engine(model).rerun(history)


def fitted(component, data, from_scratch=True):
    return component.fit(FitJob(data, engine(), from_scratch))
