"""Public events that wait to be analysed together."""

import threading
from collections.abc import Callable
from math import nan
from struct import Struct
from typing import TYPE_CHECKING, Any

import numpy as np

from ...schemas.codec import encode
from ...schemas.events import Edit, Event, GameStart, Join, Message, Phase, Vote
from ...schemas.predictions import Outputs
from ..base.compiled import Direct
from ..base.native.memory import Pinned, aligned_zeros, with_attributes
from ..base.reading_kernel import OTHER, TYPES
from ..base.scratch import MAX_SEATS, scratch
from ..base.table import GameTable
from ..base.text.token_kernel import MAX_TOKENS, NOBODY, TOKEN
from ..base.text.word_kernel import prepare
from .components import LAYOUT
from .queue_kernel import AFTER_LINE, CHUNK_EVENTS, CHUNK_OUTPUT, CHUNK_TOKENS, CURSOR, OBSERVE, READING, Memory, advance

if TYPE_CHECKING:
    from .engine import Engine

# An analysis names each seat at most four times, by an id of up to 1,538 bytes as JSON, with its figures.
_LONGEST_ANALYSIS = MAX_SEATS * 8192
_pack_given = Struct("<qqdihhB???").pack
_advance = Direct(advance)


class _Memory(threading.local):
    def __init__(self) -> None:
        memory = Memory(
            cursor=np.zeros(1, CURSOR),
            readings=aligned_zeros((CHUNK_EVENTS,), READING),
            tokens=np.empty(CHUNK_TOKENS + MAX_TOKENS, TOKEN),
            out=np.empty(CHUNK_OUTPUT + _LONGEST_ANALYSIS, np.uint8),
            work=scratch.work,
            any_game=GameTable(LAYOUT).arrays,
        )
        self.parts = Pinned(memory), *with_attributes(memory.cursor), with_attributes(memory.readings), memory.out.data


_memory = _Memory()


class Queue:
    """Holds events of any games on one model. Seats and names change as an event is added, and all else as it is run.

    So an event that rearranges its table may be added only while the queue holds none of that game's.
    """

    __slots__ = ("_engine", "_events", "_given", "_texts", "places")

    def __init__(self, engine: "Engine") -> None:
        self._engine = engine
        self._events: list[tuple[GameTable, Any]] = []
        self._given: list[bytes] = []
        self._texts: list[bytes] = []
        self.places: list[int] = []
        """For the caller to note where each analysis belongs."""

    def add(self, table: GameTable, event: Any, n: int, when: float | None, rearranges: bool) -> None:
        """`rearranges` is `table.is_rearranged_by(event)`. If it raises `InvalidEvent`, nothing has changed."""
        engine, kind, yes, size = self._engine, type(event), rearranges and self._rearrange(table, event), 0
        seat_of = table.roster.seat_of
        if kind is Message or kind is Edit:
            self._texts.append(text := prepare(event.text))
            size, player, to = len(text), event.player, event.to if kind is Message else None
        elif kind is Vote:
            player, to, yes = event.player, event.target, event.abstain is True
        elif kind is Phase:
            player, to, yes = None, None, event.phase == "day"
        else:
            player, to = getattr(event, "player", None), getattr(event, "target", None)
        self._events.append((table, event))
        self._given.append(
            _pack_given(
                table.pinned,
                n,
                nan if when is None else when,
                size,
                seat_of.get(player, NOBODY),
                seat_of.get(to, NOBODY) if to else NOBODY,
                TYPES.get(kind, OTHER),
                yes,
                kind in engine.observers[table.kind],
                engine.wants_every_line,
            )
        )

    def _rearrange(self, table: GameTable, event: Event) -> bool:
        """Whether it is a start or a join that takes effect."""
        seats = len(table.roster.players)
        takes_effect = table.rearrange(event) and type(event) in (GameStart, Join)
        if takes_effect or len(table.roster.players) > seats:
            self._engine.refresh(table)
        return takes_effect

    def run(self, on_failure: Callable[[Event, Exception], None] | None = None) -> list[bytes]:
        """Each event's analysis, as JSON with a comma in place of its opening brace. The queue is then used up.

        A component's exception goes to `on_failure`, if given, and the analysis goes on without that part.
        """
        engine, given, texts = self._engine, b"".join(self._given), b"".join(self._texts)
        memory, cursor, readings, out = _memory.parts
        cursor.first = cursor.count = cursor.at = cursor.step = cursor.text_at = cursor.written = 0
        analyses: list[bytes] = []
        from_python: dict[int, Outputs] = {}
        while True:
            reason = _advance.call(engine.weights, memory, given, texts)
            if reason == OBSERVE or reason == AFTER_LINE:
                place = cursor.first + cursor.at
                table, event = self._events[place]
                outputs = from_python.get(place) or from_python.setdefault(place, Outputs())
                if reason == OBSERVE:
                    table.dismiss(event)
                    hooks = engine.observers[table.kind].get(type(event), ())
                else:
                    hooks = engine.after_line[table.kind]
                for hook in hooks:
                    try:
                        hook(table, event, readings[cursor.at], outputs)
                    except Exception as error:
                        if not on_failure:
                            raise
                        on_failure(event, error)
                continue
            analyses += bytes(out[: cursor.written]).split(b"\n")[:-1]
            if len(analyses) == len(self._events):
                break
            cursor.written = 0
        for place, outputs in from_python.items():
            if len(members := encode(outputs)) > 2:
                analyses[place] = b"%b,%b" % (analyses[place][:-1], members[1:])
        return analyses
