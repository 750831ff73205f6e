"""A challenger that is fitted afresh, from time to time, on the community's latest games."""

import math
from collections.abc import Container, Mapping
from statistics import fmean, stdev

from msgspec.structs import replace

from ...schemas.learning import Standing
from ..analyzer.engine import Engine
from ..base.challenger import Example, Marks, Refitter
from ..base.component import Component
from ..base.history import History
from ..base.model import Model
from .contest import Contest, Win
from .provenance import counting, lessons_in, parts_of, replacing
from .record import RECENT, Kept, Record

MOST_GAMES = 500
_MOST_BYTES = 32 << 20
_FEWEST_GAMES = 10
# A refit is due when the games have grown by this share, so all the refits together cost a few times the last one.
_GROWTH = 0.2
_FORGOTTEN = "it was deleted, or one of its players was erased"


class RefitContest(Contest):
    """Both sides are judged on every kept game, and neither by weights that were fitted on that game.

    The refit's loss is out of fold. The serving weights' is from when the game arrived, or else from the folds with
    which they won.
    """

    def __init__(self, component: type[Component], record: Record, saved: Mapping[str, bytes]) -> None:
        super().__init__(component, record)
        # What an online challenger of an earlier release left here cannot be turned into examples.
        record.challenger, record.gains = None, []
        self._examples = {name: saved[name] for name in map(self._name, record.kept) if name in saved}
        self._refitter: Refitter | None = None
        self.forget({kept.game for kept in record.kept if self._name(kept) not in self._examples})

    def study(self, history: History, serving: Model, prior: Model) -> Win | None:
        game, example = history[-1][1].game, self._refitter_for(serving, prior).example(history)
        if isinstance(example, str):
            self.record.pass_over(game, example)
        if not isinstance(example, Example):
            return None
        self._keep(game, example.data, example.loss)
        drifted = self.record.note(Marks(example.loss, example.loss, example.accuracy))
        return self.refit_if_due(serving, prior, drifted)

    def recall(self, history: History, serving: Model, prior: Model) -> None:
        """Keeps the example of a game that was counted before. It is no evidence if the serving weights learned it."""
        game = history[-1][1].game
        if any(kept.game == game for kept in self.record.kept):
            return
        if isinstance(example := self._refitter_for(serving, prior).example(history), Example):
            self._keep(game, example.data, None if self._is_inherited(serving, prior) else example.loss)

    def _refitter_for(self, serving: Model, prior: Model) -> Refitter:
        if self._refitter is None:
            untaught = replacing(serving, self.component, parts_of(prior, self.component))
            untaught = serving if untaught.version == serving.version else untaught
            self._refitter = self.component.refitter(serving.derived(Engine), untaught.derived(Engine))
        return self._refitter

    def _is_inherited(self, serving: Model, prior: Model) -> bool:
        """Whether the serving weights were taught by release 0.1.0, which kept no count."""
        component = self.component
        return not lessons_in(serving, component) and parts_of(serving, component) != parts_of(prior, component)

    def _keep(self, game: str, example: bytes, loss: float | None) -> None:
        record = self.record
        record.serial += 1
        record.kept.append(kept := Kept(record.serial, game, loss))
        self._examples[self._name(kept)] = example
        size = sum(map(len, self._examples.values()))
        while len(record.kept) > MOST_GAMES or (size > _MOST_BYTES and len(record.kept) > _FEWEST_GAMES):
            size -= len(self._examples.pop(self._name(record.kept.pop(0))))

    def _games_to_go(self, drifted: bool = False) -> int:
        record = self.record
        wait = 0 if drifted else min(max(2, round(record.refitted_at * _GROWTH)), MOST_GAMES // 2)
        judged = sum(kept.loss is not None for kept in record.kept)
        return max(record.refitted_at + wait - record.serial, _FEWEST_GAMES - judged)

    def refit_if_due(self, serving: Model, prior: Model, drifted: bool = False) -> Win | None:
        if self._games_to_go(drifted) > 0:
            return None
        record, component = self.record, self.component
        record.refitted_at = record.serial
        refit = self._refitter_for(serving, prior).refit([self._examples[self._name(it)] for it in record.kept])
        pairs = list(zip(record.kept, refit.losses, strict=True))
        gains = [kept.loss - loss for kept, loss in pairs if kept.loss is not None]
        record.refit_loss = fmean(refit.losses[-RECENT:])
        # Inherited weights may rest on far more games than are kept here, so luck must not unseat them.
        margin = 2 * stdev(gains) / math.sqrt(len(gains)) if self._is_inherited(serving, prior) else 0.0
        if not refit.beats_guess:
            record.held_back = "it could not yet be told apart from guessing"
        elif fmean(gains) <= margin:
            record.held_back = "it did not beat the serving model"
        else:
            record.held_back = None
            for kept, loss in pairs:
                kept.loss = loss
            count = counting(component, lessons_in(prior, component) + len(pairs))
            parts = parts_of(prior, component) | refit.parts | count
            return Win(parts, f"refitted on {len(pairs)} games, loss {fmean(gains):.3f} lower")
        return None

    def restart(self) -> None:
        self.record.held_back = None
        for kept in self.record.kept:
            kept.loss = None

    def release(self) -> None:
        self._refitter = None

    def save(self) -> dict[str, bytes]:
        return self._examples

    def forget(self, games: Container[str]) -> bool:
        """Drops all that names these games or came from them alone. True if there was any."""
        record = self.record
        dropped = [kept for kept in record.kept if kept.game in games]
        named = [(tally, game) for tally in record.not_counted for game in tally.games if game in games]
        for kept in dropped:
            record.kept.remove(kept)
            self._examples.pop(self._name(kept), None)
            record.pass_over(None, _FORGOTTEN)
        for tally, game in named:
            tally.games.remove(game)
        return bool(dropped or named)

    def standing(self) -> Standing:
        record, next_refit = self.record, max(1, self._games_to_go())
        return replace(
            super().standing(), challenger_loss=record.refit_loss, next_refit=next_refit, held_back=record.held_back
        )

    def _name(self, kept: Kept) -> str:
        return f"example/{self.component.name}/{kept.serial}/{kept.game}"
