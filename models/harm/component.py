"""The model of harm."""

import re
import threading
from collections.abc import Mapping
from typing import Any, Self

import msgspec
import numpy as np
from xxhash import xxh32_intdigest

from ...schemas import events
from ...schemas.predictions import Outputs
from ..base.compiled import Direct
from ..base.component import Component
from ..base.model import Model
from ..base.native.memory import Pinned, with_attributes
from ..base.scratch import scratch
from ..base.table import GameTable
from ..base.text.word_kernel import prepare
from . import kernel, parts
from .contacts import holds_contact
from .kernel import FLAGS, KINDS, READING_FIELDS, SPAM, Weights
from .policy import OFF, POLICY_PART, Policy
from .spam_kernel import HABITS, floods
from .speller import Speller

_HABITS = np.dtype(HABITS)
_FLAG_SETS: list[Any] = [[flag for at, flag in enumerate(FLAGS) if bits >> at & 1] for bits in range(1 << len(FLAGS))]
_PERSONAL_DATA = KINDS.index("personal_data")
_CONTACT_CHANCE = 0.99
_MAX_VISITORS = 32
_NAME_FLAGS = ("insult", "hate", "threat", "sexual", "self_harm")
_NAME_STRICTNESS = 0.5
_NAME_JOINTS = re.compile(r"(?<=[a-z])(?=[A-Z][a-zA-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})|(?<=[a-zA-Z]{3})\d+$")
_read_alone, _write_alone, _floods = Direct(kernel.read_alone), Direct(kernel.write_alone), Direct(floods)
_decode_outputs = msgspec.json.Decoder(Outputs).decode


class _Alone(threading.local):
    """Memory for reading a text outside any game."""

    def __init__(self) -> None:
        self.readings = np.zeros(1, np.dtype(READING_FIELDS, align=True))
        (self.reading,) = with_attributes(self.readings)
        self.out = np.empty(1024, np.uint8)


_alone = _Alone()


class Visitors(msgspec.Struct, gc=False):
    habits: dict[int, bytes] = {}
    """Of the latest speakers who have no seat, by a hash of their id."""


class Harm(Component[Weights]):
    name = "harm"
    settings = (POLICY_PART,)
    outputs = ("rude", "harm", "flags", "flagged_names")
    features = parts.FEATURES
    seat_fields = HABITS
    notes = Visitors
    reading_fields = READING_FIELDS
    observes = (events.GameStart, events.Join, events.Alias)
    scan_kernel = kernel.scan
    line_kernel = kernel.read_line
    output_kernel = kernel.write

    def __init__(self, weights: Weights, allowed: frozenset[str] = frozenset()) -> None:
        super().__init__(weights)
        self._pinned = Pinned(weights)
        self._allowed = allowed

    @classmethod
    def load(cls, model: Model) -> Self:
        weights, policy = model.derived(parts.load), Policy.of(model)
        under_policy = weights._replace(
            phrases=policy.phrases(Speller(weights.alphabet)),
            thresholds=np.array(
                [policy.thresholds.get(*default) for default in zip(KINDS, weights.thresholds, strict=True)]
            ),
            flags_spam=policy.thresholds.get("spam") != OFF,
        )
        return cls(under_policy, frozenset(policy.allow))

    def check(self, text: str) -> Outputs:
        """The `rude`, `harm` and `flags` of a text by itself."""
        self._check_contact(text, self._read(text))
        written = _alone.out[: _write_alone.call(_alone.readings, _alone.out)]
        return _decode_outputs(b"{%b}" % written[1:].tobytes())

    def chances(self, text: str) -> dict[str, float]:
        """What the network gives for `rude` and each kind, however faint."""
        reading = self._read(text)
        return {"rude": reading.rude} | dict(zip(KINDS, reading.harm, strict=True))

    def after_line(self, table: GameTable, line: events.Line, reading: Any, outputs: Outputs) -> None:
        if reading.visitor and line.player is not None:
            self._watch_visitor(table.notes[self.name].habits, line.player, reading)
        self._check_contact(line.text, reading)

    def screen(self, table: GameTable, line: events.Line, channel: str, outputs: Outputs) -> None:
        if (checked := self.check(line.text)).flags:
            outputs.harm, outputs.flags = checked.harm, checked.flags

    def observe(self, table: GameTable, event: Any, reading: Any, outputs: Outputs) -> None:
        if type(event) is events.Alias:
            self._check_names({event.player: event.name}, outputs)
        elif type(event) is events.Join:
            self._check_names({event.player: event.player}, outputs)
        elif reading.yes:
            self._check_names({player: player for player in event.players or ()} | (event.names or {}), outputs)

    def _read(self, text: str) -> Any:
        """Valid until this thread's next call."""
        _read_alone.call(self._pinned, prepare(text), _alone.readings, scratch.work)
        return _alone.reading

    def _check_contact(self, text: str, reading: Any) -> None:
        if reading.may_hold_contact and holds_contact(text, self._allowed):
            chance = reading.harm[_PERSONAL_DATA] = max(reading.harm[_PERSONAL_DATA], _CONTACT_CHANCE)
            reading.flags |= int(chance >= self.weights.thresholds[_PERSONAL_DATA]) << _PERSONAL_DATA

    def _watch_visitor(self, visitors: dict[int, bytes], player: str, reading: Any) -> None:
        key = xxh32_intdigest(player.encode())
        habits = np.frombuffer(bytearray(visitors.pop(key, bytes(_HABITS.itemsize))), _HABITS)
        if _floods.call(habits, 0, reading.fingerprint, reading.when):
            reading.flags |= SPAM
        visitors[key] = habits.tobytes()
        if len(visitors) > _MAX_VISITORS:
            del visitors[next(iter(visitors))]

    def _check_names(self, names: Mapping[str, str], outputs: Outputs) -> None:
        if flagged := {player: flags for player, name in names.items() if (flags := self.name_flags(name))}:
            outputs.flagged_names = flagged
            outputs.flags = [flag for flag in _FLAG_SETS[-1] if any(flag in flags for flags in flagged.values())]

    def name_flags(self, name: str) -> list[events.Flag]:
        """A name has no context, and is often made up. So it must pass a threshold by half of the way to certainty."""
        reading = self._read(_NAME_JOINTS.sub(" ", name))
        if not reading.flags:
            return []
        needed = self.weights.thresholds + (1 - self.weights.thresholds) * _NAME_STRICTNESS
        sure = {kind for kind, chance, least in zip(KINDS, reading.harm, needed, strict=True) if chance >= least}
        return [
            flag for flag in _FLAG_SETS[reading.flags] if flag == "listed" or (flag in sure and flag in _NAME_FLAGS)
        ]
