"""Makes whole games of what a reader found: unique ids, `seq`, and whatever the user's options add."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, count, islice

from msgspec import UNSET

from ...schemas.codec import encode
from ...schemas.events import Delete, Edit, Event, GameEnd, GameStart, Join, Label, Message
from .answers import Acts, Teams
from .options import ReadOptions
from .people import name_key
from .privacy import is_listed
from .source import Batch, Entry, Source
from .tally import Tally
from .typed_votes import with_typed_votes

_BATCH_BYTES = 96 * 1024


@dataclass
class _Notes:
    """What must be known about a game in order to attach answers to it."""

    line: int
    n: int = 0
    players: dict[str, None] = field(default_factory=dict)
    fixed_roster: bool = False
    public: tuple[str, ...] = ("public",)
    ended: bool = False
    seqs: set[int] = field(default_factory=set)
    labels: list[Entry] = field(default_factory=list)


class Games:
    """One for all the files of a run."""

    def __init__(self, options: ReadOptions, tally: Tally) -> None:
        self._options = options
        self._teams = Teams(options.teams, options, tally) if options.teams else None
        self._acts = Acts(options.acts, options, tally) if options.acts else None
        self._roster = {name_key(player): player for player in options.players}
        self._earlier_ids: set[str] = set()
        self._counts: dict[str, int] = {}
        self._renamed: dict[str, str] = {}

    def complete(self, source: Source, entries: Iterator[Entry]) -> Iterator[Batch]:
        # A reader has described its source by the time of its first event.
        entries = chain(list(islice(entries, 1)), entries)
        own_ids = source.own_ids
        if own_ids and self._options.public:
            entries = _made_public(source, entries)
        if not (own_ids or source.has_votes) and self._options.kind_or(source.kind) == "werewolf":
            entries = with_typed_votes(source, entries)
        entries = self._started(source, entries, own_ids)
        if self._roster:
            entries = self._on_roster(source, entries)
        if self._teams or self._acts:
            entries = self._answered(source, entries, own_ids)
        return _batched(source, entries, converted=not own_ids)

    def report_unmatched(self) -> None:
        for answers in filter(None, (self._teams, self._acts)):
            answers.report_unmatched()

    def _started(self, source: Source, entries: Iterable[Entry], own_ids: bool) -> Iterator[Entry]:
        last_counts, last_renamed = self._counts, self._renamed
        self._earlier_ids.update(last_counts)
        counts, renamed = self._counts, self._renamed = {}, {}
        kinds = set()
        renumbered: dict[tuple[str, int], int] = {}
        for line, event in entries:
            game = given = event.game
            if renamed:
                game = renamed.get(given, given)
            if game not in counts:
                if given in source.resumed and last_renamed.get(given, given) in last_counts:
                    game = renamed[given] = last_renamed.get(given, given)
                    counts[game] = last_counts[game]
                elif own_ids and game in self._earlier_ids:
                    counts[game] = 0
                else:
                    if game in self._earlier_ids:
                        game = renamed[given] = self._unused_id(source, given, line)
                    counts[game] = 0
                    start = self._start(source, event, game)
                    kinds.add(start.kind)
                    if start is not event and start != GameStart(game=game):
                        yield line, self._numbered(start, own_ids)
            event.game = game
            if not own_ids:
                if event.seq is not None:
                    _renumber(event, counts[game], renumbered)
                event.seq = counts[game]
                counts[game] += 1
            yield line, event
        if kinds == {source.kind} == {"chat"} and not self._options.kind:
            source.note(None, "read as plain chat, with no suspicion; for a hidden-team game give --kind werewolf")

    def _numbered(self, event: Event, own_ids: bool) -> Event:
        if not own_ids:
            event.seq = self._counts[event.game]
            self._counts[event.game] += 1
        return event

    def _unused_id(self, source: Source, game: str, line: int) -> str:
        source.note(line, "an earlier file has a game of this name, so this one's id was lengthened")
        longer = f"{source.path.resolve().parent.name if game.startswith(source.game) else source.game}-{game}"[-240:]
        choices = chain([longer], (f"{longer}-{number}" for number in count(2)))
        return next(choice for choice in choices if choice not in self._earlier_ids and choice not in self._counts)

    def _start(self, source: Source, first: Event, game: str) -> GameStart:
        """The game's own start or a new one, with the options filled in."""
        options = self._options
        kind = options.kind_or(source.kind)
        start = first if isinstance(first, GameStart) else GameStart(game=game, kind=kind)
        if options.players and not start.players:
            start.players = list(options.players)
        if options.wolves is not None and not isinstance(start.wolves, int):
            start.wolves = options.wolves
        return start

    def _on_roster(self, source: Source, entries: Iterable[Entry]) -> Iterator[Entry]:
        """Spells speakers as the user's roster does."""
        silent = dict(self._roster)
        rosters: dict[str, bool] = {}
        for line, event in entries:
            if isinstance(event, GameStart):
                rosters[event.game] = event.players == list(self._options.players)
            for role in ("player", "target", "to") if rosters.get(event.game) else ():
                if name := getattr(event, role, None):
                    silent.pop(key := name_key(name), None)
                    setattr(event, role, self._roster.get(key, name))
                    if key not in self._roster and role == "player" and isinstance(event, Message):
                        source.note(line, "a speaker who is not in --players gets acts, but is no suspect")
            yield line, event
        for player in silent.values() if any(rosters.values()) else ():
            source.note(None, f"{player} is in --players, but never appears")

    def _answered(self, source: Source, entries: Iterable[Entry], own_ids: bool) -> Iterator[Entry]:
        """Answers come last, so that they leave every other event's `n` and `seq` as it would be without them."""
        games: dict[str, _Notes] = {}
        for line, event in entries:
            notes = games.get(event.game) or games.setdefault(event.game, _Notes(line))
            if own_ids and event.seq in notes.seqs:
                yield line, event
                continue
            if own_ids and event.seq is not None:
                notes.seqs.add(event.seq)
            self._take_note(source, notes, line, event)
            notes.line = line
            notes.n += 1
            yield line, event
        for game, notes in games.items():
            if self._teams and not notes.ended and (teams := self._teams.of(game, notes.players)):
                yield notes.line, self._numbered(GameEnd(game=game, teams=teams), own_ids)
            yield from ((line, self._numbered(label, own_ids)) for line, label in notes.labels)

    def _take_note(self, source: Source, notes: _Notes, line: int, event: Event) -> None:
        if isinstance(event, GameStart):
            notes.public += tuple(event.public or ())
            notes.fixed_roster = bool(event.players)
            notes.players = dict.fromkeys(event.players or notes.players)
        elif event.channel and event.channel not in notes.public:
            return
        elif isinstance(event, GameEnd):
            notes.ended = True
            if self._teams:
                event.teams = (event.teams or {}) | self._teams.of(event.game, notes.players) or UNSET
        elif (player := getattr(event, "player", None)) and (isinstance(event, Join) or not notes.fixed_roster):
            notes.players[player] = None
        if self._acts and isinstance(event, Message) and (act := self._acts.of(event, notes.n, source.path, line)):
            notes.labels.append((line, Label(game=event.game, of=notes.n, act=act)))


