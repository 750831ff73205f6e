"""What a component's `challenger` module provides so that the learner can teach it: a `Challenger` or a `Refitter`.

Either is shown every public `game_end` and `label`, and neither may keep a player's words or name.
"""

from collections.abc import Iterable, Sequence
from math import sqrt
from statistics import fmean, stdev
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


class Example(NamedTuple):
    """One finished game as a refit needs it, in a versioned form, and how the serving model did on it."""

    data: bytes
    loss: float
    accuracy: float


class Refit(NamedTuple):
    parts: Parts
    """They are laid over the prior's."""
    losses: list[float]
    """Each example's, measured as `Example.loss` is, by a fit that left it out."""
    beats_guess: bool
    """On meaningless answers, a model that only says less would otherwise beat the serving one."""


class Refitter(Protocol):
    """A challenger that is fitted afresh. The learner stores the examples, and says when."""

    def __init__(self, serving: Rerunner, prior: Rerunner) -> None:
        """In `prior`, this component has the weights that it had before the learner changed any."""

    def example(self, history: History) -> Example | str | None:
        """None if the last event is not for us. A string says why the game is not counted, such as "it had no talk"."""
        ...

    def refit(self, examples: Sequence[bytes]) -> Refit:
        """The oldest comes first. The same examples give the same result."""
        ...


def clearly_positive(values: Sequence[float], standard_errors: float) -> bool:
    return len(values) > 1 and fmean(values) > standard_errors * stdev(values) / sqrt(len(values)) > 0


def study_endings(challenger: Challenger, games: Iterable[LabelledGame], needs: str) -> Parts:
    """Tunes a model by teaching its challenger each game's end. Raises ValueError, with `needs`, if none teaches."""
    lessons = sum(challenger.study(game.until_end) is not None for game in games if game.end)
    if not lessons:
        raise ValueError(f"no game can teach {needs}. Choose the other models with --only")
    return challenger.parts()
