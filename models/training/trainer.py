"""Builds a whole model from labelled games."""

import hashlib
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import msgspec

from ...schemas.events import Message
from ..acts import fit as acts
from ..analyzer.engine import SYNTAX
from ..base.model import Model
from ..claims import fit as moves
from ..deception import fit as deception
from ..deception import weights as deception_weights
from ..deception.examples import Dossier
from ..personality import fit as personality
from .corpus import LabelledGame, TrainingData
from .learner import new_pupil

TASKS = ("acts", "moves", "personality", "deception")
_DISTINCTIVE_TALK = 100
SEEN_PART = "trained-on.json"

Parts = dict[str, bytes]
_HAS_LABELS: dict[str, Callable[[LabelledGame], bool]] = {
    "acts": lambda game: bool(acts.trainable([game])),
    "moves": lambda game: game.moves is not None,
    "personality": lambda game: bool(game.end and game.end.ratings),
    "deception": lambda game: bool(game.teams),
}
_NEEDS = {
    "deception": "it needs talk among living wolves and villagers, with `teams` that agree with the reveals",
    "personality": "it needs `ratings` of players, in words such as kind, rude, funny, fast or crazy",
}


@dataclass
class Trainer:
    """Tunes `base` on the games' labels, or fits from scratch. A task with no labels keeps `base`'s weights."""

    data: TrainingData
    base: Model
    wanted: Collection[str] = TASKS
    from_scratch: bool = False
    syntax: bool = False

    @cached_property
    def tasks(self) -> list[str]:
        """Those of the `wanted` that the games can teach."""
        labelled = (task for task in TASKS if any(map(_HAS_LABELS[task], self.data.games)))
        return [task for task in labelled if task in self.wanted and self._can_fit(task)]

    @cached_property
    def base_has_seen(self) -> bool:
        """If so, none of these games can be held out from a model that starts from `base`."""
        return not _seen_by(self.base).isdisjoint(_fingerprints(self.data.games))

    @property
    def rebuilds_all(self) -> bool:
        return self.from_scratch and len(self.tasks) == len(TASKS)

    def _can_fit(self, task: str) -> bool:
        if task == "personality":
            return not self.from_scratch or self.data.corpora is not None
        return task != "moves" or self.from_scratch

    def fit(self, games: Sequence[LabelledGame], on_task: Callable[[str], None] = lambda task: None) -> Model:
        """`games` is some or all of the trainer's. Raises ValueError if they are too few."""
        data, model = TrainingData(list(games), self.data.corpora), self.base
        for task in self.tasks:
            on_task(task)
            if self.from_scratch:
                # Corrections that were learned for the old weights go with them.
                kept = {name: part for name, part in model.parts.items() if not name.startswith(task)}
                model = Model(kept | self._fitted(task, data))
            else:
                model = model.with_parts(_tuned(task, model, data))
        if self.syntax:
            from ..syntax import fit as syntax

            on_task(SYNTAX)
            model = model.with_folder(SYNTAX, syntax.fit(data))
        seen = set() if self.rebuilds_all else _seen_by(self.base)
        return model.with_parts({SEEN_PART: msgspec.json.encode(sorted(seen | _fingerprints(games)))})

    def _fitted(self, task: str, data: TrainingData) -> Parts:
        if task == "deception":
            dossiers = [self._dossiers[game.id] for game in data.games if game.teams]
            return deception_weights.pack(deception.fit_weights(dossiers))
        return {"acts": acts.fit, "moves": moves.fit, "personality": personality.fit}[task](data)

    @cached_property
    def _dossiers(self) -> dict[str, Dossier]:
        return deception.dossiers_of(self.data.games, self.base)


def _tuned(task: str, model: Model, data: TrainingData) -> Parts:
    if task == "acts":
        return acts.adapt(model, data)
    pupil, lessons = new_pupil(task, model), 0
    for game in filter(_HAS_LABELS[task], data.games):
        last = next(place for place, (_, event) in enumerate(game.history) if event is game.end)
        lessons += pupil.study(game.history[: last + 1]) is not None
    if not lessons:
        raise ValueError(f"no game can teach {task}: {_NEEDS[task]}. Choose the other models with --only")
    return pupil.parts()


def _seen_by(model: Model) -> set[str]:
    return msgspec.json.decode(model.parts.get(SEEN_PART, b"[]"), type=set[str])


def _fingerprints(games: Sequence[LabelledGame]) -> set[str]:
    """From each game's talk, so that a renamed copy is recognised. Two games of a few words could match by chance."""
    talks = ("\n".join(event.text for _, event in game.history if isinstance(event, Message)) for game in games)
    return {hashlib.sha256(talk.encode()).hexdigest()[:12] for talk in talks if len(talk) >= _DISTINCTIVE_TALK}
