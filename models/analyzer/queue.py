"""Public events that wait to be analysed together."""

import threading
from collections.abc import Callable
from math import nan
from struct import Struct
from typing import TYPE_CHECKING, Any

import numpy as np

from ...schemas.codec import TOO_LARGE, InvalidEvent, encode, joined
from ...schemas.events import MAX_EVENT_BYTES, Edit, Event, GameStart, Join, Message, Phase, Vote
from ...schemas.predictions import Outputs
from ..base.compiled import Direct
from ..base.native.memory import Pinned, aligned_zeros, with_attributes
from ..base.reading_kernel import OTHER, TYPES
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
_pack_given = Struct("<qqdiihhB???").pack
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

    So an event that rearranges its table may be added only while the queue holds none of that game's.
    """

    __slots__ = ("_engine", "_events", "_given", "_tables", "_texts", "places")

    def __init__(self, engine: "Engine") -> None:
        self._engine = engine
        self._tables: list[GameTable] = []
        self._events: list[Any] = []
        self._given, self._texts = bytearray(), bytearray()
        self.places: list[int] = []
        """For the caller to note where each prediction belongs."""

    def add(self, table: GameTable, event: Any, echo: bytes, n: int, when: float | None, rearranges: bool) -> None:
        """`echo` is the JSON object that the prediction starts as, and `rearranges` is `table.is_rearranged_by(event)`.

        If it raises `InvalidEvent`, nothing has changed.
        """
        if len(echo) > _LONGEST_ECHO:
            raise InvalidEvent(TOO_LARGE)
        engine, kind, yes, text = self._engine, type(event), rearranges and self._rearrange(table, event), b""
        seat_of = table.roster.seat_of
        if kind is Message or kind is Edit:
            text, player, to = prepare(event.text), event.player, event.to if kind is Message else None
            self._texts += text
        elif kind is Vote:
            player, to, yes = event.player, event.target, event.abstain is True
        elif kind is Phase:
            player, to, yes = None, None, event.phase == "day"
        else:
            player, to = getattr(event, "player", None), getattr(event, "target", None)
        self._tables.append(table)
        self._events.append(event)
        self._texts += echo
        self._given += _pack_given(
            table.pinned,
            n,
            nan if when is None else when,
            len(text),
            len(echo),
            seat_of.get(player, NOBODY),
            seat_of.get(to, NOBODY) if to else NOBODY,
            TYPES.get(kind, OTHER),
            yes,
            kind in engine.observers[table.kind],
            engine.wants_every_line,
        )

    def _rearrange(self, table: GameTable, event: Event) -> bool:
        """Whether it is a start or a join that takes effect."""
        seats = len(table.roster.players)
        takes_effect = table.rearrange(event) and type(event) in (GameStart, Join)
        if takes_effect or len(table.roster.players) > seats:
            self._engine.refresh(table)
        return takes_effect

    def run(self, on_failure: OnFailure | None = None) -> list[bytes]:
        """Each event's prediction. The queue is then used up.

        A component's exception goes to `on_failure`, if given, and the prediction is made without that part.
        """
        weights, (memory, cursor, readings, out) = self._engine.weights, _memory.parts
        cursor.first = cursor.count = cursor.at = cursor.step = cursor.text_at = cursor.written = 0
        predictions: list[bytes] = []
        additions: dict[int, Outputs] = {}
        while len(predictions) < len(self._events):
            reason = _advance.call(weights, memory, self._given, self._texts)
            if reason == SCAN:
                _scan_chunk.call(weights, memory, self._texts)
            elif reason == TAKE_OUTPUT:
                predictions += bytes(out[: cursor.written - 1]).split(b"\n")
                cursor.written = 0
            else:
                place = cursor.first + cursor.at
                outputs = additions.get(place) or additions.setdefault(place, Outputs())
                self._call_hooks(reason, place, readings[cursor.at], outputs, on_failure)
        for place, outputs in additions.items():
            if len(members := encode(outputs)) > len(b"{}"):
                predictions[place] = joined(predictions[place], members)
        return predictions

    def _call_hooks(
        self, reason: int, place: int, reading: Any, outputs: Outputs, on_failure: OnFailure | None
    ) -> None:
        table, event = self._tables[place], self._events[place]
        if reason == OBSERVE:
            table.dismiss(event)
            hooks = self._engine.observers[table.kind][type(event)]
        else:
            hooks = self._engine.after_line[table.kind]
        for hook in hooks:
            try:
                hook(table, event, reading, outputs)
            except Exception as error:
                if not on_failure:
                    raise
                on_failure(event, error)