def _renumber(event: Event, seq: int, renumbered: dict[tuple[str, int], int]) -> None:
    """Keeps an edit pointing at its message. One that points at none gets a number that no event has."""
    renumbered.setdefault((event.game, event.seq or 0), seq)
    if isinstance(event, Edit | Delete):
        event.of_seq = renumbered.get((event.game, event.of_seq), -1)


def _made_public(source: Source, entries: Iterable[Entry]) -> Iterator[Entry]:
    for line, event in entries:
        if event.channel and is_listed(source, event.channel):
            event.channel = UNSET
        yield line, event


def _batched(source: Source, entries: Iterable[Entry], converted: bool) -> Iterator[Batch]:
    lines: list[int] = []
    events: list[bytes] = []
    size = 0
    try:
        for line, event in entries:
            try:
                raw = encode(event)
            except UnicodeEncodeError:
                source.reject(line, "the text holds half of a character", ascii(getattr(event, "text", "")))
                continue
            lines.append(line)
            events.append(raw)
            size += len(raw)
            if size > _BATCH_BYTES or (source.piped and source.trickling):
                yield Batch(source.name, lines, events, converted)
                lines, events, size = [], [], 0
    except Exception:
        # What came before a fault in the file is still analysed.
        if events:
            yield Batch(source.name, lines, events, converted)
        raise
    if events:
        yield Batch(source.name, lines, events, converted)
