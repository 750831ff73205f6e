"""Puts an event into the words that a player would use, and says what it has to do with the player in question."""

from collections import Counter, defaultdict

from ...schemas import events
from ..base.history import Step

_EXCERPT = 160
_TEAMS = {"wolf": "a wolf", "village": "a villager", "other": "neutral"}
_DEATHS = {"vote": "was voted out", "night": "died at night", "other": "left the game"}
_VERDICTS = {"GUILTY": "found {} guilty", "INNOCENT": "found {} innocent", "ABSTAIN": "gave no verdict on {}"}


class Narrator:
    """Follow every step of a game with it, so that it knows the day, and who did what under which name."""

    def __init__(self) -> None:
        self._phases: Counter[str] = Counter()
        self._when = ""
        self._deeds: dict[tuple[str | None, str], dict[str, str]] = defaultdict(dict)

    def follow(self, step: Step) -> None:
        event, analysis = step.event, step.analysis
        if isinstance(event, events.Phase):
            self._phases[event.phase] += 1
            self._when = f"{event.phase.capitalize()} {self._phases[event.phase]}: "
        elif isinstance(event, events.Vote) and event.target:
            self._deeds[event.player, event.target]["voted for"] = _name(step, event.player)
        elif isinstance(event, events.Message):
            for deed, targets in (("accused", analysis.accused), ("defended", analysis.defended)):
                for target in targets or ():
                    self._deeds[event.player, target][deed] = _name(step, event.player)

    def tell(self, step: Step, player: str) -> str:
        sentences = [_what_happened(step)]
        if isinstance(step.event, events.Elimination | events.Reveal) and step.event.player != player:
            # How the two had treated each other is why news of one moves the other.
            sentences += self._past(step, player, step.event.player) + self._past(step, step.event.player, player)
        return self._when + ". ".join(sentences + _exposed(step, player))

    def _past(self, step: Step, actor: str, target: str) -> list[str]:
        by_name: dict[str, list[str]] = defaultdict(list)
        for deed, name in self._deeds.get((actor, target), {}).items():
            by_name[name].append(deed)
        return [f"{name} had {_listed(deeds)} {_name(step, target)}" for name, deeds in by_name.items()]


def _name(step: Step, player: str | None) -> str:
    """The name in use at this step."""
    roster = step.table.roster
    return roster.names[roster.seat_of[player]][-1] if player in roster.seat_of else str(player)


def _what_happened(step: Step) -> str:
    event = step.event
    who = _name(step, getattr(event, "player", None))
    match event:
        case events.Message():
            excerpt = event.text if len(event.text) <= _EXCERPT else f"{event.text[:_EXCERPT]}…"
            return f"{who} {_what_was_said(step)}: “{excerpt}”"
        case events.Vote(target=str(target)):
            return f"{who} voted for {_name(step, target)}"
        case events.Vote():
            return f"{who} {'abstained' if event.abstain else 'withdrew their vote'}"
        case events.Action() if verdict := _VERDICTS.get(event.action.upper()):
            return f"{who} {verdict.format(_name(step, event.target or None))}"
        case events.Elimination():
            shown = f" and turned out to be {what}" if (what := _shown_as(step, event)) else ""
            return f"{who} {_DEATHS[event.cause]}{shown}"
        case events.Reveal():
            return f"{who} was shown to be {_shown_as(step, event)}"
        case events.Phase(phase="day"):
            return "A new day began, and earlier talk counts for less"
        case events.Phase():
            return "Night fell, and the standing votes were cleared"
        case events.Join():
            return f"{who} joined"
        case events.GameStart():
            return "The players were announced"
        case _:
            return f"{who} took a seat"


def _what_was_said(step: Step) -> str:
    analysis = step.analysis
    deeds = [f"claimed to be {analysis.claimed_role}"] if analysis.claimed_role else []
    deeds += [f"reported {_name(step, check.player)} as {_TEAMS[check.team]}" for check in analysis.checks or ()]
    checked = {check.player for check in analysis.checks or ()}
    for deed, players in (("accused", analysis.accused), ("defended", analysis.defended)):
        if names := [_name(step, player) for player in players or () if player not in checked]:
            deeds.append(f"{deed} {_listed(names)}")
    return _listed(deeds) or "said"


def _shown_as(step: Step, event: events.Elimination | events.Reveal) -> str:
    team = _TEAMS.get(event.team or step.analysis.team or "", "")
    return f"{team} ({event.role})" if team and event.role else team or event.role or ""


def _exposed(step: Step, player: str) -> list[str]:
    """The first contradiction that the event exposed in what the player had said."""
    for contradiction in step.analysis.contradictions or ():
        if player in contradiction.players:
            names = _listed([_name(step, each) for each in contradiction.players])
            cannot = {1: "cannot", 2: "cannot both"}.get(len(contradiction.players), "cannot all")
            return [f"So {names} {cannot} have told the truth"]
    return []


def _listed(items: list[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else "".join(items)
