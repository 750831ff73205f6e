"""The contract that every model implements."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from importlib.util import find_spec
from types import MappingProxyType
from typing import Any, ClassVar, Generic, Protocol, Self, TypeVar, get_args

import msgspec

from ...schemas.events import Event, Kind, Line
from ...schemas.predictions import Outputs
from ..experiments.results import ResultTable
from .challenger import Challenger, Refitter
from .corpus import LabelledGame, TrainingData
from .features import Features
from .history import Rerunner, Step
from .layout import Fields
from .model import Model, Parts
from .table import GameTable

Weights = TypeVar("Weights")


@dataclass
class FitJob:
    """What a component's `fit` is handed."""

    data: TrainingData
    start: Rerunner
    """The model to tune, with the earlier components already fitted. From scratch, it only serves to read games."""
    from_scratch: bool
    every_game: Sequence[LabelledGame] = ()
    """In cross-validation, the held-out games too, so that features can be gathered once. Fit nothing on them."""
    cache: dict[str, Any] = field(default_factory=dict)
    """Lasts from one fold to the next."""


class Judge(Protocol):
    """Compares a component's outputs in one game with the game's labels."""

    def __init__(self, game: LabelledGame) -> None: ...

    def follow(self, step: Step) -> None: ...

    @classmethod
    def tables(cls, groups: Mapping[str, Sequence[Self]]) -> list[ResultTable]:
        """The figures, with a row for each group of games that has labels."""
        ...


class Component(Generic[Weights]):
    """One model. The class declares what it keeps and gives; an instance holds weights, and is shared by many games.

    Events are queued, and analysed many at a time. Every line in the queue is first given to `scan_kernel`. Then each
    event in turn goes to `observe` if its type is among `observes`, to `line_kernel` or `event_kernel`, to `after_line`
    if a kernel asked for that, and to `output_kernel`. At each of these steps components take turns in the order of
    `COMPONENTS`, and each may read what those before it wrote. Kernels are optional, and are called for every game.

    What only training needs is in three optional modules beside the class, which are imported on first use:
    `fit` with `can_fit(job)` and `fit(job)`, `judge` with a `Judge`, and `challenger` with a `Challenger` or a
    `Refitter`.
    """

    name: ClassVar[str]
    settings: ClassVar[tuple[str, ...]] = ()
    """Other parts that it reads, which a user attaches and no training replaces."""
    kinds: ClassVar[tuple[Kind, ...]] = get_args(Kind)
    """The games for which its methods are called. Its kernel is called for all."""
    outputs: ClassVar[tuple[str, ...]] = ()
    """Its fields of `Outputs`."""
    features: ClassVar[Features] = MappingProxyType({})
    optional: ClassVar[bool] = False
    """If so, it is fitted only on request."""
    headline: ClassVar[bool] = False
    """If so, reports show it first."""

    seat_fields: ClassVar[Fields] = ()
    room_fields: ClassVar[Fields] = ()
    pair_fields: ClassVar[Fields] = ()
    notes: ClassVar[type[msgspec.Struct] | None] = None
    """What it keeps in `table.notes[name]`. Every field needs a default."""

    scan_kernel: ClassVar[Callable[..., None] | None] = None
    """`(weights, arrays, text, tokens, reading, work)`: what follows from a line's words alone, put in `reading`.

    It runs over many lines at once, while its weights are in the processor's cache. So it comes before the game's
    earlier events have changed any state, and `reading["scored"]` may yet turn out to be NOBODY.
    """
    line_kernel: ClassVar[Callable[..., None] | None] = None
    """The same arguments: reads the line in its context, and updates the state."""
    event_kernel: ClassVar[Callable[..., None] | None] = None
    """`(weights, arrays, reading, work)`: updates the state for any other event."""
    output_kernel: ClassVar[Callable[..., int] | None] = None
    """`(weights, arrays, reading, out, at, work)`: writes JSON members, each after a comma. Returns where they end."""
    skips_quotes: ClassVar[bool] = False
    """If so, the tokens that its kernels get leave out what the speaker only quotes."""
    reading_fields: ClassVar[Fields] = ()
    """What it writes in `reading`. They are zero at the start of each event."""
    observes: ClassVar[tuple[type[Event], ...]] = ()

    def __init__(self, weights: Weights) -> None:
        self.weights = weights

    @classmethod
    def load(cls, model: Model) -> Self | None:
        """None if the model goes without this component. Raises `ModelError` if its parts are damaged."""
        raise NotImplementedError

    def observe(self, table: GameTable, event: Any, reading: Any, outputs: Outputs) -> None:
        """For work in Python before the kernels'. `reading` has an attribute for each field."""

    def after_line(self, table: GameTable, line: Line, reading: Any, outputs: Outputs) -> None:
        """For a line that any kernel marked as `wanted`. A component without kernels gets every line."""

    def screen(self, table: GameTable, line: Line, channel: str, outputs: Outputs) -> None:
        """Checks a line in a moderated private channel, which shows only if it gets `flags`.

        It must change nothing that a public prediction depends on.
        """

    def refresh(self, table: GameTable) -> None:
        """Rebuilds what it derives from the state, after a restore, a start, or the seating of a player."""

    @classmethod
    def is_compiled(cls) -> bool:
        """If so, every model has it, and its weights are a named tuple of arrays, integers and such tuples."""
        return any((cls.scan_kernel, cls.line_kernel, cls.event_kernel, cls.output_kernel))

    @classmethod
    def owns(cls, part: str) -> bool:
        return part.startswith(cls.name)

    @classmethod
    def offers(cls, module: str) -> bool:
        return find_spec(cls._beside(module)) is not None

    @classmethod
    def can_fit(cls, job: FitJob) -> bool:
        return cls.offers("fit") and import_module(cls._beside("fit")).can_fit(job)

    @classmethod
    def fit(cls, job: FitJob) -> Parts:
        """The parts to add or replace. Raises ValueError if the labels are too few."""
        return import_module(cls._beside("fit")).fit(job)

    @classmethod
    def judge(cls, game: LabelledGame) -> Judge:
        return import_module(cls._beside("judge")).Judge(game)

    @classmethod
    def challenger(cls, serving: Rerunner, saved: bytes | None = None) -> Challenger:
        return import_module(cls._beside("challenger")).Challenger(serving, saved)

    @classmethod
    def refits(cls) -> bool:
        return hasattr(import_module(cls._beside("challenger")), "Refitter")

    @classmethod
    def refitter(cls, serving: Rerunner, prior: Rerunner) -> Refitter:
        return import_module(cls._beside("challenger")).Refitter(serving, prior)

    @classmethod
    def _beside(cls, module: str) -> str:
        return f"{cls.__module__.rpartition('.')[0]}.{module}"
