"""What a model provides so that the challenger loop can teach it."""

from typing import NamedTuple, Protocol

from ..history import History
from .model import Model


class Marks(NamedTuple):
    """How the serving model and the challenger did on one lesson, before either had seen its answer."""

    serving_loss: float
    challenger_loss: float
    serving_accuracy: float


class Pupil(Protocol):
    """A challenger: the serving model plus corrections that river learns."""

    def __init__(self, serving: Model, saved: bytes | None = None) -> None: ...

    def study(self, history: History) -> Marks | None:
        """Judges both models on the history's last event, then learns from it. None if it has no answer for us."""
        ...

    def keeps_reference(self) -> bool:
        """Whether the challenger does no worse than the serving model on the fixed reference set, if there is one."""
        ...

    def parts(self) -> dict[str, bytes]:
        """The parts that turn the serving model into the challenger. They should be small."""
        ...

    def save(self) -> bytes:
        """What has been learned, in a versioned form that is not a pickle."""
        ...
