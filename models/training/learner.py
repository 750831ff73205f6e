"""Keeps a challenger for every component that can learn, and promotes those that win. It does no I/O."""

from collections.abc import Container, Mapping

from msgspec.structs import replace

from ...schemas.learning import Promotion, Standing
from ..analyzer.components import offering
from ..base.component import Component
from ..base.history import History
from ..base.model import Model
from .contest import Contest, Win
from .online import OnlineContest
from .provenance import lessons_in, parts_of, replacing
from .record import Record, decode_records, encode_records
from .refitting import RefitContest

TASKS = {component.name: component for component in offering("challenger")}


class Learner:
    """Feed it, in order, the history up to each event for which `teaches` is true.

    `saved` comes from `save`. `prior` is the model that refits start from: the one that served before any learning.
    """

    def __init__(self, serving: Model, saved: Mapping[str, bytes] | None = None, prior: Model | None = None) -> None:
        saved = saved or {}
        records = decode_records(saved["state"], serving.version, _weights(serving)) if "state" in saved else {}
        self._contests = [_contest(kind, records.get(task) or Record(), saved) for task, kind in TASKS.items()]
        self._refitted = [contest for contest in self._contests if isinstance(contest, RefitContest)]
        self.serve(serving, prior or serving)

    def serve(self, model: Model, prior: Model) -> None:
        """Follows a rollback or an upgrade. The contests whose serving weights it changes start again."""
        self.serving, self.prior, weights = model, prior, _weights(model)
        for contest in self._contests:
            contest.release()
            if contest.record.weights != (hashed := weights[contest.component.name]):
                contest.record.weights = hashed
                contest.restart()

    def study(self, history: History) -> Promotion | None:
        """Learns from the history's last event. After a promotion, `serving` is the new model."""
        wins = [(it, win) for it in self._contests if (win := it.study(history, self.serving, self.prior))]
        return self._promote(wins)

    @property
    def lacks_examples(self) -> bool:
        """If so, its state is from release 0.1.0: `recall` the finished games that are kept, then `end_recall`."""
        return any(contest.record.lacks_examples for contest in self._refitted)

    def recall(self, history: History) -> None:
        for contest in self._refitted:
            contest.recall(history, self.serving, self.prior)

    def end_recall(self) -> Promotion | None:
        for contest in self._refitted:
            contest.record.lacks_examples = False
        return self._promote([(it, win) for it in self._refitted if (win := it.refit_if_due(self.serving, self.prior))])

    def _promote(self, wins: list[tuple[Contest, Win]]) -> Promotion | None:
        if not wins:
            return None
        previous = model = self.serving
        for contest, win in wins:
            model = replacing(model, contest.component, win.parts)
            contest.record.weights = Model(win.parts).version
        self.serve(model, self.prior)
        reasons = (f"{contest.component.name}: {win.reason}" for contest, win in wins)
        return Promotion(model.version, previous.version, "; ".join(reasons))

    def pass_over(self, game: str, reason: str) -> None:
        """Counts a finished game that cannot be studied."""
        for contest in self._refitted:
            contest.record.pass_over(game, reason)

    def forget(self, games: Container[str]) -> bool:
        """Drops these games' examples, so that no later refit learns from them. True if anything changed."""
        return any([contest.forget(games) for contest in self._refitted])  # noqa: C419

    def standings(self) -> list[Standing]:
        return [replace(it.standing(), learned_from=lessons_in(self.serving, it.component)) for it in self._contests]

    def save(self) -> dict[str, bytes]:
        """`state`, and each game's example as `example/TASK/NUMBER/GAME`, which never changes once it is there."""
        examples = {name: data for contest in self._contests for name, data in contest.save().items()}
        records = {contest.component.name: contest.record for contest in self._contests}
        return {"state": encode_records(records, self.serving.version), **examples}


def _contest(component: type[Component], record: Record, saved: Mapping[str, bytes]) -> Contest:
    return RefitContest(component, record, saved) if component.refits() else OnlineContest(component, record)


def _weights(model: Model) -> dict[str, str]:
    return {task: Model(parts_of(model, component)).version for task, component in TASKS.items()}
