"""A game's claims board: who claimed what, which results they reported, what conflicts, and what proved true."""

from collections.abc import Iterable, Iterator
from itertools import product
from typing import Literal, NamedTuple

import msgspec
from msgspec.structs import replace

from ...schemas.predictions import Conflict, Contradiction
from ...schemas.roles import TOWN, roles_of
from .game import GameView
from .rows import Row, read_row

_TEAMS = {"wolf": "a wolf", "village": "a villager", "other": "neutral"}


class Entry(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    kind: Literal["claim", "check", "contradiction"]
    n: int
    day: int
    text: str
    """A sentence, with the names that were in use."""
    player: str | None = None
    role: str | None = None
    target: str | None = None
    team: str | None = None
    withdrawn: int | None = None
    """The `n` of the line that took it back or replaced it."""
    true: bool | None = None
    """Set once a death, a reveal or the game's end settles it."""
    conflict: Conflict | None = None
    players: list[str] | None = None
    because: list[int] | None = None


class _Fact(NamedTuple):
    about: str
    says: str
    """A role or a team."""
    text: str
    is_check: bool = False


class ClaimsBoard:
    """Give it each of one game's predictions, in order, after `view` has taken it."""

    def __init__(self) -> None:
        self.entries: dict[str, Entry] = {}
        self._roles = roles_of(None)
        self._standing: dict[str, dict[str | None, str]] = {}
        """By player: the key of their claim, under None, and of their result for each target."""
        self._facts: dict[int, list[_Fact]] = {}
        """By `n`: what a contradiction may cite."""
        self._started = self._ended = False

    def take(self, row: Row, view: GameView) -> dict[str, Entry] | None:
        """The entries that the row added or changed."""
        plain = row.type == "message" and not (row.claimed_role or row.checks or row.retracted_role)
        if plain or self._ended:
            return None
        changed: dict[str, Entry] = {}
        known = view.players.get(row.player or "")
        if row.type == "game_start" and not self._started:
            self._started, self._roles = True, roles_of(row.setup)
            self._facts[row.n] = [_Fact("", "", "the setup has no such role")]
        elif row.type == "message" and row.player and known and known.seated and not known.out:
            for key, entry in self._said(row, row.player, view):
                changed[key] = self.entries[key] = entry
        elif row.type in ("elimination", "reveal") and row.player and (row.role or row.team):
            text = f"{view.name(row.player)} turned out to be {row.role or _TEAMS.get(row.team or '')}"
            self._facts[row.n] = [_Fact(row.player, row.team or "", text)]
        self._ended = row.type == "game_end"
        settles = self._ended or row.type in ("elimination", "reveal")
        for key, entry in list((self.entries if settles else changed).items()):
            if (true := self._truth(entry, view)) != entry.true:
                changed[key] = self.entries[key] = replace(entry, true=true)
        for place, contradiction in enumerate(row.contradictions or ()):
            key = f"{row.n}:contradiction:{place}"
            changed[key] = self.entries[key] = self._conflict(contradiction, row.n, view)
        return changed or None

    def _said(self, row: Row, player: str, view: GameView) -> Iterator[tuple[str, Entry]]:
        standing = self._standing.setdefault(player, {})
        earlier = self.entries[standing[None]].role if None in standing else None
        role, name = row.claimed_role, view.name(player)
        new_claim = role not in (None, earlier) and (role != TOWN or earlier is None or bool(row.retracted_role))
        if row.retracted_role or (new_claim and self._gives_up(earlier, role)):
            yield from self._withdrawn(standing, list(standing), row.n)
        if role and (new_claim or row.retracted_role):
            standing[None] = f"{row.n}:claim"
            yield standing[None], self._entry(row, view, _Fact(player, role, f"{name} claimed {role}"))
        for check in row.checks or ():
            if check.player in standing and self.entries[standing[check.player]].team == check.team:
                continue
            yield from self._withdrawn(standing, [check.player] if check.player in standing else [], row.n)
            standing[check.player] = key = f"{row.n}:check:{len(self._facts.get(row.n, ()))}"
            text = f"{name} reported {view.name(check.player)} as {_TEAMS[check.team]}"
            yield key, self._entry(row, view, _Fact(check.player, check.team, text, is_check=True))

    def _gives_up(self, earlier: str | None, later: str | None) -> bool:
        old, new = (self._roles.named(name) if name else None for name in (earlier, later))
        return bool(old and new and old.excludes(new))

    def _withdrawn(
        self, standing: dict[str | None, str], which: list[str | None], n: int
    ) -> Iterator[tuple[str, Entry]]:
        for key in map(standing.pop, which):
            yield key, replace(self.entries[key], withdrawn=n)

    def _entry(self, row: Row, view: GameView, fact: _Fact) -> Entry:
        self._facts.setdefault(row.n, []).append(fact)
        entry = Entry("claim", row.n, _day(view), f"Day {_day(view)}: {fact.text}.", row.player)
        if fact.is_check:
            return replace(entry, kind="check", target=fact.about, team=fact.says)
        return replace(entry, role=fact.says)

    def _conflict(self, contradiction: Contradiction, n: int, view: GameView) -> Entry:
        kind, players, because = contradiction.kind, contradiction.players, contradiction.because
        names = " and ".join(map(view.name, players))
        cannot = {1: "cannot", 2: "cannot both"}.get(len(players), "cannot all")
        text = f"Day {_day(view)}: {self._grounds(contradiction)}. So {names} {cannot} have told the truth."
        return Entry("contradiction", n, _day(view), text, conflict=kind, players=players, because=because)

    def _grounds(self, contradiction: Contradiction) -> str:
        """What each cited event said. A line can say several things, of which only one is at issue."""
        lines = [facts for n in contradiction.because if (facts := self._facts.get(n))]
        at_issue = [next((fact for fact in facts if not fact.is_check), facts[0]) for facts in lines]
        if contradiction.kind in ("false_check", "changed_claim") and len(lines) == 2:
            pairs = [
                pair for pair in product(*lines) if pair[0].about == pair[1].about and pair[0].says != pair[1].says
            ]
            at_issue = pairs[0] if pairs else at_issue
        return ", but ".join(fact.text for fact in at_issue)

    def _truth(self, entry: Entry, view: GameView) -> bool | None:
        known = view.players.get((entry.target if entry.kind == "check" else entry.player) or "")
        team = known and (known.team or (known.role and self._roles.team_of(known.role)))
        if entry.kind == "check" or entry.role == TOWN:
            # A result of "wolf" is right about a neutral too: they are not of the village.
            return (team == "village") == (entry.team != "wolf") if team else None
        claimed = self._roles.named(entry.role or "")
        if known and known.role and claimed:
            return claimed in self._roles.within(known.role)
        return False if team and claimed and team != claimed.team else None


def board_of(predictions: Iterable[bytes]) -> list[Entry]:
    """The board after all of one game's predictions, in the order in which things were said."""
    view, board = GameView(), ClaimsBoard()
    for row in map(read_row, predictions):
        view.take(row)
        board.take(row, view)
    return list(board.entries.values())


def _day(view: GameView) -> int:
    return max(view.days, 1)
