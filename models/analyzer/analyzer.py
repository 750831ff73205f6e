"""The one core that every runtime calls: events in, predictions out. It has no clock and does no I/O."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import msgspec
from msgspec import UNSET
from xxhash import xxh32_intdigest

from ...schemas.codec import InvalidEvent, decode_all, encode, joined, rejection, unix_time
from ...schemas.events import Edit, Event, GameEnd, GameStart, Label, Message, Vote
from ...schemas.predictions import Analysis, Private, Rejection, Repeat
from ...schemas.privacy import looks_all_private
from ...schemas.state import StateRecord
from ...schemas.values import plain_fields
from ..base.model import Model, ModelError
from .channels import PUBLIC, UNKNOWN
from .engine import Engine
from .expiry import Expiry
from .game import Game
from .queue import OnFailure, Queue

Outcome = bytes | Repeat | Rejection
"""An accepted event's outcome is its prediction, as JSON."""

_REUSED = "`game` is the id of an earlier game, and is being reused; give each game an id of its own"
_EXPIRED = "`game` has expired, and its id may not be reused"
_encode_sorted = msgspec.json.Encoder(order="deterministic").encode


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
        on_failure: Given any unforeseen exception, with its event, in place of raising it. The event is then rejected
            or, if it had been accepted, its prediction lacks the part that failed.
    """

    def __init__(
        self,
        model: Model | None = None,
        *,
        expiry: Expiry | None = None,
        versions: Callable[[str], Model] | None = None,
        recall: Callable[[str], Iterable[StateRecord]] | None = None,
        on_all_private: Callable[[str], None] | None = None,
        on_failure: OnFailure | None = None,
    ) -> None:
        self.model = model or Model.shipped()
        self.expiry = expiry or Expiry()
        self.games: dict[str, Game] = {}
        self._versions = versions
        self._recall = recall
        self._on_all_private = on_all_private
        self._on_failure = on_failure
        self._changed: set[Game] = set()
        self._deleted: list[StateRecord] = []

    def analyze(self, event: Mapping[str, Any] | Event, at: float = 0.0) -> dict[str, Any] | None:
        """The event's prediction, or None for a repeat. Raises `InvalidEvent` if the event is rejected."""
        try:
            raw = encode(plain_fields(event) if isinstance(event, Mapping) else event)
        except (RecursionError, TypeError, UnicodeEncodeError) as error:
            raise InvalidEvent(f"the event is not JSON: {error}") from None
        outcome = self.process(raw, at)
        if isinstance(outcome, Rejection):
            raise InvalidEvent(outcome.reason)
        return None if isinstance(outcome, Repeat) else msgspec.json.decode(outcome)

    def process(self, raw: bytes, at: float = 0.0) -> Outcome:
        """Analyses one JSON event that arrived at record time `at`. Bad input is a `Rejection`, never an exception."""
        return self.process_all((raw,), at)[0]

    def process_all(self, raws: Sequence[bytes], at: float = 0.0) -> list[Outcome]:
        """The same outcomes as `process` gives one by one, several times sooner."""
        return self.apply_all(decode_all(raws), [at] * len(raws))

    def apply(self, event: Event, at: float = 0.0) -> Outcome:
        """Like `process`, for an event that `decode_event` returned."""
        return self.apply_all((event,), (at,))[0]

    def apply_all(self, events: Sequence[Event | Rejection], times: Sequence[float]) -> list[Outcome]:
        """Like `process_all`, for what `decode_all` returned, each with its record time."""
        outcomes: list[Any] = list(events)
        queues: dict[Engine, Queue] = {}
        patience = self.expiry.shortest
        for place, event in enumerate(outcomes):
            if type(event) is not Rejection:
                outcomes[place] = self._settle(event, times[place], patience, place, queues)
        for queue in queues.values():
            for place, prediction in zip(queue.places, queue.run(), strict=True):
                outcomes[place] = prediction
        return outcomes

    def _settle(
        self, event: Any, at: float, patience: float, place: int, queues: dict[Engine, Queue]
    ) -> Outcome | None:
        """Does the game's bookkeeping. None means that the event is accepted, and queued for the models.

        No game expires in less than `patience`.
        """
        game = self.games.get(event.game)
        if game is None or at > game.active_at + patience:
            game = self._game_at(event.game, at)
        kind, seq, engine, ledger = type(event), event.seq, game.engine, game.ledger
        echo = encode(event)
        # The order of an object's members means nothing, so a retry may have another.
        digest = xxh32_intdigest(_encode_sorted(event) if kind is GameStart or kind is GameEnd else echo)
        known = ledger.find(seq) if seq is not None and seq <= ledger.highest else None
        if known and seq is not None and known.digest in (digest, xxh32_intdigest(echo)):
            return Repeat(game.id, seq)
        usual = kind is Message or kind is Vote
        audience = PUBLIC if usual and event.channel is UNSET else game.channels.audience(event, ledger)
        try:
            if known or game.reused or kind is GameStart or engine is None:
                self._check_id(game, event, audience, seq_taken=bool(known))
            when, outcome = unix_time(event.ts), None
            if audience != PUBLIC:
                outcome = self._hide(game, event, audience)
            elif kind is Label and event.of >= game.n:
                raise InvalidEvent(f"`of` is {event.of}, but the game has had only {game.n} events")
            elif engine is None or game.table is None:
                outcome = joined(echo, encode(Analysis(game.n, game.version)))
            else:
                queue = queues.get(engine) or queues.setdefault(engine, Queue(engine, self._on_failure))
                queue.add(game.table, event, echo, game.n, when)
                queue.places.append(place)
                if kind is Message:
                    game.public_messages += 1
                elif not usual:
                    self._note_start_or_end(game, event)
        except Exception as error:
            return self._refusal(event, error)
        if seq is not None:
            ledger.add(seq, digest, audience if kind is Message or kind is Edit else UNKNOWN)
        if not game.n:
            self.games[game.id] = game
        game.n += 1
        if at > game.active_at:
            game.active_at = at
        self._changed.add(game)
        return outcome

    def _refusal(self, event: Event, error: Exception) -> Rejection:
        if isinstance(error, InvalidEvent):
            return rejection(event, error)
        if not self._on_failure:
            raise error
        self._on_failure(event, error)
        return rejection(event, f"the analyzer failed with {type(error).__name__}; please report this")

    def _game_at(self, game_id: str, at: float) -> Game:
        """A new game is not kept until it has accepted an event."""
        game = self.games.get(game_id) or self._recalled(game_id)
        if game is not None and at > game.active_at:
            game = self._aged(game, at)
        return game or Game(game_id, self.model.version, self.model.derived(Engine), at)

    def _check_id(self, game: Game, event: Event, audience: int, seq_taken: bool) -> None:
        """Raises `InvalidEvent` for an event that belongs, or may belong, to another game with the same id.

        What a start says of the channels counts even if the start is refused.
        """
        table = game.table
        ended = table is None or table.ended
        if type(event) is GameStart and (ended or (audience == PUBLIC and game.channels.announced)):
            game.channels.narrow(event)
            self._changed.add(game)
            if table and audience == PUBLIC:
                newcomers = set(event.players or ()) - table.roster.seat_of.keys()
                game.reused |= ended or event.kind != table.kind or bool(newcomers)
        if seq_taken and ended and type(event) is not Label:
            game.reused = True
            self._changed.add(game)
        if seq_taken:
            cause = _REUSED if game.reused else "is the game id being reused?"
            raise InvalidEvent(f"`seq` {event.seq} was used by a different event: {cause}")
        if type(event) is not Label and (game.reused or table is None):
            raise InvalidEvent(_REUSED if table else _EXPIRED)

    def _note_start_or_end(self, game: Game, event: Event) -> None:
        if type(event) is GameStart and not game.channels.announced:
            game.channels.announce(event)
        elif type(event) is GameEnd:
            self._flag_if_all_private(game, ended=True)

    def _hide(self, game: Game, event: Event, audience: int) -> bytes:
        """The prediction that stands in for a private event."""
        game.private_events += 1
        self._flag_if_all_private(game, ended=type(event) is GameEnd)
        channel, shown = game.channels.to_check(audience), Private(game.id, event.seq)
        analysis = Analysis(game.n, game.version)
        if channel is not None and isinstance(event, Message | Edit) and game.engine and game.table:
            game.engine.screen(game.table, event, channel, analysis)
            if analysis.flags:
                shown = Private(game.id, event.seq, event.player, channel, event.text)
        return joined(encode(shown), encode(analysis))

    def _flag_if_all_private(self, game: Game, ended: bool) -> None:
        if not game.flagged and looks_all_private(game.private_events, game.public_messages, ended):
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

    def close(self, game_id: str, now: float, skip: int = 0) -> None:
        """Expires a game at once, leaving only its marker. `skip` counts events that were answered but are lost."""
        game = self.games.get(game_id) or self._recalled(game_id) or Game(game_id, self.model.version, None, now)
        game.expire(now)
        game.n += skip
        self.games[game_id] = game
        self._changed.add(game)

    def changes(self) -> list[StateRecord]:
        """What a store must write, in order, to hold every game as it is now. Each change is given once."""
        records, self._deleted = self._deleted, []
        for game in self._changed:
            records += game.take_changes()
        self._changed.clear()
        return records

    def changed_games(self) -> set[str]:
        """The ids of the games that `changes` would give records for."""
        return {game.id for game in self._changed}.union(record.game for record in self._deleted)

    def changes_of(self, game_id: str) -> list[StateRecord]:
        """Like `changes`, for one game."""
        records = [record for record in self._deleted if record.game == game_id]
        if records:
            self._deleted = [record for record in self._deleted if record.game != game_id]
        if (game := self.games.get(game_id)) and game in self._changed:
            self._changed.remove(game)
            records += game.take_changes()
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
