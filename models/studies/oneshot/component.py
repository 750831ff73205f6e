"""The model of profiles."""

from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from ....schemas.events import Profile
from ....schemas.predictions import Outputs
from ...base.component import Component
from ...base.model import Model
from ...base.table import GameTable

if TYPE_CHECKING:
    from .profiler import Profiler


class Profiles(Component[dict[str, bytes]]):
    name = "profile"
    outputs = ("traits", "choices")
    observes = (Profile,)

    @classmethod
    def load(cls, model: Model) -> Self:
        return cls(model.folder(cls.name))

    @cached_property
    def profiler(self) -> "Profiler":
        """Unpacked on first use, since most games have no profiles."""
        from .profiler import Profiler

        return Profiler.from_files(self.weights)

    def observe(self, table: GameTable, event: Profile, reading: Any, outputs: Outputs) -> None:
        outputs.traits, outputs.choices = self.profiler.predict(event.text)
