"""What the learner reports."""

from typing import Annotated

from msgspec import Meta, Struct

from .events import Event, GameEnd, Label


class Promotion(Struct):
    version: str
    previous: str
    reason: str


class NotCounted(Struct):
    """Finished games that taught nothing, for one reason."""

    reason: str
    count: int = 0
    games: Annotated[list[str], Meta(description="The latest few, newest first.")] = []


class Standing(Struct):
    """One model's record. The means are over its last 100 lessons, each judged by weights that had not seen it."""

    task: str
    lessons: int
    drifts: int
    accuracy: float | None
    serving_loss: float | None
    challenger_loss: float | None
    learned_from: Annotated[int, Meta(description="How many of your lessons the serving model has learned from.")] = 0
    next_refit: Annotated[int | None, Meta(description="Games until the next refit, if this model is refitted.")] = None
    held_back: Annotated[str | None, Meta(description="Why the latest refit does not serve, if it does not.")] = None
    not_counted: list[NotCounted] = []


def teaches(event: Event) -> bool:
    """Whether the learner should see a public event. It is told of every end, so that it can say what one lacked."""
    return isinstance(event, Label | GameEnd)
