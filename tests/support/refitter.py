"""A component whose refits are instant and predictable, for testing the learner around them."""

from types import SimpleNamespace

import pytest

from tellstream.models.base.challenger import Example, Refit
from tellstream.models.base.component import Component
from tellstream.schemas.events import GameEnd


class _Refitter:
    """Its weights are the number of games fitted on, and the more that is, the lower its loss."""

    def __init__(self, serving, prior, dials):
        self._serving, self._prior = (int(it.model.parts.get("tally.txt", 0)) for it in (serving, prior))
        self._dials = dials

    def example(self, history):
        if not isinstance(end := history[-1][1], GameEnd):
            return None
        if end.winner == "nobody":
            raise ZeroDivisionError
        return Example(end.game.encode() * self._dials.size, 1 / (1 + self._serving), 0.5) if end.teams else "no teams"

    def refit(self, examples):
        self._dials.fitted.append(list(examples))
        games = self._prior + len(examples)
        losses = [self._dials.harm + 1 / games + self._dials.luck * (-1) ** place for place in range(len(examples))]
        return Refit({"tally.txt": b"%d" % games}, losses, self._dials.real)


@pytest.fixture
def tally(monkeypatch):
    """Makes it the only component that learns. Gives its dials, and in `fitted` the examples of each refit."""
    dials = SimpleNamespace(size=1, harm=0.0, luck=0.0, real=True, fitted=[])

    class Tally(Component):
        name = "tally"
        refits = staticmethod(lambda: True)
        refitter = staticmethod(lambda serving, prior: _Refitter(serving, prior, dials))

    monkeypatch.setattr("tellstream.models.training.learner.TASKS", {"tally": Tally})
    return dials
