"""The challenger loop that all the models share."""

import math
from collections.abc import Callable
from statistics import fmean, stdev

import msgspec
from river import drift

from ...schemas.learning import Promotion, Standing
from ..analyzer.components import offering
from ..analyzer.engine import Engine
from ..base.challenger import Challenger, Marks
from ..base.history import History
from ..base.model import Model

LEARNER_FORMAT = 1
TASKS = {component.name: component for component in offering("challenger")}
# Evidence is weighed after every lesson, so the bar is far above a single test's.
_MIN_LESSONS = 20
_STANDARD_ERRORS = 3.0
_WINDOW = 400


class _Record(msgspec.Struct):
    """One task's marks. Only `recent` outlives a change of the serving model."""

    lessons: int = 0
    drifts: int = 0
    gains: list[float] = []
    recent: list[Marks] = []
    since_drift: list[float] = []
    state: bytes | None = msgspec.field(default=None, name="pupil")


class _Saved(msgspec.Struct):
    format: int
    serving: str
    records: dict[str, _Record]


class Learner:
    """Feed it, in order, the history up to each event for which `teaches` is true.

    `saved` comes from `save`. If it was saved under another serving model, the challengers start again.
    """

    def __init__(self, serving: Model, saved: bytes | None = None) -> None:
        self.serving = serving
        self._records = {task: _Record() for task in TASKS}
        self._challengers: dict[str, Challenger] = {}
        if saved:
            state = msgspec.msgpack.decode(saved, type=_Saved)
            if state.format != LEARNER_FORMAT:
                raise ValueError(f"the learner's state has format {state.format}; this release reads {LEARNER_FORMAT}")
            self._records |= state.records
            if state.serving != serving.version:
                self.serve(serving)

    def serve(self, model: Model) -> None:
        """Starts the challengers again from `model`, after a rollback or an upgrade."""
        self.serving = model
        for task in TASKS:
            self._restart(task)

    def study(self, history: History) -> Promotion | None:
        """Learns from the history's last event. After a promotion, `serving` is the new model."""
        previous, reasons = self.serving.version, []
        for task in TASKS:
            challenger, record = self._challenger(task), self._records[task]
            if (marks := challenger.study(history)) is None:
                continue
            _note(record, marks)
            if _reliably_better(record.gains) and challenger.keeps_reference():
                reasons.append(f"{task}: loss {fmean(record.gains):.3f} lower over {len(record.gains)} lessons")
                self.serving = self.serving.with_parts(challenger.parts())
                self._restart(task)
        return Promotion(self.serving.version, previous, "; ".join(reasons)) if reasons else None

    def standings(self) -> list[Standing]:
        def mean(record: _Record, pick: Callable[[Marks], float]) -> float | None:
            return fmean(map(pick, record.recent)) if record.recent else None

        return [
            Standing(
                task=task,
                lessons=record.lessons,
                drifts=record.drifts,
                accuracy=mean(record, lambda marks: marks.serving_accuracy),
                serving_loss=mean(record, lambda marks: marks.serving_loss),
                challenger_loss=mean(record, lambda marks: marks.challenger_loss),
            )
            for task, record in self._records.items()
        ]

    def save(self) -> bytes:
        for task, challenger in self._challengers.items():
            self._records[task].state = challenger.save()
        return msgspec.msgpack.encode(_Saved(LEARNER_FORMAT, self.serving.version, self._records))

    def _challenger(self, task: str) -> Challenger:
        if task not in self._challengers:
            self._challengers[task] = TASKS[task].challenger(self.serving.derived(Engine), self._records[task].state)
        return self._challengers[task]

    def _restart(self, task: str) -> None:
        self._challengers.pop(task, None)
        self._records[task].state = None
        self._records[task].gains = []


def _note(record: _Record, marks: Marks) -> None:
    record.lessons += 1
    record.gains = [*record.gains, marks.serving_loss - marks.challenger_loss][-_WINDOW:]
    record.recent = [*record.recent, marks][-100:]
    record.since_drift = [*record.since_drift, marks.serving_accuracy][-_WINDOW:]
    # The detector is rebuilt from its window, because river can save one only as a pickle.
    detector = drift.ADWIN()
    for accuracy in record.since_drift:
        detector.update(accuracy)
        if detector.drift_detected:
            record.drifts += 1
            record.since_drift = []
            break


def _reliably_better(gains: list[float]) -> bool:
    return len(gains) >= _MIN_LESSONS and fmean(gains) > _STANDARD_ERRORS * stdev(gains) / math.sqrt(len(gains)) > 0
