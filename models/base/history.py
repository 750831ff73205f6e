"""A game's public events, and what a component is handed in order to run the analyzer over them again."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeVar

from ...schemas.events import Event
from ...schemas.predictions import Analysis
from .model import Model

if TYPE_CHECKING:
    from .component import Component
    from .table import GameTable

History = list[tuple[int, Event]]
"""One game's accepted public events, each with its `n`."""

C = TypeVar("C", bound="Component")


class Step(NamedTuple):
    """`table` is the same object at every step, as it stands after `event`."""

    n: int
    event: Event
    table: "GameTable"
    analysis: Analysis


class Rerunner(Protocol):
    """All the components of one model, ready to run. The analyzer's `Engine` is one."""

    model: Model

    def rerun(self, history: History) -> Iterator[Step]: ...

    def component(self, kind: type[C]) -> C: ...

    def replacing(self, component: "Component") -> "Rerunner":
        """The same, but for one component with other weights."""
        ...

    def running(self, model: Model) -> "Rerunner":
        """Another model's."""
        ...
