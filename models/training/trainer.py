"""Builds a whole model from labelled games."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ...schemas.events import Message
from ..analyzer.components import COMPONENTS
from ..analyzer.engine import Engine
from ..base.component import FitJob
from ..base.corpus import LabelledGame, TrainingData
from ..base.model import Model
from ..deception.component import Deception
from .provenance import counting, fingerprint, having_seen, lessons_in, replacing, seen_by

_FITTED = {component.name: component for component in COMPONENTS if component.offers("fit")}
TASKS = tuple(name for name, component in _FITTED.items() if not component.optional)


@dataclass
class Trainer:
    """Tunes `base` on the games' labels, or fits from scratch. A task with no labels keeps `base`'s weights."""

    data: TrainingData
    base: Model
    wanted: Collection[str] = TASKS
    from_scratch: bool = False
    _cache: dict[str, Any] = field(default_factory=dict, init=False)

    @cached_property
    def tasks(self) -> list[str]:
        """Those of the `wanted` that the games can teach."""
        job = self._job(self.data.games, self.base)
        return [name for name, component in _FITTED.items() if name in self.wanted and component.can_fit(job)]

    @cached_property
    def base_has_seen(self) -> bool:
        """If so, none of these games can be held out from a model that starts from `base`."""
        return self.has_seen(self.data.games)

    def has_seen(self, games: Sequence[LabelledGame]) -> bool:
        return not seen_by(self.base).isdisjoint(_fingerprints(games))

    @property
    def rebuilds_all(self) -> bool:
        return self.from_scratch and set(TASKS) <= set(self.tasks)

    def fit(self, games: Sequence[LabelledGame], on_task: Callable[[str], None] = lambda task: None) -> Model:
        """`games` is some or all of the trainer's. Raises ValueError if they are too few."""
        model = self.base
        for task in self.tasks:
            on_task(task)
            fitted = _FITTED[task].fit(self._job(games, model))
            # Corrections that were learned for the old weights go with them.
            model = replacing(model, _FITTED[task], fitted) if self.from_scratch else model.with_parts(fitted)
        if Deception.name in self.tasks and not self.data.corpora:
            lessons = lessons_in(model, Deception) + sum(bool(game.teams) for game in games)
            model = model.with_parts(counting(Deception, lessons))
        return having_seen(model, _fingerprints(games) | (set() if self.rebuilds_all else seen_by(self.base)))

    def _job(self, games: Sequence[LabelledGame], model: Model) -> FitJob:
        data = TrainingData(list(games), self.data.corpora)
        return FitJob(data, model.derived(Engine), self.from_scratch, self.data.games, self._cache)


def _fingerprints(games: Sequence[LabelledGame]) -> set[str]:
    talks = ([event.text for _, event in game.history if isinstance(event, Message)] for game in games)
    return set(filter(None, map(fingerprint, talks)))
