"""The model of harm."""

import re
from collections.abc import Mapping
from typing import Any, Self

import msgspec
import numpy as np
from xxhash import xxh32_intdigest

from ...schemas import events
from ...schemas.predictions import Analysis
from ..base.compiled import Direct
from ..base.component import Component
from ..base.model import Model
from ..base.scratch import scratch
from ..base.table import GameTable, Happening
from ..base.text.token_kernel import NOBODY
from ..base.text.word_kernel import prepare
from . import parts
from .contacts import holds_contact
from .kernel import FAINTEST, FLAGS, KINDS, READING_FIELDS, SPAM, Weights, read_alone, read_line
from .policy import OFF, POLICY_PART, Policy
from .spam_kernel import HABITS, floods
from .speller import Speller

_READING: Any = np.dtype(READING_FIELDS, align=True)
_READING_TYPE: Any = np.ctypeslib.as_ctypes_type(_READING)
_HABITS = np.dtype(HABITS)
_FLAG_SETS: list[Any] = [[flag for at, flag in enumerate(FLAGS) if bits >> at & 1] for bits in range(1 << len(FLAGS))]
_PERSONAL_DATA = KINDS.index("personal_data")
_CONTACT_CHANCE = 0.99
_MAX_VISITORS = 32
_NAME_FLAGS = ("insult", "hate", "threat", "sexual", "self_harm")
_NAME_STRICTNESS = 0.5
_NAME_JOINTS = re.compile(r"(?<=[a-z])(?=[A-Z][a-zA-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})|(?<=[a-zA-Z]{3})\d+$")
_read_alone, _floods = Direct(read_alone), Direct(floods)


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
    kernel = read_line

    def __init__(self, weights: Weights, allowed: frozenset[str] = frozenset()) -> None:
        super().__init__(weights)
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

    def check(self, text: str) -> Analysis:
        """The `rude`, `harm` and `flags` of a text by itself."""
        reading, analysis = self._read(text), Analysis(0, "")
        analysis.rude = reading.rude
        self._describe(text, reading, analysis)
        return analysis

    def chances(self, text: str) -> dict[str, float]:
        """What the network gives for `rude` and each kind, however faint."""
        reading = self._read(text)
        return {"rude": reading.rude} | dict(zip(KINDS, reading.harm, strict=True))

    def after_line(self, table: GameTable, line: events.Line, reading: Any, analysis: Analysis) -> None:
        analysis.rude = reading.rude
        if reading.speaker == NOBODY and line.player is not None and not reading.edit and self.weights.flags_spam:
            self._watch_visitor(table.notes[self.name].habits, line.player, reading)
        if reading.any_harm or reading.may_hold_contact:
            self._describe(line.text, reading, analysis)

    def screen(self, table: GameTable, line: events.Line, channel: str, analysis: Analysis) -> None:
        if (checked := self.check(line.text)).flags:
            analysis.harm, analysis.flags = checked.harm, checked.flags

    def observe(self, table: GameTable, happening: Happening, analysis: Analysis) -> None:
        event = happening.event
        if type(event) is events.Alias:
            self._check_names({event.player: event.name}, analysis)
        elif type(event) is events.Join:
            self._check_names({event.player: event.player}, analysis)
        elif type(event) is events.GameStart and happening.in_play:
            self._check_names({player: player for player in event.players or ()} | (event.names or {}), analysis)

    def _read(self, text: str) -> Any:
        readings = np.zeros(1, _READING)
        _read_alone.call(self.weights, prepare(text), readings, scratch.work)
        return _READING_TYPE.from_buffer(readings)

    def _describe(self, text: str, reading: Any, analysis: Analysis) -> None:
        chances, flags = reading.harm[:], reading.flags
        if reading.may_hold_contact and holds_contact(text, self._allowed):
            chances[_PERSONAL_DATA] = max(chances[_PERSONAL_DATA], _CONTACT_CHANCE)
            flags |= int(chances[_PERSONAL_DATA] >= self.weights.thresholds[_PERSONAL_DATA]) << _PERSONAL_DATA
        harm: Any = {kind: chance for kind, chance in zip(KINDS, chances, strict=True) if chance >= FAINTEST}
        analysis.harm, analysis.flags = harm or None, _FLAG_SETS[flags][:] or None

    def _watch_visitor(self, visitors: dict[int, bytes], player: str, reading: Any) -> None:
        key = xxh32_intdigest(player.encode())
        habits = np.frombuffer(bytearray(visitors.pop(key, bytes(_HABITS.itemsize))), _HABITS)
        if _floods.call(habits, 0, reading.fingerprint, reading.when):
            reading.flags, reading.any_harm = reading.flags | SPAM, True
        visitors[key] = habits.tobytes()
        if len(visitors) > _MAX_VISITORS:
            del visitors[next(iter(visitors))]

    def _check_names(self, names: Mapping[str, str], analysis: Analysis) -> None:
        if flagged := {player: flags for player, name in names.items() if (flags := self.name_flags(name))}:
            analysis.flagged_names = flagged
            analysis.flags = [flag for flag in _FLAG_SETS[-1] if any(flag in flags for flags in flagged.values())]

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
