"""The roles of a game: the well-known ones, with what its `setup` adds and overrides."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Literal

import msgspec

from .events import Absent, RoleSetup, Setup, Team

Trait = Literal[
    "plain",  # it has no power
    "classic",  # the simplest games have it
    "single",  # a game seldom has two
    "investigates",  # it learns players' teams
    "indirect",  # its results only hint at a team
    "partners",  # it knows who else has it
    "stacks",  # it comes on top of another role
    "changes",  # it becomes another role
    "disguised",  # checks on it come out wrong
    "misleads",  # it can make any check come out wrong
    "swaps",  # it moves roles between players
    "everyday",  # its name is also an ordinary word
]
TOWN = "town"
"""What a claim to the village alone is called."""
_WORD = re.compile(r"[^\W_]+")
_LONGEST_NAME = 4
_TEAM_WORDS: dict[str, Team] = {
    **dict.fromkeys(["town", "townie", "village", "good", "innocent", "loyal", "crew"], "village"),
    **dict.fromkeys(["mafia", "scum", "werewolf", "wolf", "coven", "evil"], "wolf"),
    **dict.fromkeys(["neutral", "third", "3rd", "independent", "solo"], "other"),
}


@dataclass(frozen=True, eq=False)
class Role:
    name: str
    team: Team
    traits: frozenset[Trait]
    spellings: tuple[str, ...]
    deeds: tuple[str, ...] = ()
    """Verbs for what it alone can do."""
    most: int | None = None
    """How many players can have it, if the setup says."""
    fewest: int = 0
    listed: bool = False
    """Whether the setup names it."""

    @cached_property
    def places(self) -> int | None:
        """How many claims to it can be true, as far as is known."""
        return 1 if "single" in self.traits else self.most

    def excludes(self, other: "Role") -> bool:
        """Whether one player cannot honestly claim both."""
        traits = self.traits | other.traits
        return other is not self and "changes" not in traits and ("stacks" not in traits or "plain" in traits)


class Roles:
    """A role's number is its index in `all`, where the well-known ones come first."""

    def __init__(self, listed: list[Role]) -> None:
        self.listed = listed
        self.traits = {trait for role in listed for trait in role.traits}
        self.all = [*well_known(), *listed]
        self.within = lru_cache(maxsize=256)(self._within)
        own = {spelling: role for role in listed for spelling in role.spellings}
        own |= {spelled(role.name): role for role in listed}
        self._by_spelling = _well_known_by_spelling() | own

    def named(self, name: str) -> Role | None:
        return self._by_spelling.get(name) or self._by_spelling.get(spelled(name))

    def _within(self, text: str) -> list[Role]:
        """The roles that free text names, such as the two in "Town Neighbor Cop"."""
        if whole := self.named(text):
            return [whole]
        found = [role for _, role in self._scan(text) if role]
        if not found and "townie" in text.casefold():
            return self._within("villager")
        # In "Mafia Roleblocker" the first word is the team.
        return [role for role in found if spelled(role.name) not in _TEAM_WORDS] or found

    def team_of(self, text: str) -> Team | None:
        """The team that a role shown as free text gives away."""
        if whole := self.named(text):
            return whole.team
        parts = list(self._scan(text))
        for words, role in parts:
            if words in _TEAM_WORDS:
                return role.team if role else _TEAM_WORDS[words]
        # A "Bulletproof Serial Killer" is no villager.
        roles = sorted((role for _, role in parts if role), key=lambda role: role.team == "village")
        return roles[0].team if roles else None

    def wolves(self, players: int) -> tuple[int, int | None]:
        """The fewest and the most wolves that the setup allows. A setup without wolves is taken to be partial."""
        hidden = [role for role in self.listed if role.team == "wolf"]
        fewest = sum(role.fewest for role in hidden)
        if not hidden or any(role.most is None for role in hidden):
            return fewest, None
        most = sum(role.most or 0 for role in hidden)
        dealt = sum(role.fewest for role in self.listed)
        # With more cards than players, as in One Night, some lie unused.
        spare = max(dealt - players, 0) if players else 0
        return max(fewest - spare, 0), most

    def _scan(self, text: str) -> Iterator[tuple[str, Role | None]]:
        """Each longest run of words that is a role, and each other word."""
        words = spelled(text).split()
        while words:
            runs = (" ".join(words[:size]) for size in range(_LONGEST_NAME, 0, -1))
            run = next((run for run in runs if run in self._by_spelling), words[0])
            yield run, self._by_spelling.get(run)
            del words[: run.count(" ") + 1]


