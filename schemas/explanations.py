"""Why a player's suspicion is what it is."""

from msgspec import Struct


class Word(Struct):
    """A word's share of its line's `change`."""

    word: str
    change: float


class Evidence(Struct):
    """One event that moved the score, by `change`."""

    n: int
    type: str
    player: str | None
    summary: str
    change: float
    words: list[Word] = []
    """For a message: the words that counted most. With `other`, they add up to `change`."""
    other: float = 0.0


class Cue(Struct):
    """A psycholinguistic measure of the player's talk, beside the table's average."""

    name: str
    value: float
    table: float


class Explanation(Struct):
    """`start`, every `change` in `evidence`, and `rest` add up to `score`."""

    game: str
    player: str
    n: int
    model: str
    start: float
    score: float
    evidence: list[Evidence]
    """The events that moved the score most, largest first."""
    rest: float
    """The sum of all the smaller changes."""
    cues: list[Cue]
