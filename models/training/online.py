"""A challenger that learns lesson by lesson, and is judged on each before it learns from it."""

from statistics import fmean

from ..analyzer.engine import Engine
from ..base.challenger import Challenger, clearly_positive
from ..base.component import Component
from ..base.history import History
from ..base.model import Model
from .contest import Contest, Win
from .provenance import counting, lessons_in, parts_of
from .record import Record

# Evidence is weighed after every lesson, so the bar is far above a single test's.
_MIN_LESSONS = 20
_STANDARD_ERRORS = 3.0
_WINDOW = 400


class OnlineContest(Contest):
    def __init__(self, component: type[Component], record: Record) -> None:
        super().__init__(component, record)
        self._challenger: Challenger | None = None

    def study(self, history: History, serving: Model, prior: Model) -> Win | None:
        record, component = self.record, self.component
        if self._challenger is None:
            self._challenger = component.challenger(serving.derived(Engine), record.challenger)
        if (marks := self._challenger.study(history)) is None:
            return None
        record.note(marks)
        record.unpromoted += 1
        gains = record.gains = [*record.gains, marks.serving_loss - marks.challenger_loss][-_WINDOW:]
        if not (_reliably_better(gains) and self._challenger.keeps_reference()):
            return None
        count = counting(component, lessons_in(serving, component) + record.unpromoted)
        parts = parts_of(serving, component) | self._challenger.parts() | count
        self.restart()
        return Win(parts, f"loss {fmean(gains):.3f} lower over {len(gains)} lessons")

    def restart(self) -> None:
        self._challenger = None
        self.record.challenger, self.record.unpromoted, self.record.gains = None, 0, []

    def release(self) -> None:
        self.save()
        self._challenger = None

    def save(self) -> dict[str, bytes]:
        if self._challenger:
            self.record.challenger = self._challenger.save()
        return {}


def _reliably_better(gains: list[float]) -> bool:
    return len(gains) >= _MIN_LESSONS and clearly_positive(gains, _STANDARD_ERRORS)
