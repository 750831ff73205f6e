"""Finds the meaning of the bot's lines, from a few stable fragments and from its catalogue if there is one."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ....schemas.events import Team
from ..roles import ROLE_NAMES, SECONDARY_ROLES, TEAM_OF_ROLE, TEAM_WORDS, plural
from .catalogue import NICK, Meaning, read_catalogue

MAX_LINE = 2000
"""Well over what IRC allows. No more of a line is looked at."""
_WHO = rf"(?<!\S)(?P<who>{NICK})"
_ROLE = r"(?:, (?:an?|the) (?P<role>[a-z ]{3,30}),)?"
_FRAGMENTS: tuple[tuple[Meaning, str], ...] = (
    ("start", r"^(?P<who>.+?): Welcome to Werewolf"),
    ("lobby", r"has started a game of Werewolf"),
    ("night", r"It is now night"),
    ("day", r"It is now day"),
    ("over", r"^Game over|forced the game to stop"),
    ("vote", rf"^{_WHO} (?:impatiently )?votes for (?P<whom>{NICK})\.?$"),
    ("retract", rf"^{_WHO}(?:'s vote was retracted| retracted (?:his/her|their) vote)"),
    ("abstain", rf"^{_WHO} (?:meekly )?(?:votes (?:not to|to not) \w+ any|abstains)"),
    ("swap", rf"^{_WHO} has swapped places with (?P<whom>{NICK})"),
    ("return", rf"^{_WHO} has returned to the village \(was (?P<whom>{NICK})\)"),
    (
        "spared",
        r"let them live|has escaped|agreed? (?:not to|to not|to retire)|must now vote|votes? (?:is|are) required",
    ),
    ("sunset", r"^The sun sets"),
    ("killed", rf"dead body of {_WHO}{_ROLE}"),
    ("killed", rf"{_WHO}{_ROLE} (?:made the unfortunate mistake|sacrificed their life to guard|was shot dead)"),
    ("died", rf"{_WHO}{_ROLE} and (?P<whom>{NICK})(?:, an? (?P<role2>[a-z ]{{3,30}}),)? get hit"),
    ("died", rf"{_WHO}{_ROLE} (?:commits suicide|has fallen over dead|gets hit by)"),
    ("died", rf"^{_WHO}{_ROLE} (?:didn't get out of bed|was mauled|ate some poison|fell into a|died (?:due|of))"),
    ("died", rf"^{_WHO} is (?:an? (?P<role>[a-z ]{{3,30}}), and is dying|not a wolf but was (?:\w+ )?fatally)"),
    ("died", rf"^Sensing danger, {_WHO} shoves"),
    ("died", rf"(?:but|that) {_WHO} (?:intervened and received|(?:has )?sacrificed (?:themselves|their life) to save)"),
    ("died", rf"slits {_WHO}'s throat"),
    ("died", rf"spine at {_WHO}, killing"),
    ("died", rf"{_WHO}'s gun .{{0,40}}exploded"),
    ("died", rf"is forcing {_WHO} to leave"),
    ("unmasked", r"^(?:The village has sacrificed an?|Say goodbye to the) (?P<role>[a-z ]{3,30})"),
)
# Someone who "is not a wolf", or who died "guarding a wolf", is no wolf.
_SAID_OF_THEM = r"(?<!not )(?<!guarding )\b(?:an?|[Tt]he|that|unfortunate|late|dead),? "
# The bot repeats players' words in replies and in relayed chat, so nothing in such a line is believed.
_QUOTING = re.compile(r"(?:[^\s,]+, )*\S+(?: says)?: |\[+\w+ ?chat\]|\* ")


class Phrase(NamedTuple):
    """`rest` is the line from the end of the first nick on."""

    meaning: Meaning
    who: str = ""
    role: str = ""
    whom: str = ""
    role2: str = ""
    rest: str = ""


class Phrasebook:
    def __init__(self, catalogues: Sequence[Path]) -> None:
        self.teams: dict[str, Team | None] = {**TEAM_OF_ROLE}
        self.teams |= dict.fromkeys((*SECONDARY_ROLES, *map(plural, SECONDARY_ROLES)))
        self.roles = {name: role for role in (*ROLE_NAMES, *SECONDARY_ROLES) for name in (plural(role), role)}
        """By each of its spellings, a role's own name."""
        self._rules: list[tuple[Meaning, str, re.Pattern[str]]] = []
        for path in catalogues:
            catalogue = read_catalogue(path)
            self._rules += catalogue.rules
            self.teams |= {name: self.teams.get(role) for name, role in catalogue.role_names.items()}
            self.roles |= catalogue.role_names
        self._openers = ["Werewolf", *(clue for meaning, clue, _ in self._rules if meaning in ("start", "lobby"))]
        self._rules.extend((meaning, "", re.compile(pattern)) for meaning, pattern in _FRAGMENTS)
        roles = "|".join(map(re.escape, sorted(self.teams, key=len, reverse=True)))
        self._role = re.compile(rf"{_SAID_OF_THEM}(?:gunner-)?({roles})\b(?!'s house)")

    def may_open_game(self, text: str) -> bool:
        for clue in self._openers:
            if clue in text:
                return any(phrase.meaning in ("start", "lobby") for phrase in self.find(text))
        return False

    def find(self, text: str) -> list[Phrase]:
        """In the order in which they are said. Where two rules match the same words, the earlier rule wins."""
        text = text[:MAX_LINE]
        found: list[tuple[int, int, Phrase]] = []
        for meaning, clue, pattern in self._rules:
            for match in pattern.finditer(text) if clue in text else ():
                if all(match.end() <= start or end <= match.start() for start, end, _ in found):
                    named = {name: value for name, value in match.groupdict().items() if value}
                    rest = text[match.end("who") :] if "who" in named else ""
                    found.append((*match.span(), Phrase(meaning, rest=rest, **named)))
        phrases = [phrase for *_, phrase in sorted(found)]
        return phrases if not self.quotes(text) or (phrases and phrases[0].meaning == "start") else []

    def role_shown(self, name: str) -> str | None:
        """A game may show only teams, and a role that does not settle the team would only mislead."""
        return self.roles.get(name) if name not in TEAM_WORDS and self.teams.get(name) else None

    def quotes(self, text: str) -> bool:
        return bool(_QUOTING.match(text))

    def role_in(self, text: str) -> str:
        """The first role that is said of one person."""
        roles = (match[1] for match in self._role.finditer(text))
        return next((role for role in roles if role not in ("village", "villagers", "wolves", "other", "town")), "")
