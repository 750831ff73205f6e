"""What the learner reports."""

from msgspec import Struct

from .events import Event, GameEnd, Label


class Promotion(Struct):
    version: str
    previous: str
    reason: str


class Standing(Struct):
    """One model's record. The means are over its last 100 lessons, each judged before it was learned."""

    task: str
    lessons: int
    drifts: int
    accuracy: float | None
    serving_loss: float | None
    challenger_loss: float | None


def teaches(event: Event) -> bool:
    """Whether a public event carries an answer that some model can learn from."""
    return isinstance(event, Label) or (isinstance(event, GameEnd) and bool(event.teams or event.ratings))
