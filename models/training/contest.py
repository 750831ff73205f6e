"""One component's serving weights against their challenger."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from ...schemas.learning import Standing
from ..base.component import Component
from ..base.history import History
from ..base.model import Model, Parts
from .record import Record


class Win(NamedTuple):
    parts: Parts
    """All that the component is to have."""
    reason: str


class Contest(ABC):
    def __init__(self, component: type[Component], record: Record) -> None:
        self.component = component
        self.record = record

    @abstractmethod
    def study(self, history: History, serving: Model, prior: Model) -> Win | None: ...

    @abstractmethod
    def restart(self) -> None:
        """Drops the evidence, since the weights that it was gathered against no longer serve."""

    @abstractmethod
    def release(self) -> None:
        """Lets go of the models that `study` was given, since the next call brings others."""

    @abstractmethod
    def save(self) -> dict[str, bytes]:
        """Brings the record up to date, and returns whatever is stored beside it."""

    def standing(self) -> Standing:
        return self.record.standing(self.component.name)
