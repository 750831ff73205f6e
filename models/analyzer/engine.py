"""Runs one model's components over a game's public events."""

import threading
from collections.abc import Callable, Iterable, Iterator
from math import nan
from typing import Any, cast, get_args
from weakref import WeakValueDictionary

import numpy as np

from ...schemas.codec import unix_time
from ...schemas.events import Edit, Event, Kind, Line, Message
from ...schemas.predictions import Analysis
from ..base.compiled import Direct
from ..base.component import Component
from ..base.history import C, History, Step
from ..base.layout import Layout
from ..base.model import Model
from ..base.scratch import scratch
from ..base.table import GameTable
from ..base.text.token_kernel import NOBODY
from ..base.text.word_kernel import prepare
from .components import COMPONENTS
from .line_kernel import COMPILED, READING, read_line

LAYOUT = Layout(
    seat=[field for component in COMPONENTS for field in component.seat_fields],
    room=[field for component in COMPONENTS for field in component.room_fields],
    pair=[field for component in COMPONENTS for field in component.pair_fields],
)
NOTES = {component.name: component.notes for component in COMPONENTS if component.notes}
_read_line = Direct(read_line)


class _Memory(threading.local):
    def __init__(self) -> None:
        readings = np.zeros(2, READING)
        # Python reads the record through ctypes, which is several times faster than through NumPy.
        record: Any = np.ctypeslib.as_ctypes_type(cast(Any, READING))
        self.buffers = scratch.tokens, readings, scratch.work, record.from_buffer(readings)


_memory = _Memory()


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
        self._weights = tuple(self._components[kind].weights for kind in COMPILED)
        self._before_line, self._after_line, self._screen, self._observe, self._refresh = (
            {kind: self._hooks(name, kind) for kind in get_args(Kind)}
            for name in ("before_line", "after_line", "screen", "observe", "refresh")
        )
        self._validate = self._hooks("validate", None)

    def _hooks(self, name: str, game: Kind | None) -> list[Callable[..., Any]]:
        """Only the methods that do something, since an empty call costs as much as a short one."""
        return [
            getattr(component, name)
            for kind, component in self._components.items()
            if getattr(kind, name) is not getattr(Component, name) and game in (None, *kind.kinds)
        ]

    def new_table(self) -> GameTable:
        table = GameTable(LAYOUT)
        table.notes = {name: notes() for name, notes in NOTES.items()}
        return table

    def analyse(self, table: GameTable, event: Event, when: float | None, analysis: Analysis) -> None:
        """Applies a public event to the table, and fills in its analysis. If it raises, nothing has changed."""
        when = nan if when is None else when
        if type(event) is Message:
            seat = table.roster.seat_of.get(event.player)
            if seat is None and (seat := table.seat(event.player)) != NOBODY:
                self.refresh(table)
            to = table.roster.seat_of.get(event.to, NOBODY) if event.to else NOBODY
        elif type(event) is Edit:
            seat, to = table.roster.seat_of.get(event.player, NOBODY), NOBODY
        else:
            for validate in self._validate:
                validate(event)
            happening = table.take(event, when)
            for observe in self._observe[table.kind]:
                observe(table, happening, analysis)
            return
        for before_line in self._before_line[table.kind]:
            before_line(table, event, seat)
        tokens, readings, work, reading = _memory.buffers
        text, edit = prepare(event.text), type(event) is Edit
        _read_line.call(self._weights, table.arrays, text, seat, to, when, edit, tokens, readings, work)
        for after_line in self._after_line[table.kind]:
            after_line(table, event, reading, analysis)

    def screen(self, table: GameTable, line: Line, channel: str, analysis: Analysis) -> None:
        for screen in self._screen[table.kind]:
            screen(table, line, channel, analysis)

    def refresh(self, table: GameTable) -> None:
        for refresh in self._refresh[table.kind]:
            refresh(table)

    def rerun(self, history: History, table: GameTable | None = None) -> Iterator[Step]:
        """From a game's start, or from where `table` stands."""
        table = table or self.new_table()
        for n, event in history:
            analysis = Analysis(n, self.model.version)
            self.analyse(table, event, unix_time(event.ts), analysis)
            yield Step(n, event, table, analysis)

    def component(self, kind: type[C]) -> C:
        component = self._components[kind]
        assert isinstance(component, kind)
        return component

    def replacing(self, component: Component) -> "Engine":
        return Engine(self.model, (self._components | {type(component): component}).values())

    def running(self, model: Model) -> "Engine":
        return model.derived(Engine)
