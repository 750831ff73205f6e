"""A model's parts, unpacked for use."""

from collections.abc import Callable
from copy import copy
from functools import cached_property
from typing import Any, Self

from .. import acts, deception, personality
from .. import claims as moves
from ..base.compiled import Direct
from ..base.memory import packed
from ..base.model import Model
from .line_kernel import Weights, read_line

CODERS = "coders"
PROFILE = "profile"
SYNTAX = "syntax"


class Engine:
    """Get one with `model.derived(Engine)`, so that all the games on a model share it."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.weights = packed(Weights(*(task.load(model) for task in (acts, moves, personality, deception))))
        self.read_line = Direct(read_line)
        self.coders = _load_coders(model)
        self.syntax = _load_syntax(model)

    def with_deception(self, weights: deception.Weights) -> Self:
        """A copy that scores suspicion with other weights, for training."""
        other = copy(self)
        other.weights = self.weights._replace(deception=weights)
        return other

    @cached_property
    def profiler(self) -> Any:
        from ..studies.oneshot.profiler import Profiler

        return Profiler.from_files(self.model.folder(PROFILE))


def _load_syntax(model: Model) -> Callable[[str], float] | None:
    if not (files := model.folder(SYNTAX)):
        return None
    from ..syntax.model import SyntaxModel

    return SyntaxModel.from_files(files).evidence


def _load_coders(model: Model) -> dict[str, Callable[[str], str]]:
    names = sorted({name.partition("/")[0] for name in model.folder(CODERS)})
    if not names:
        return {}
    from ..studies.coding.coder import Coder

    return {name: Coder.from_files(model.folder(f"{CODERS}/{name}")).code for name in names}
