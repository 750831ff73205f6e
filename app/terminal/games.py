"""A readable view of predictions: the transcript as it goes, and a summary of each game."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import msgspec
from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from ...models.base.model import Model
from ...models.training.provenance import is_stranger, was_trained_on
from ...models.training.scoring import Verdict, judge_game
from ...streams.replay.outputs import Write
from ...streams.views.claims import ClaimsBoard
from ...streams.views.game import GameView, Player
from ...streams.views.rows import Row
from ..cli.printing import visible
from .reading import counted
from .transcript import Transcript, name_in

_PLAYERS_SHOWN = 20
_BAR_WIDTH = 20
_FATES = {"vote": "voted out", "night": "killed", "other": "left"}
_TRAINED_ON = "The model was trained on this game, so it does better here than it would on a new one."
_STRANGER = "The scores are a stranger's guess: the model has not learned from your games. See `tellstream train`."


@contextmanager
def games_view(
    games: Callable[[], Iterable[list[bytes]]], models: Callable[[str], Model], transcript: bool
) -> Iterator[Write]:
    """Gives the function that takes predictions as they come. At the end, each of `games` is summed up."""
    console = Console(highlight=False, markup=False, emoji=False)
    lines = Transcript(console)
    yield lambda batch: lines.show(batch.events if transcript else ())
    verdicts, guessed = [], False
    for predictions in games():
        game = _Game(list(map(msgspec.json.decode, predictions)))
        model = models(game.rows[0].model)
        trained_on = was_trained_on(model, (row.text for row in game.messages))
        console.print(game.title())
        for part in game.details(trained_on):
            console.print(Padding(part, (0, 2), expand=False))
        if not trained_on:
            verdicts += filter(None, [game.verdict])
            guessed |= bool(game.view.suspicion) and is_stranger(model)
    if len(verdicts) > 1:
        console.print(Text.assemble((f"\nAll {len(verdicts):,} judged games. ", "bold"), _judged(verdicts)))
    if guessed:
        console.print(Text(f"\n{_STRANGER}", "yellow"))
    console.print()


@dataclass
class _Person:
    """One holder of a seat, or a spectator."""

    name: str = ""
    acts: Counter[str | None] = field(default_factory=Counter)
    standing: Player = field(default_factory=Player)
    score: float | None = None
    traits: dict[str, float] = field(default_factory=dict)
    replaced: bool = False


class _Game:
    def __init__(self, predictions: list[dict[str, Any]]) -> None:
        self.rows = msgspec.convert(predictions, list[Row])
        self.messages = [row for row in self.rows if row.type == "message"]
        self.verdict = judge_game(predictions)
        self.view = view = GameView()
        self.claims = ClaimsBoard()
        self.people: list[_Person] = []
        holders: dict[str, _Person] = defaultdict(_Person)
        for row, prediction in zip(self.rows, predictions, strict=True):
            if row.substitute and row.player is not None:
                acts = holders.pop(row.player, _Person()).acts
                self.people.append(_Person(name_in(view, row.player), acts, replaced=True))
            view.take(row)
            self.claims.take(row, view)
            if row.type == "message" and row.player is not None:
                holders[row.player].acts[row.act] += 1
            for player, traits in prediction.get("personality", {}).items():
                holders[player].traits = traits
        for player in view.seated if view.suspicion else list(holders):
            person = holders[player]
            person.name, person.score = name_in(view, player), view.score(player)
            person.standing = view.players.get(player, person.standing)
            self.people.append(person)
        self.people.sort(key=lambda person: (person.replaced, -(person.score or 0), -person.acts.total()))

    def title(self) -> Text:
        view = self.view
        facts = [view.kind, counted(len(self.messages), "message")]
        if private := sum(row.type == "private" for row in self.rows):
            facts.append(counted(private, "private event"))
        if view.ended:
            facts.append(f"won by {name_in(view, view.winner)}" if view.winner else "ended")
        return Text.assemble("\n", (visible(self.rows[0].game), "bold"), f"  {', '.join(facts)}")

    def details(self, trained_on: bool) -> Iterator[RenderableType]:
        if acts := Counter(row.act for row in self.messages):
            yield Text(", ".join(f"{act} {count / acts.total():.0%}" for act, count in acts.most_common()), "cyan")
        if self.people:
            yield self._table()
        for entry in self.claims.entries.values():
            if entry.kind == "contradiction":
                yield Text(visible(entry.text), "red")
        if self.verdict:
            yield _judged([self.verdict])
        if trained_on:
            yield Text(_TRAINED_ON, "yellow")

    def _table(self) -> Table:
        people = self.people[:_PLAYERS_SHOWN]
        columns: dict[str, list[str]] = {
            "player": [it.name for it in people],
            "lines": [f"{it.acts.total():,}" for it in people],
            "mostly": [f"{it.acts.most_common(1)[0][0]}" if it.acts else "" for it in people],
            "suspicion": ["" if it.score is None else _bar(it.score) for it in people],
            "team": [it.standing.team or "" for it in people],
            "role": [visible(it.standing.role or "") for it in people],
            "fate": ["replaced" if it.replaced else _FATES.get(it.standing.out or "", "") for it in people],
            "seems": ["" if self.view.suspicion else _traits(it.traits) for it in people],
        }
        columns = {title: cells for title, cells in columns.items() if any(cells)}
        hidden = len(self.people) - len(people)
        table = Table(*columns, box=None, pad_edge=False, caption=f"and {hidden:,} more" if hidden else None)
        for cells in zip(*columns.values(), strict=True):
            table.add_row(*map(Text, cells))
        return table


def _bar(probability: float) -> str:
    return f"{probability:>4.0%} {'#' * round(probability * _BAR_WIDTH)}"


def _traits(personality: dict[str, float]) -> str:
    return ", ".join(f"{trait} {score:.0%}" for trait, score in Counter(personality).most_common(2))


def _judged(verdicts: list[Verdict]) -> Text:
    rounds = sum(verdict.rounds for verdict in verdicts)
    model = sum(verdict.model_hits for verdict in verdicts)
    village = sum(verdict.village_hits for verdict in verdicts)
    chance = sum(verdict.chance * verdict.rounds for verdict in verdicts)
    return Text(
        f"Wolves found in {counted(rounds, 'vote')}: the model's top suspect {round(model, 1):,g}, "
        f"the village {village:,}, guessing {chance:,.1f}."
    )
