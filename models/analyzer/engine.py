"""Runs one model's components over a game's public events."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, get_args
from weakref import WeakValueDictionary

import msgspec
import numpy as np

from ...schemas.codec import encode, unix_time
from ...schemas.events import Elimination, Kind, Line
from ...schemas.predictions import Analysis, Outputs
from ..base.component import Component
from ..base.history import C, History, Step
from ..base.model import Model
from ..base.native.memory import Pinned
from ..base.table import GameTable
from .components import COMPONENTS, LAYOUT, NOTES
from .queue import Queue
from .queue_kernel import COMPILED, AllWeights

Hooks = list[Callable[..., None]]
_decode_analysis = msgspec.json.Decoder(Analysis).decode
_loaded: WeakValueDictionary[tuple[object, ...], Component] = WeakValueDictionary()


def _load(kind: type[Component], model: Model) -> Component | None:
    """A promotion changes one component, so the versions in use share the others."""
    key = (kind, *(part for part in model.digests.items() if kind.owns(part[0]) or part[0] in kind.settings))
    if component := _loaded.get(key) or kind.load(model):
        _loaded[key] = component
    return component


class Engine:
    """Get one with `model.derived(Engine)`, so that all the games on a model share it."""

    def __init__(self, model: Model, components: Iterable[Component] | None = None) -> None:
        self.model = model
        loaded = components or filter(None, (_load(kind, model) for kind in COMPONENTS))
        self._components = {type(component): component for component in loaded}
        version = np.frombuffer(encode(model.version), np.uint8)
        self.weights = Pinned(AllWeights(version, *(self._components[kind].weights for kind in COMPILED)))
        self.after_line, self._screen, self._refresh = (
            {kind: self._hooks(name, kind) for kind in get_args(Kind)} for name in ("after_line", "screen", "refresh")
        )
        self.observers = {kind: self._observers(kind) for kind in get_args(Kind)}
        """By the game's kind, and by each type of event that Python must see."""
        self.wants_every_line = any(
            kind.after_line is not Component.after_line and not kind.is_compiled() for kind in self._components
        )

    def _hooks(self, name: str, game: Kind) -> Hooks:
        """Only the methods that do something, since an empty call costs as much as a short one."""
        return [
            getattr(component, name)
            for kind, component in self._components.items()
            if getattr(kind, name) is not getattr(Component, name) and game in kind.kinds
        ]

    def _observers(self, game: Kind) -> dict[type, Hooks]:
        # The table itself has to see an elimination.
        observers: dict[type, Hooks] = {Elimination: []}
        for component in self._components.values():
            for observed in component.observes if game in component.kinds else ():
                observers.setdefault(observed, []).append(component.observe)
        return observers

    def new_table(self) -> GameTable:
        table = GameTable(LAYOUT)
        table.notes = {name: notes() for name, notes in NOTES.items()}
        return table

    def screen(self, table: GameTable, line: Line, channel: str, outputs: Outputs) -> None:
        for screen in self._screen[table.kind]:
            screen(table, line, channel, outputs)

    def refresh(self, table: GameTable) -> None:
        for refresh in self._refresh[table.kind]:
            refresh(table)

    def rerun(self, history: History, table: GameTable | None = None) -> Iterator[Step]:
        """From a game's start, or from where `table` stands."""
        table = table or self.new_table()
        for n, event in history:
            queue = Queue(self)
            queue.add(table, event, n, unix_time(event.ts), table.is_rearranged_by(event))
            yield Step(n, event, table, _decode_analysis(b"{" + queue.run()[0][1:]))

    def component(self, kind: type[C]) -> C:
        component = self._components[kind]
        assert isinstance(component, kind)
        return component

    def replacing(self, component: Component) -> "Engine":
        return Engine(self.model, (self._components | {type(component): component}).values())

    def running(self, model: Model) -> "Engine":
        return model.derived(Engine)
