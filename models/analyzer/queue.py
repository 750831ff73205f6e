"""Public events that wait to be analysed together."""

import threading
from collections.abc import Callable
from math import nan
from struct import Struct
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np

from ...schemas.codec import TOO_LARGE, InvalidEvent, encode, joined
from ...schemas.events import MAX_EVENT_BYTES, Action, Edit, Event, GameEnd, GameStart, Join, Message, Phase, Vote
from ...schemas.predictions import Outputs
from ..base.compiled import Direct
from ..base.native.memory import Pinned, aligned_zeros, with_attributes
from ..base.scratch import MAX_SEATS, scratch
from ..base.table import GameTable
from ..base.text.token_kernel import NOBODY, TOKEN
from ..base.text.word_kernel import prepare
from .chunk_kernel import CHUNK_EVENTS, CHUNK_TOKENS, CURSOR, READING, Memory
from .components import LAYOUT
from .scan_kernel import scan_chunk
from .turn_kernel import OBSERVE, OUTPUT_BYTES, SCAN, TAKE_OUTPUT, advance

if TYPE_CHECKING:
    from .engine import Engine

OnFailure = Callable[[Event, Exception], None]

# An analysis names each seat at most four times, by an id of up to 1,538 bytes as JSON, with its figures.
_LONGEST_ANALYSIS = MAX_SEATS * 8192
# `decode_event` takes none that is as long when it is written again.
_LONGEST_ECHO = 8 * MAX_EVENT_BYTES
_pack_given = Struct("<qqdiihh?3s").pack
_decode_output = msgspec.msgpack.Decoder(list[bytes]).decode
_advance, _scan_chunk = Direct(advance), Direct(scan_chunk)


class _Memory(threading.local):
    def __init__(self) -> None:
        memory = Memory(
            cursor=np.zeros(1, CURSOR),
            readings=aligned_zeros((CHUNK_EVENTS,), READING),
            lines=np.empty(CHUNK_EVENTS, np.int64),
            tokens=np.empty(CHUNK_TOKENS, TOKEN),
            out=np.empty(OUTPUT_BYTES + _LONGEST_ECHO + _LONGEST_ANALYSIS, np.uint8),
            work=scratch.work,
            halves=scratch.work.reshape(2, -1),
            any_game=GameTable(LAYOUT).arrays,
        )
        self.parts = Pinned(memory), *with_attributes(memory.cursor), with_attributes(memory.readings), memory.out.data


_memory = _Memory()


def load_scanning(engine: "Engine") -> None:
    """Loads or compiles the kernels that scan lines, and no others."""
    memory, cursor, *_ = _memory.parts
    cursor.lines = 0
    _scan_chunk.call(engine.weights, memory, bytearray())


class Queue:
    """Holds events of any games on one model. Seats and names change as an event is added, and all else as it is run.

    A component's exception goes to `on_failure`, if given, and the prediction is made without that part.
    """

    __slots__ = ("_engine", "_events", "_given", "_on_failure", "_predictions", "_tables", "_texts", "places")

    def __init__(self, engine: "Engine", on_failure: OnFailure | None = None) -> None:
        self._engine, self._on_failure = engine, on_failure
        self._predictions: list[bytes] = []
        self.places: list[int] = []
        """For the caller to note where each prediction belongs."""
        self._empty()

    def _empty(self) -> None:
        self._tables: list[GameTable] = []
        self._events: list[Any] = []
        self._given, self._texts = bytearray(), bytearray()

    def add(self, table: GameTable, event: Any, echo: bytes, n: int, when: float | None) -> None:
        """`echo` is the JSON object that the prediction starts as. If it raises `InvalidEvent`, nothing has changed."""
        if len(echo) > _LONGEST_ECHO:
            raise InvalidEvent(TOO_LARGE)
        kind, seat_of, text, to, yes = type(event), table.roster.seat_of, b"", None, False
        if not (kind is Message and event.player in seat_of) and table.is_rearranged_by(event):
            yes = self._rearrange(table, event)
        if kind is Message:
            text, to = prepare(event.text), event.to
        elif kind is Vote:
            to, yes = event.target, event.abstain is True
        elif kind is Phase:
            yes = event.phase == "day"
        elif kind is Action:
            to = event.target
        elif kind is Edit:
            text = prepare(event.text)
        elif kind is GameEnd:
            table.ended = True
        table.place = len(self._tables)
        self._tables.append(table)
        self._events.append(event)
        self._texts += text
        self._texts += echo
        self._given += _pack_given(
            table.pinned,
            n,
            nan if when is None else when,
            len(text),
            len(echo),
            seat_of.get(getattr(event, "player", None), NOBODY),
            seat_of.get(to, NOBODY) if to else NOBODY,
            yes,
            self._engine.routes[table.kind][kind],
        )

    def _rearrange(self, table: GameTable, event: Event) -> bool:
        """Whether it is a start or a join that takes effect."""
        if table.place < len(self._tables) and self._tables[table.place] is table:
            self.run()
        seats = len(table.roster.players)
        takes_effect = table.rearrange(event) and type(event) in (GameStart, Join)
        if takes_effect or len(table.roster.players) > seats:
            self._engine.refresh(table)
        return takes_effect

    def run(self) -> list[bytes]:
        """The predictions of all the events added so far."""
        weights, (memory, cursor, readings, out) = self._engine.weights, _memory.parts
        cursor.first = cursor.count = cursor.at = cursor.step = cursor.text_at = cursor.written = cursor.outputs = 0
        predictions, earlier = self._predictions, len(self._predictions)
        additions: dict[int, Outputs] = {}
        while len(predictions) < earlier + len(self._events):
            reason = _advance.call(weights, memory, self._given, self._texts)
            if reason == SCAN:
                _scan_chunk.call(weights, memory, self._texts)
            elif reason == TAKE_OUTPUT:
                predictions += _decode_output(out[: cursor.written])
                cursor.written = cursor.outputs = 0
            else:
                place = cursor.first + cursor.at
                outputs = additions.get(place) or additions.setdefault(place, Outputs())
                self._call_hooks(reason, self._tables[place], self._events[place], readings[cursor.at], outputs)
        for place, outputs in additions.items():
            if len(members := encode(outputs)) > len(b"{}"):
                predictions[earlier + place] = joined(predictions[earlier + place], members)
        self._empty()
        return predictions

    def _call_hooks(self, reason: int, table: GameTable, event: Event, reading: Any, outputs: Outputs) -> None:
        engine = self._engine
        for hook in engine.observers[table.kind][type(event)] if reason == OBSERVE else engine.after_line[table.kind]:
            try:
                hook(table, event, reading, outputs)
            except Exception as error:
                if not self._on_failure:
                    raise
                self._on_failure(event, error)
