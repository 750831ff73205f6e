"""The one core that every runtime calls: events in, predictions out. It has no clock and does no I/O."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import msgspec
from xxhash import xxh32_intdigest

from ...schemas.codec import InvalidEvent, decode_event, encode, unix_time
from ...schemas.events import Event, GameEnd, GameStart, Label, Message
from ...schemas.predictions import Analysis, Private, Rejection, Repeat
from ...schemas.state import StateRecord
from ..base.model import Model, ModelError
from .engine import Engine
from .expiry import Expiry
from .game import Game
from .table import Table

Outcome = bytes | Repeat | Rejection
"""An accepted event's outcome is its prediction, as JSON."""

ALL_PRIVATE = "every message is private; if its channel is public, list that channel in `game_start.public`"
_PRIVATE_MESSAGES_TO_FLAG = 25


class Analyzer:
    """Analyses any number of interleaved games. Use one analyzer from one thread at a time.

    >>> Analyzer().analyze({"game": "g1", "player": "ana", "text": "hi"})["act"]
    'greeting'

    Args:
        model: The model for new games; assign to `model` to change it. A running game keeps its own.
        expiry: How long games are kept, in record time.
        versions: Finds the model of a restored game, if that is not `model`.
        recall: Gives the stored records of a game that is not in memory, or nothing if the game is new.
        on_all_private: Called once with the id of a game whose messages all seem to be private by mistake.
    """

    def __init__(
        self,
        model: Model | None = None,
        *,
        expiry: Expiry | None = None,
        versions: Callable[[str], Model] | None = None,
        recall: Callable[[str], Iterable[StateRecord]] | None = None,
        on_all_private: Callable[[str], None] | None = None,
    ) -> None:
        self.model = model or Model.shipped()
        self.expiry = expiry or Expiry()
        self.games: dict[str, Game] = {}
        self._versions = versions
        self._recall = recall
        self._on_all_private = on_all_private
        self._changed: set[Game] = set()
        self._deleted: list[StateRecord] = []

    def analyze(self, event: Mapping[str, Any] | Event, at: float = 0.0) -> dict[str, Any] | None:
        """The event's prediction, or None for a repeat. Raises `InvalidEvent` if the event is rejected."""
        try:
            raw = encode(event)
        except (TypeError, UnicodeEncodeError) as error:
            raise InvalidEvent(f"the event is not JSON: {error}") from None
        outcome = self.process(raw, at)
        if isinstance(outcome, Rejection):
            raise InvalidEvent(outcome.reason)
        return None if isinstance(outcome, Repeat) else msgspec.json.decode(outcome)

    def process(self, raw: bytes, at: float = 0.0) -> Outcome:
        """Analyses one JSON event that arrived at record time `at`. Bad input is a `Rejection`, never an exception."""
        try:
            event = decode_event(raw)
        except InvalidEvent as error:
            return Rejection(str(error))
        return self.apply(event, at)

    def apply(self, event: Event, at: float = 0.0) -> Outcome:
        """Like `process`, for an event that `decode_event` returned."""
        game = self.games.get(event.game) or self._recalled(event.game)
        if game is not None and at > game.active_at:
            game = self._aged(game, at)
        if game is None:
            game = Game(event.game, self.model.version, Table(self.model.derived(Engine)), at)
        echo = encode(event)
        seq = event.seq
        digest = xxh32_intdigest(echo)
        if seq is not None and seq <= game.ledger.highest and (known := game.ledger.digest_of(seq)) is not None:
            if known == digest:
                return Repeat(game.id, seq)
            return Rejection(f"`seq` {seq} was used by a different event; is the game id being reused?", game.id)
        analysis = Analysis(game.n, game.version)
        try:
            when = unix_time(event.ts)
            if game.table is None and type(event) is not Label:
                raise InvalidEvent("`game` has expired")
            if type(event.channel) is str and not _is_public(event, game):
                echo = encode(Private(game.id, seq))
                self._count_private(event, game)
            elif type(event) is Message and game.table:
                game.table.hear(event, when, analysis)
                game.public_messages += 1
            else:
                self._observe(event, when, game, analysis)
        except InvalidEvent as error:
            return Rejection(str(error), game.id)
        if seq is not None:
            game.ledger.add(seq, digest)
        if not game.n:
            self.games[game.id] = game
        game.n += 1
        if at > game.active_at:
            game.active_at = at
        self._changed.add(game)
        return b"%b,%b" % (echo[:-1], encode(analysis)[1:])

    def _observe(self, event: Event, when: float | None, game: Game, analysis: Analysis) -> None:
        if type(event) is Label and event.of >= game.n:
            raise InvalidEvent(f"`of` is {event.of}, but the game has had only {game.n} events")
        if game.table:
            game.table.observe(event, when, analysis)
        if type(event) is GameStart and event.public:
            game.public = frozenset(event.public)
        elif type(event) is GameEnd:
            self._flag_if_all_private(game)

    def _count_private(self, event: Event, game: Game) -> None:
        if type(event) is Message:
            game.private_messages += 1
        if game.private_messages >= _PRIVATE_MESSAGES_TO_FLAG or type(event) is GameEnd:
            self._flag_if_all_private(game)

    def _flag_if_all_private(self, game: Game) -> None:
        if game.all_private and not game.flagged:
            game.flagged = True
            if self._on_all_private:
                self._on_all_private(game.id)

    def expire(self, now: float) -> None:
        """Frees the games in memory whose time is up at record time `now`. It visits each, so call it seldom."""
        for game in list(self.games.values()):
            self._aged(game, now)

    def _aged(self, game: Game, now: float) -> Game | None:
        while now > (deadline := game.deadline(self.expiry)):
            if game.table is None:
                self.forget(game.id)
                return None
            game.expire(deadline)
            self._changed.add(game)
        return game

    def forget(self, game_id: str) -> None:
        """Deletes a game, marker and all."""
        if game := self.games.get(game_id) or self._recalled(game_id):
            del self.games[game_id]
            self._changed.discard(game)
            self._deleted += game.deletions()

    def close(self, game_id: str, now: float) -> None:
        """Expires a game at once, leaving only its marker."""
        if game := self.games.get(game_id) or self._recalled(game_id):
            game.expire(now)
            self._changed.add(game)

    def changes(self) -> list[StateRecord]:
        """What a store must write, in order, to hold every game as it is now. Each change is given once."""
        records, self._deleted = self._deleted, []
        for game in self._changed:
            records += game.take_changes()
        self._changed.clear()
        return records

    def unload(self, game_id: str) -> list[StateRecord]:
        """Drops a game from memory and returns its unsaved changes, for `recall` to bring back."""
        game = self.games.pop(game_id)
        if game not in self._changed:
            return []
        self._changed.remove(game)
        return game.take_changes()

    def save(self) -> list[StateRecord]:
        """Every game in memory, whole."""
        return [record for game in self.games.values() for record in game.records()]

    def restore(self, records: Iterable[StateRecord]) -> None:
        """Loads games from `save`, or from `changes` in the order they were given."""
        stored: dict[str, dict[int, bytes]] = defaultdict(dict)
        for game_id, part, data in records:
            if data is None:
                stored[game_id].pop(part, None)
            else:
                stored[game_id][part] = data
        for game_id, parts in stored.items():
            if parts:
                self.games[game_id] = Game.restore(game_id, parts, self._model_of)

    def _recalled(self, game_id: str) -> Game | None:
        if self._recall:
            self.restore(self._recall(game_id))
        # A store still holds a forgotten game until the next `changes` is written.
        if self._deleted and game_id in self.games and StateRecord(game_id, 0, None) in self._deleted:
            del self.games[game_id]
        return self.games.get(game_id)

    def _model_of(self, version: str) -> Model:
        if version == self.model.version:
            return self.model
        if self._versions is None:
            raise ModelError(f"a saved game uses model {version}, but this analyzer has only {self.model.version}")
        return self._versions(version)


def _is_public(event: Event, game: Game) -> bool:
    if event.channel == "public" or event.channel in game.public:
        return True
    return type(event) is GameStart and event.channel in (event.public or ())