def roles_of(setup: Setup | Absent) -> Roles:
    """Raises ValueError, naming the role and the field, for a setup that cannot be right."""
    return roles_in(msgspec.json.encode(setup) if setup else b"")


@lru_cache(maxsize=256)
def roles_in(encoded: bytes) -> Roles:
    """The roles of a setup given as JSON, or of none. Most of a server's games share theirs."""
    setup = msgspec.json.decode(encoded or b"{}", type=Setup)
    listed = [_listed(name, given) for name, given in setup.items()]
    owners: dict[str, str] = {}
    for name, given in setup.items():
        for alias in (name, *(given.aliases or () if isinstance(given, RoleSetup) else ())):
            field = "the name" if alias is name else f"{alias!r} in `aliases`"
            if not spelled(alias):
                raise ValueError(f"`setup` entry {name!r}: {field} has no letter or digit")
            if owners.setdefault(spelled(alias), name) != name:
                raise ValueError(f"`setup` entry {name!r}: {field} also means {owners[spelled(alias)]!r}")
    return Roles(listed)


def _listed(name: str, given: int | RoleSetup) -> Role:
    given = RoleSetup(count=given) if isinstance(given, int) else given
    aliases = [spelled(alias) for alias in (name, *(given.aliases or ()))]
    known = next(filter(None, map(_well_known_by_spelling().get, aliases)), None)
    if not (team := given.team or (known and known.team)):
        raise ValueError(f"`setup` entry {name!r}: `team` is needed, since the role is not well known")
    count, most = (limit if isinstance(limit, int) else None for limit in (given.count, given.max))
    if count is not None and most is not None and count > most:
        raise ValueError(f"`setup` entry {name!r}: `count` is over its `max`")
    traits: set[Trait] = set(known.traits if known else ())
    traits -= {"single", "everyday"}
    if isinstance(given.investigates, bool):
        (traits.add if given.investigates else traits.discard)("investigates")
    spellings = _with_joined(*aliases, *(known.spellings if known else ()))
    return Role(
        name,
        team,
        frozenset(traits),
        spellings,
        known.deeds if known else (),
        most if count is None else count,
        count or 0,
        listed=True,
    )


def _with_joined(*spellings: str) -> tuple[str, ...]:
    """People also type "tavern keeper" as one word."""
    return tuple(dict.fromkeys(filter(None, [*spellings, *(spelling.replace(" ", "") for spelling in spellings)])))


def spelled(text: str) -> str:
    """Lower-case words with single spaces, so that "Jack-of-All-Trades" is one of its spellings."""
    return " ".join(_WORD.findall(text.casefold().replace("'", "")))


@cache
def well_known() -> tuple[Role, ...]:
    lines = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines()
    rows: list = [[cell.strip() for cell in line.split("|")] for line in lines if line and line[0] != "#"]
    return tuple(
        Role(
            name,
            team,
            frozenset(traits.split()),
            _with_joined(name, *others.split(", ")),
            tuple(" ".join(deeds).split()),
        )
        for name, team, traits, others, *deeds in rows
    )


@cache
def _well_known_by_spelling() -> dict[str, Role]:
    return {spelling: role for role in well_known() for spelling in role.spellings}
