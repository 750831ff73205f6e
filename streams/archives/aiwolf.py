"""AIWolf's line logs. They open with everyone's role, and none of that may come out before `game_end`."""

import re
from collections.abc import Iterator

from msgspec import UNSET

from ...schemas.events import (
    MAX_ID_LENGTH,
    MAX_PLAYERS,
    Elimination,
    Event,
    GameEnd,
    GameStart,
    Message,
    Phase,
    Team,
    Vote,
)
from .people import Accounts, plain
from .roles import TEAM_OF_ROLE, setup_of
from .source import Entry, Source
from .times import as_ts

EXPECTED = "an AIWolf log, with lines such as 0,status,1,SEER,ALIVE,name and 1,talk,0,0,3,text"
_RECORD = re.compile(r"\s*(\d{1,6}),([A-Za-z]+),(.*)")
_STATUS = re.compile(r"\s*\d+,status,\d+,[A-Z]+,(?:ALIVE|DEAD),")
_SECRET = ("whisper", "divine", "guard", "attackVote")
CONTROL_WORDS = ("Over", "Skip", "ForceSkip")
_TRAILING_TIME = re.compile(r",(\d{10})$")


def recognises(source: Source) -> bool:
    return any(map(_STATUS.match, source.head_lines[:10]))


def read(source: Source) -> Iterator[Entry]:
    source.has_votes = True
    village = _Village(source, source.game)
    games = 1
    line = 0
    for line, text in source.lines():
        if not (record := _RECORD.match(plain(text))):
            if text.startswith("Lost Connection"):
                source.skip(line, "server's remark")
            else:
                source.reject(line, "the line does not start with a day and a kind, such as `1,talk,`", text)
            continue
        day, kind, rest = int(record[1]), record[2], record[3]
        if kind == "status" and (village.ended or day < village.day):
            yield from village.cut_short(line - 1)
            games += 1
            village = _Village(source, f"{source.game}-{games}")
        try:
            yield from ((line, event) for event in village.follow(line, day, kind, rest))
        except (ValueError, KeyError):
            source.reject(line, f"the {kind[:20]} line lacks a field, or names an agent that has no status line", text)
    yield from village.cut_short(line)


class _Village:
    def __init__(self, source: Source, game: str) -> None:
        self.day = -1
        self.ended = False
        self._source = source
        self._game = game
        self._accounts = Accounts(source)
        self._players: dict[int, str] = {}
        self._teams: dict[str, Team] = {}
        self._roles: dict[str, str] = {}
        self._dead: set[str] = set()

    def follow(self, line: int, day: int, kind: str, rest: str) -> Iterator[Event]:
        if kind == "status":
            yield from self._status(rest)
            return
        if day > self.day:
            yield from self._dawn(day)
        game, fields = self._game, rest.split(",")
        match kind:
            case "talk":
                _index, _turn, agent, text = rest.split(",", 3)
                timed = _TRAILING_TIME.search(text)
                text = (text[: timed.start()] if timed else text).strip()
                if text and text not in CONTROL_WORDS:
                    ts = (timed and as_ts(int(timed[1]))) or UNSET
                    yield Message(game=game, ts=ts, player=self._players[int(agent)], text=text)
                else:
                    self._source.skip(line, "Over or Skip")
            case "vote":
                voter, target = (self._players[int(agent)] for agent in fields[:2])
                yield Vote(game=game, player=voter, target=target)
            case "execute":
                # The role on this line is not announced to the village.
                self._dead.add(player := self._players[int(fields[0])])
                yield Elimination(game=game, player=player, cause="vote")
                yield Phase(game=game, phase="night")
            case "attack":
                agent, killed = fields[:2]
                if int(agent) > 0 and killed.strip().lower() == "true":
                    self._dead.add(player := self._players[int(agent)])
                    yield Elimination(game=game, player=player, cause="night")
                else:
                    self._source.skip(line, "secret line")
            case "result":
                self.ended = True
                yield GameEnd(
                    game=game, winner=TEAM_OF_ROLE.get(fields[-1].lower(), UNSET), teams=self._teams, roles=self._roles
                )
            case _:
                self._source.skip(line, "secret line" if kind in _SECRET else "line of an unknown kind")

    def cut_short(self, line: int) -> Iterator[Entry]:
        if self.day >= 0 and not self.ended:
            self._source.note(line, "a game stops without a result")
            yield line, GameEnd(game=self._game, teams=self._teams, roles=self._roles)

    def _status(self, rest: str) -> Iterator[Event]:
        number, role, state, *names = rest.split(",")
        agent = int(number)
        if self.day < 0 and agent not in self._players and len(self._players) <= MAX_PLAYERS:
            # Agents address each other by their character's name if they have one, and otherwise by number.
            name = self._accounts.player(number, *names[1:2], f"Agent[{agent:02}]") or number
            self._players[agent] = name
            self._roles[name] = role.lower()[:MAX_ID_LENGTH]
            self._teams[name] = TEAM_OF_ROLE.get(role.lower(), "other")
        elif state == "DEAD" and (player := self._players[agent]) not in self._dead:
            self._dead.add(player)
            yield Elimination(game=self._game, player=player)

    def _dawn(self, day: int) -> Iterator[Event]:
        if self.day < 0 and self._players:
            # How many play each role is a setting that every agent is told.
            wolves = sum(team == "wolf" for team in self._teams.values())
            yield GameStart(
                game=self._game,
                players=list(self._players.values()),
                wolves=wolves,
                setup=setup_of(self._roles.values()),
            )
        self.day = day
        yield Phase(game=self._game, phase="day")
