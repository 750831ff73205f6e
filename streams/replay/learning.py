"""A replay in which finished games and corrections teach the model that later games get."""

from collections.abc import Callable
from pathlib import Path

from ...models.analyzer.analyzer import Outcome
from ...models.base.model import Model, ModelError
from ...models.history import read_history
from ...models.training.learner import Learner
from ...schemas.codec import decode_event
from ...schemas.learning import Promotion, teaches
from ..files import atomic_output
from .replayer import Replayer
from .spool import Spool

LEARNER_FILE = "learner.msgpack"


class LearningReplayer(Replayer):
    """`resume_from` is the model's folder. If `save` wrote it, the challengers carry on from where they were."""

    def __init__(self, model: Model, resume_from: Path | None, on_promotion: Callable[[Promotion], None]) -> None:
        saved = resume_from / LEARNER_FILE if resume_from else None
        try:
            self.learner = Learner(model, saved.read_bytes() if saved and saved.exists() else None)
        except ValueError as error:
            raise ModelError(f"{saved} cannot be resumed: {error}") from None
        super().__init__(model)
        self._on_promotion = on_promotion
        self._spool = Spool()

    def process(self, events: list[bytes]) -> list[Outcome]:
        # One event at a time, so that where a batch ends has no bearing on which games get a promoted model.
        outcomes: list[Outcome] = []
        unspooled: list[bytes] = []
        for raw in events:
            outcomes += super().process([raw])
            if not isinstance(prediction := outcomes[-1], bytes):
                continue
            unspooled.append(prediction)
            if teaches(event := decode_event(raw)) and read_history([prediction]):
                self._spool.add(unspooled)
                unspooled.clear()
                self._study(event.game)
        self._spool.add(unspooled)
        return outcomes

    def _study(self, game_id: str) -> None:
        if promotion := self.learner.study(read_history(self._spool.game(game_id))):
            self.analyzer.model = self.versions[promotion.version] = self.learner.serving
            self._on_promotion(promotion)

    def save(self, folder: Path) -> None:
        self.learner.serving.save(folder)
        with atomic_output(folder / LEARNER_FILE) as file:
            file.write(self.learner.save())

    def close(self) -> None:
        super().close()
        self._spool.close()
