"""The JSON log of AIWolf's natural-language server: every request that it sent to every agent.

Each agent is told the same public facts, some of them late, so they are gathered by day and then put in order.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import msgspec
from msgspec import UNSET, Struct

from ...schemas.events import Elimination, GameEnd, GameStart, Message, Phase, Team, Vote
from .aiwolf import CONTROL_WORDS
from .json_walk import JsonWalk
from .people import plain
from .roles import TEAM_OF_ROLE, setup_of
from .source import Entry, Source

EXPECTED = "an AIWolf server's JSON log, with `agents` and `entries`"


class _Agent(Struct):
    idx: int
    role: str


class _Exchange(Struct):
    request: str | None = None


class _Talk(Struct):
    day: int
    idx: int
    agent: str
    text: str


class _Ballot(Struct):
    day: int
    agent: str
    target: str


class _Info(Struct):
    """What is public, and the roles. Whispers, divinations and attack votes have no field, so they are never read."""

    day: int
    status_map: dict[str, str] | None = None
    role_map: dict[str, str] | None = None
    vote_list: list[_Ballot] | None = None
    executed_agent: str | None = None
    attacked_agent: str | None = None


class _Request(Struct):
    info: _Info | None = None
    talk_history: list[_Talk] | None = None


_decode_request = msgspec.json.Decoder(_Request | str).decode


@dataclass
class _Day:
    line: int = 0
    talk: dict[int, tuple[int, Message]] = field(default_factory=dict)
    votes: dict[str, Entry] = field(default_factory=dict)
    deaths: dict[str, Entry] = field(default_factory=dict)


def recognises(source: Source) -> bool:
    return source.head.lstrip().startswith("{") and all(
        re.search(rf'"{key}"\s*:\s*\[', source.head) for key in ("agents", "entries")
    )


def read(source: Source) -> Iterator[Entry]:
    source.has_votes = True
    walk, log = JsonWalk(source), _Log(source)
    winner, line = "", 1
    for key in walk.members():
        if key == "agents":
            log.roles_by_number = {f"Agent[{agent.idx:02}]": agent.role for _, agent in walk.records(_Agent)}
        elif key == "entries":
            for line, exchange in walk.records(_Exchange):
                log.take(line, exchange.request)
        elif key == "win_side":
            winner = str(walk.value())
        else:
            walk.skip()
    return log.events(TEAM_OF_ROLE.get(winner.lower()), line)


class _Log:
    def __init__(self, source: Source) -> None:
        self.roles_by_number: dict[str, str] = {}
        self._source = source
        self._players: dict[str, None] = {}
        self._roles: dict[str, str] = {}
        self._dead: set[str] = set()
        self._days: dict[int, _Day] = defaultdict(_Day)

    def take(self, line: int, sent: str | None) -> None:
        try:
            request = _decode_request(sent or "{}")
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            self._source.reject(line, f"`request` cannot be read: {error}")
            return
        if isinstance(request, str):
            return
        if request.info:
            self._take_info(line, request.info)
        for talk in request.talk_history or ():
            message = Message(game=self._source.game, player=talk.agent, text=plain(talk.text).strip())
            self._day(talk.day, line).talk.setdefault(talk.idx, (line, message))

    def _take_info(self, line: int, info: _Info) -> None:
        game = self._source.game
        self._day(info.day, line)
        self._players |= dict.fromkeys(info.status_map or ())
        self._roles |= info.role_map or {}
        for ballot in info.vote_list or ():
            vote = Vote(game=game, player=ballot.agent, target=ballot.target)
            self._day(ballot.day, line).votes[ballot.agent] = line, vote
        # These two tell of the day before. An attack that was guarded against leaves its target alive.
        for player in (info.executed_agent, info.attacked_agent):
            if player and player not in self._dead and (info.status_map or {}).get(player) != "ALIVE":
                self._dead.add(player)
                cause = "vote" if player == info.executed_agent else "night"
                self._day(info.day - 1, line).deaths[cause] = line, Elimination(game=game, player=player, cause=cause)

    def _day(self, number: int, line: int) -> _Day:
        day = self._days[number]
        day.line = day.line or line
        return day

    def events(self, winner: Team | None, last_line: int) -> Iterator[Entry]:
        if not self._days:
            return
        game = self._source.game
        roles = {**self.roles_by_number, **self._roles}
        players = list(self._players or self.roles_by_number)
        teams: dict[str, Team] = {
            player: TEAM_OF_ROLE.get(roles[player].lower(), "other") for player in players if player in roles
        }
        final_roles = {player: roles[player].lower() for player in teams}
        wolves = sum(TEAM_OF_ROLE.get(role.lower()) == "wolf" for role in self.roles_by_number.values())
        yield (
            1,
            GameStart(
                game=game, players=players, wolves=wolves or UNSET, setup=setup_of(self.roles_by_number.values())
            ),
        )
        for _, day in sorted(self._days.items()):
            yield from self._events_of(day)
        yield last_line, GameEnd(game=game, winner=winner or UNSET, teams=teams, roles=final_roles)

    def _events_of(self, day: _Day) -> Iterator[Entry]:
        if day.talk or day.votes or day.deaths:
            yield day.line, Phase(game=self._source.game, phase="day")
        for _, (line, message) in sorted(day.talk.items()):
            if message.text and message.text not in CONTROL_WORDS:
                yield line, message
            else:
                self._source.skip(line, "Over or Skip")
        yield from day.votes.values()
        if executed := day.deaths.get("vote"):
            yield executed
            yield executed[0], Phase(game=self._source.game, phase="night")
        if attacked := day.deaths.get("night"):
            yield attacked
