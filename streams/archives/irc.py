"""IRC logs. Each game that a Werewolf bot runs becomes a game, and all other talk one chat."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import timedelta

from msgspec.structs import replace

from ...schemas.events import Alias, Message
from .irc_queries import is_unasked_query
from .irc_relays import without_bouncer, without_relays
from .line_formats import IRC, UNKNOWN, LineKind
from .line_reader import Renamed, Said, grammar_of, read_lines
from .lykos.phrases import MAX_LINE, Phrasebook
from .lykos.referee import Referee
from .nicks import Nicks, folded
from .privacy import sounds_secret
from .source import Entry, Source
from .spill import Lookahead
from .times import day_in_name

EXPECTED = IRC.expected
_USUAL_BOTS = ("lykos", "pywolf", "howlbot")
_LINES_AHEAD = 3_000


def recognises(source: Source) -> bool:
    lines = grammar_of(IRC).survey(source.head_lines)
    known = sum(
        meaning not in (UNKNOWN, LineKind.LOST) and bool(stamp or _is_talk(meaning, groups))
        for stamp, meaning, groups in lines
    )
    return 2 * known >= len(source.head_lines) > 0 and "\0" not in source.head_lines[0]


def _is_talk(meaning: LineKind | str, groups: dict[str, str]) -> bool:
    """Of a line with no time. A list's bullet looks like a /me, and a page's tag like a nick."""
    return meaning is LineKind.DATED or (
        meaning in (LineKind.SAID, LineKind.ESCAPED) and "</" not in groups["text"] and groups["name"][0] != "/"
    )


def read(source: Source) -> Iterator[Entry]:
    if is_unasked_query(source):
        return
    source.kind, source.has_votes = "chat", True
    channel = _channel(source)
    lines = without_relays(source, without_bouncer(source, read_lines(source, IRC)))
    for item in (ahead := Lookahead(lines)):
        if isinstance(item, Renamed):
            yield from channel.rename(source, item)
            continue
        # irssi writes `<ana:#other>` for a line that was sent elsewhere, or only to the operators.
        if item.channel and (item.channel[0] in "@+" or sounds_secret(item.channel)):
            source.skip(item.line, "notice or private message")
            continue
        if not ahead.waiting and not source.options.bots and channel.may_be_new_bot(item):
            ahead.fill(_LINES_AHEAD)
            channel.find_bot(source, [item, *ahead.waiting])
        yield from channel.hear(source, item)
    if channel.game and channel.game.over:
        yield from channel.game.close()


def _channel(source: Source) -> "_Channel":
    """A game that runs past midnight goes on in the next day's file."""
    day = day_in_name(source)
    if "phrasebook" not in source.carried:
        source.carried["phrasebook"] = Phrasebook(source.options.catalogues)
    channel = _Channel(source.carried["phrasebook"], set(map(folded, source.options.bots)))
    place, last = source.carried.get("irc", (None, channel))
    window = (source.path.parent, source.game.rstrip("0123456789-_."))
    if day and place == (window, day - timedelta(days=1)):
        channel.bots = last.bots
        if last.game and not last.game.over:
            channel.game = last.game
            source.resumed.add(last.game.id)
    source.carried["irc"] = (window, day), channel
    return channel


@dataclass
class _Channel:
    phrases: Phrasebook
    bots: set[str]
    game: Referee | None = None
    games: int = 0
    owner: str = ""
    nicks: Nicks = field(default_factory=Nicks)

    def may_be_new_bot(self, said: Said) -> bool:
        if not self.phrases.may_open_game(said.text) or said.acted or folded(said.nick) in self.bots:
            return False
        return not (self.game and self.game.nicks.seat(said.nick))

    def find_bot(self, source: Source, lines: list[Said | Renamed]) -> None:
        """Anyone can type an announcement, so the bot is whoever behaves most like one over many lines."""
        announced: dict[str, Counter[str]] = defaultdict(Counter)
        operators, players = set(), set()
        for said in lines:
            if isinstance(said, Said) and not said.acted:
                nick = folded(said.nick)
                if nick in self.bots:
                    return
                announced[nick].update(phrase.meaning for phrase in self.phrases.find(said.text))
                operators.update([nick] * said.operator)
                players.update([nick] * said.text.startswith("!"))
        candidates = [
            (nick in _USUAL_BOTS, nick in operators, len(meanings), meanings.total(), nick)
            for nick, meanings in announced.items()
            if nick not in players and len(meanings) >= (1 if nick in _USUAL_BOTS or nick in operators else 2)
        ]
        if candidates:
            self.bots = {max(candidates)[-1]}
            source.note(lines[0].line, f"{max(candidates)[-1]} is taken to be the bot; if not, name it with --bot")

    def hear(self, source: Source, said: Said) -> Iterator[Entry]:
        if self.bots and folded(said.nick) in self.bots:
            yield from self._hear_bot(source, said)
        elif self.game and not self.game.over:
            yield said.line, self.game.hear(said)
        else:
            player = self.nicks.seat(said.nick) or self.nicks.add(said.nick)
            yield said.line, Message(game=source.game, ts=said.ts, player=player, text=said.text)

    def _hear_bot(self, source: Source, said: Said) -> Iterator[Entry]:
        said = replace(said, text=said.text[:MAX_LINE])
        phrases = [] if said.acted else self.phrases.find(said.text)
        if welcome := next((phrase for phrase in phrases if phrase.meaning == "start"), None):
            if self.game and self.game.over:
                yield from self.game.close()
            self.games += 1
            self.game = Referee(f"{source.game}-{self.games}", self.phrases, welcome, said.text)
            yield said.line, self.game.start(said.ts)
            phrases = [phrase for phrase in phrases if phrase is not welcome]
        events = self.game.follow(said, phrases) if self.game else None
        if events is None and not welcome:
            source.skip(said.line, "bot's line with no game event")
        yield from events or ()
        if self.game and self.game.closed:
            self.game = None

    def _likely_owner(self, new: str) -> str:
        """A client does not log its own old nick. It is known only if the new one differs from it by a suffix."""
        stem = re.split(r"(?<=.)[|_`\[-]", new, maxsplit=1)[0]
        known = [self.nicks, self.game.nicks] if self.game else [self.nicks]
        return next((nick for nick in (stem, f"{new}_") if any(nicks.seat(nick) for nicks in known)), "")

    def rename(self, source: Source, change: Renamed) -> Iterator[Entry]:
        line, ts, old, new, certain = change
        if not old:
            old, self.owner = self.owner or self._likely_owner(new), new
        if folded(old) in self.bots:
            self.bots = {folded(new)} | (self.bots - {folded(old)} if not source.options.bots else self.bots)
        elif old and not certain and folded(new) in self.bots:
            yield from self.hear(source, Said(line, ts, old, f"is now known as {new}", acted=True))
            return
        in_chat = self.nicks.rename(old, new, certain)
        in_game = self.game and self.game.nicks.rename(old, new, certain)
        if self.game and in_game and not self.game.over:
            yield line, Alias(game=self.game.id, ts=ts, player=in_game, name=new)
        elif in_chat:
            yield line, Alias(game=source.game, ts=ts, player=in_chat, name=new)
        else:
            source.skip(line, "nick change of no known player or speaker")
