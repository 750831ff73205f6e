"""Follows one game through the bot's announcements."""

import re
from collections import Counter
from typing import Literal

from msgspec import UNSET

from ....schemas.events import Alias, Elimination, Event, GameEnd, GameStart, Message, Phase, Reveal, Vote
from ..line_reader import Said, Time
from ..nicks import Nicks
from ..people import plain
from ..source import Entry
from .catalogue import NICK
from .ending import final_roles, is_complete, winner
from .phrases import Phrase, Phrasebook

Cause = Literal["vote", "night", "other"]
_CAUSES: dict[str, Cause] = {"lynched": "vote", "killed": "night", "died": "other"}
_EXECUTION = re.compile(r"\b(?:lynch(?:ing)?|gallows|guillotine|hang(?:ed)?|the mob|villagers,? (?:\w+ ){0,2}kill)\b")
_LEAVING = re.compile(r"\W?(?:quit|leave|q)\b(?: -force)?", re.IGNORECASE)
_MAX_ENDING_LINES = 12


class Referee:
    """`over` is set at "Game over". The game is `closed` a few lines later, once the roles have been listed."""

    def __init__(self, game_id: str, phrases: Phrasebook, welcome: Phrase, text: str) -> None:
        self.id = game_id
        self.closed = False
        self._players = list(dict.fromkeys(filter(None, re.split(r",? and |, ?", welcome.who.strip()))))
        self.nicks = Nicks(self._players)
        self._phrases = phrases
        self._reveals = "no role reveal" not in text
        self._alive = set(self._players)
        self._votes: dict[str, str] = {}
        self._is_day = False
        self._sunset = False
        self._leaving: str | None = None
        self._last_dead: str | None = None
        self._maybe_lynched: tuple[Said, str, str] | None = None
        self._ending: list[Said] = []

    @property
    def over(self) -> bool:
        return bool(self._ending)

    def start(self, ts: Time) -> GameStart:
        return GameStart(game=self.id, ts=ts, players=self._players)

    def hear(self, said: Said) -> Message:
        seat = self.nicks.seat(said.nick)
        self._leaving = seat if _LEAVING.fullmatch(said.text) else None
        # A nick that a player has given up no longer speaks for the seat that is named after it.
        outsider = f"{said.nick} (spectator)" if said.nick in self._players else said.nick
        return Message(game=self.id, ts=said.ts, player=seat or outsider, text=said.text)

    def follow(self, said: Said, phrases: list[Phrase]) -> list[Entry] | None:
        """The events in one of the bot's lines, or None if the line was of no use."""
        if self.over:
            self._ending.append(said)
            lobby = any(phrase.meaning == "lobby" for phrase in phrases)
            done = lobby or len(self._ending) > _MAX_ENDING_LINES or is_complete(said.text)
            return self.close() if done else []
        entries: list[Entry] = []
        if self._maybe_lynched and any(phrase.meaning in ("night", "over") for phrase in phrases):
            earlier, seat, role = self._maybe_lynched
            entries += [(earlier.line, event) for event in self._eliminate(seat, "vote", role, earlier.ts)]
        if phrases:
            self._maybe_lynched = None
        events = [event for phrase in phrases for event in self._apply(phrase, said)] if phrases else self._guess(said)
        entries += [(said.line, event) for event in events]
        self._leaving = None
        return entries if entries or self.over else None

    def close(self) -> list[Entry]:
        if self.closed:
            return []
        self.closed = True
        first, text = self._ending[0], "".join(said.text for said in self._ending)
        teams, roles = final_roles(text, self._players, self.nicks, self._phrases)
        won = winner(text, teams, self.nicks) or UNSET
        return [
            (first.line, GameEnd(game=self.id, ts=first.ts, winner=won, teams=teams or UNSET, roles=roles or UNSET))
        ]

    def _apply(self, phrase: Phrase, said: Said) -> list[Event]:
        game, ts = self.id, said.ts
        who, whom = self.nicks.seat(phrase.who), self.nicks.seat(phrase.whom)
        match phrase.meaning:
            case "day" | "night":
                self._is_day, self._sunset = phrase.meaning == "day", False
                self._votes.clear()
                return [Phase(game=game, ts=ts, phase=phrase.meaning)]
            case "vote" if who and whom:
                self._votes[who] = whom
                return [Vote(game=game, ts=ts, player=who, target=whom)]
            case "retract" | "abstain" if who:
                self._votes.pop(who, None)
                return [Vote(game=game, ts=ts, player=who, abstain=phrase.meaning == "abstain" or UNSET)]
            case "lynched" | "killed" | "died":
                role = phrase.role or (self._phrases.role_in(phrase.rest) if self._reveals else "")
                cause = _CAUSES[phrase.meaning]
                return self._eliminate(who, cause, role, ts) + self._eliminate(whom, cause, phrase.role2, ts)
            case "unmasked" if self._last_dead and (team := self._phrases.teams.get(phrase.role)):
                return [
                    Reveal(
                        game=game,
                        ts=ts,
                        player=self._last_dead,
                        team=team,
                        role=self._phrases.role_shown(phrase.role) or UNSET,
                    )
                ]
            case "swap" | "return" if whom and who != whom:
                self.nicks.rename(phrase.whom, phrase.who, certain=True)
                return [Alias(game=game, ts=ts, player=whom, name=phrase.who)]
            case "lobby":
                # The bot was restarted, or the log has a gap.
                self.closed = True
            case "sunset":
                self._sunset = True
            case "spared":
                self._votes.clear()
            case "over":
                self._ending.append(said)
        return []

    def _guess(self, said: Said) -> list[Event]:
        """Executions and departures are told in random words, so they are known by whom they name, and when."""
        if said.acted or self._phrases.quotes(said.text):
            return []
        bold = [plain(part) for part in said.styled.split("\x02")[1::2]]
        named = {
            seat: said.text[word.end() :]
            for word in reversed(list(re.finditer(NICK, said.text)))
            if (seat := self.nicks.seat(word[0])) in self._alive and seat and (not bold or word[0] in bold)
        }
        tally = Counter(self._votes.values())
        # A list of players, such as the count of votes, is no announcement.
        if not named or (len(named) > 2 and not bold):
            return []
        seat = max(reversed(named), key=lambda seat: (seat == self._leaving, tally[seat]))
        role = self._phrases.role_in(named[seat]) if self._reveals else ""
        if seat == self._leaving:
            return self._eliminate(seat, "other", role, said.ts)
        leads = self._is_day and tally[seat] == max(tally.values(), default=None)
        condemned = leads and (self._sunset or 2 * tally[seat] > len(self._alive))
        if condemned or (self._is_day and _EXECUTION.search(said.text) and "?" not in said.text and (role or leads)):
            return self._eliminate(seat, "vote", role, said.ts)
        if leads:
            # Wounds and totems change how many votes it takes, so nightfall must confirm this one.
            self._maybe_lynched = said, seat, role
        elif role and re.match(rf", (?:an?|the) {re.escape(role)}[,.]", named[seat]):
            return self._eliminate(seat, "other", role, said.ts)
        return []

    def _eliminate(self, seat: str | None, cause: Cause, role: str, ts: Time) -> list[Event]:
        if seat is None or seat not in self._alive:
            return []
        self._alive.remove(seat)
        self._last_dead = seat
        # A tie at sunset can execute several players, so the votes for the others still stand.
        if cause == "vote" and not self._sunset:
            self._votes.clear()
        self._votes = {voter: target for voter, target in self._votes.items() if target != seat}
        team, shown = self._phrases.teams.get(role) or UNSET, self._phrases.role_shown(role) or UNSET
        return [Elimination(game=self.id, ts=ts, player=seat, cause=cause, team=team, role=shown)]
