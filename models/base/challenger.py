"""What a component provides so that the learner can teach it."""

from collections.abc import Iterable
from typing import NamedTuple, Protocol

from .corpus import LabelledGame
from .history import History, Rerunner
from .model import Parts


class Marks(NamedTuple):
    """How the serving model and the challenger did on one lesson, before either had seen its answer."""

    serving_loss: float
    challenger_loss: float
    serving_accuracy: float


class Challenger(Protocol):
    """The serving model plus corrections that river learns."""

    def __init__(self, serving: Rerunner, saved: bytes | None = None) -> None: ...

    def study(self, history: History) -> Marks | None:
        """Judges both models on the history's last event, then learns from it. None if it has no answer for us."""
        ...

    def keeps_reference(self) -> bool:
        """Whether the challenger does no worse than the serving model on the fixed reference set, if there is one."""
        ...

    def parts(self) -> Parts:
        """The parts that turn the serving model into the challenger. They should be small."""
        ...

    def save(self) -> bytes:
        """What has been learned, in a versioned form that is not a pickle."""
        ...


def study_endings(challenger: Challenger, games: Iterable[LabelledGame], needs: str) -> Parts:
    """Tunes a model by teaching its challenger each game's end. Raises ValueError, with `needs`, if none teaches."""
    lessons = 0
    for game in games:
        last = next((place for place, (_, event) in enumerate(game.history) if event is game.end), None)
        lessons += last is not None and challenger.study(game.history[: last + 1]) is not None
    if not lessons:
        raise ValueError(f"no game can teach {needs}. Choose the other models with --only")
    return challenger.parts()
