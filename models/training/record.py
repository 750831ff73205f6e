"""What the learner remembers about each component, and its stored form."""

from statistics import fmean

import msgspec
from river import drift

from ...schemas.learning import NotCounted, Standing
from ..base.challenger import Marks

LEARNER_FORMAT = 2
RECENT = 100
_DRIFT_WINDOW = 400
_GAMES_NAMED = 5


class Kept(msgspec.Struct, array_like=True):
    """A game whose example is stored. `loss` is the serving weights', out of sample; None if they never saw it."""

    serial: int
    game: str
    loss: float | None


class Record(msgspec.Struct):
    weights: str = ""
    """A hash of the component's parts in the serving model, against which the evidence below was gathered."""
    lessons: int = 0
    drifts: int = 0
    recent: list[Marks] = []
    since_drift: list[float] = []
    not_counted: list[NotCounted] = []

    # Of a challenger that learns online.
    challenger: bytes | None = msgspec.field(default=None, name="pupil")
    unpromoted: int = 0
    gains: list[float] = []

    # Of one that is refitted.
    kept: list[Kept] = []
    serial: int = 0
    refitted_at: int = 0
    refit_loss: float | None = None
    held_back: str | None = None
    lacks_examples: bool = False
    """The games so far were studied by a release that stored none."""

    def note(self, marks: Marks) -> bool:
        """Counts a lesson. True if it shows that the serving model's accuracy has changed."""
        self.lessons += 1
        self.recent = [*self.recent, marks][-RECENT:]
        self.since_drift = [*self.since_drift, marks.serving_accuracy][-_DRIFT_WINDOW:]
        # The detector is rebuilt from its window, because river can save one only as a pickle.
        detector = drift.ADWIN()
        for accuracy in self.since_drift:
            detector.update(accuracy)
            if detector.drift_detected:
                self.drifts += 1
                self.since_drift = []
                return True
        return False

    def pass_over(self, game: str | None, reason: str) -> None:
        if not (tally := next((it for it in self.not_counted if it.reason == reason), None)):
            self.not_counted.append(tally := NotCounted(reason))
        tally.count += 1
        if game is not None:
            tally.games = [game, *tally.games][:_GAMES_NAMED]

    def standing(self, task: str) -> Standing:
        serving, challenger, accuracy = map(fmean, zip(*self.recent, strict=True)) if self.recent else [None] * 3
        not_counted = sorted(self.not_counted, key=lambda it: -it.count)
        return Standing(task, self.lessons, self.drifts, accuracy, serving, challenger, not_counted=not_counted)


class _Saved(msgspec.Struct):
    format: int
    serving: str
    records: dict[str, Record]


def encode_records(records: dict[str, Record], serving: str) -> bytes:
    return msgspec.msgpack.encode(_Saved(LEARNER_FORMAT, serving, records))


def decode_records(data: bytes, serving: str, weights: dict[str, str]) -> dict[str, Record]:
    """`serving` is the version that serves now, and `weights` has its hash for each component."""
    saved = msgspec.msgpack.decode(data, type=_Saved)
    if saved.format == 1:
        # It names only the whole model. Corrections outlive an upgrade, but the evidence for them is gathered again.
        for task, hashed in weights.items():
            record = saved.records.setdefault(task, Record())
            record.weights, record.unpromoted, record.lacks_examples = hashed, len(record.gains), True
            record.gains = record.gains if saved.serving == serving else []
    elif saved.format != LEARNER_FORMAT:
        raise ValueError(f"the learner's state has format {saved.format}; this release reads up to {LEARNER_FORMAT}")
    return saved.records
