"""A model's parts, unpacked for use."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from . import acts, deception, moves, personality
from .compiled import Direct
from .line_kernel import Weights, read_line
from .model import Model

CODERS = "coders"
PROFILE = "profile"


class Engine:
    """Get one with `model.derived(Engine)`, so that all the games on a model share it."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.weights = Weights(acts.load(model), moves.load(model), personality.load(model), deception.load(model))
        self.read_line = Direct(read_line)
        self.coders = _load_coders(model)

    @cached_property
    def profiler(self) -> Any:
        from .oneshot.profiler import Profiler

        return Profiler.from_files(self.model.folder(PROFILE))


def _load_coders(model: Model) -> dict[str, Callable[[str], str]]:
    names = sorted({name.partition("/")[0] for name in model.folder(CODERS)})
    if not names:
        return {}
    from .coding.coder import Coder

    return {name: Coder.from_files(model.folder(f"{CODERS}/{name}")).code for name in names}
