"""Reads the roles and the winners that the bot lists after a game.

IRC splits long lists anywhere, even inside a word, so the lines are joined and read with no spaces at all.
"""

import re
from statistics import mode

from ....schemas.events import Team
from ..nicks import Nicks
from .phrases import Phrasebook

_ROLE_LIST = re.compile(r"The([a-z]{3,40}?)(?:was|were)([^.]+)(?=\.)")
_WINNERS = re.compile(r"Thewinner(?:is|sare)([^.]+)")
_NOTE = re.compile(r"\(([^()]*)\)")
_TURNED = "\0"
_RANK: dict[Team, int] = {"village": 0, "other": 1, "wolf": 2}


def is_complete(last_line: str) -> bool:
    return bool(re.search(r"The winners? (?:is|are) [^.]*\.|^Nobody wins", last_line))


def final_roles(
    text: str, players: list[str], nicks: Nicks, phrases: Phrasebook
) -> tuple[dict[str, Team], dict[str, str]]:
    """Each player's team and role.

    Older bots leave plain villagers out, so once a wolf is listed, anyone who is not is in the village.
    """
    spelled = {name.replace(" ", ""): name for name in phrases.teams}
    teams: dict[str, Team] = {}
    roles: dict[str, str] = {}
    for unspaced, listed in _ROLE_LIST.findall(text.replace(" ", "")):
        name = spelled.get(unspaced, "")
        listed = _NOTE.sub(lambda note: _TURNED * ("turnedintowolf" in note[1]), listed)
        for seat, turned in _seats(listed, nicks):
            team: Team | None = "wolf" if turned else phrases.teams.get(name)
            if team and _RANK[team] >= _RANK[teams.get(seat, team)]:
                teams[seat] = team
                roles[seat] = "wolf" if turned else phrases.roles.get(name, name)
    if "wolf" in teams.values():
        teams = {player: teams.get(player, "village") for player in players}
    return teams, roles


def winner(text: str, teams: dict[str, Team], nicks: Nicks) -> Team | None:
    text = text.replace(" ", "")
    listed = _WINNERS.search(text)
    winning: list[Team] = [teams[seat] for seat, _ in _seats(listed[1] if listed else "", nicks) if seat in teams]
    if winning:
        return mode(winning)
    if "monster" in text or "Nobodywins" in text:
        return None
    return "village" if "wolvesaredead" in text else "wolf" if re.search("wolves(overpower|eat)", text) else None


def _seats(listed: str, nicks: Nicks) -> list[tuple[str, bool]]:
    """The seats in `a,b,andc` or `aandb`, and whether each is marked as turned."""
    found = []
    for part in listed.split(","):
        splits = ((part[: gap.start()], part[gap.end() :]) for gap in re.finditer("and", part))
        for names in ((part,), *splits):
            seats = [(nicks.seat(name.rstrip(_TURNED)), name.endswith(_TURNED)) for name in names if name]
            if all(seat for seat, _ in seats):
                found += [(seat, turned) for seat, turned in seats if seat]
                break
    return found
