"""A readable view of predictions: the transcript as it goes, and a summary of each game."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import msgspec
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from ...models.training.scoring import Verdict, judge_game
from ...streams.replay.outputs import Write
from ..cli.printing import visible
from .reading import counted

Prediction = dict[str, Any]
_PLAYERS_SHOWN = 20
_BAR_WIDTH = 20
_NAME_WIDTH = 32


@contextmanager
def games_view(games: Callable[[], Iterable[list[bytes]]], transcript: bool) -> Iterator[Write]:
    """Gives the function that takes predictions as they come. At the end, each of `games` is summed up."""
    view = _View()
    yield lambda batch: view.show_transcript(batch.events if transcript else ())
    view.show_summaries(games())


class _View:
    def __init__(self) -> None:
        self._console = Console(highlight=False, markup=False, emoji=False)
        self._last_game: str | None = None

    def show_transcript(self, predictions: Iterable[bytes]) -> None:
        for row in map(msgspec.json.decode, predictions):
            if row["game"] != self._last_game:
                self._last_game = row["game"]
                self._console.print(Text(visible(row["game"]), "bold underline"))
            if row["type"] == "message":
                speaker = (f"{_name(row['player'] or '(anonymous)')}: ", "bold")
                moves = (f"  [{', '.join(row['moves'])}]" if row.get("moves") else "", "yellow")
                line = Text.assemble((f"{row['act']:>12}  ", "cyan"), speaker, visible(row["text"]), moves)
            else:
                line = Text(f"{row['type']:>12}  {visible(_described(row))}", "dim")
            self._console.print(line, soft_wrap=True)

    def show_summaries(self, games: Iterable[list[bytes]]) -> None:
        verdicts = []
        for game in games:
            rows: list[Prediction] = list(map(msgspec.json.decode, game))
            self._show_game(rows)
            if verdict := judge_game(rows):
                self._console.print(Padding(_judged([verdict]), (0, 2), expand=False))
                verdicts.append(verdict)
        if len(verdicts) > 1:
            self._console.print(Text.assemble((f"\nAll {len(verdicts):,} judged games. ", "bold"), _judged(verdicts)))
        self._console.print()

    def _show_game(self, rows: list[Prediction]) -> None:
        start, end = (next((row for row in rows if row["type"] == kind), {}) for kind in ("game_start", "game_end"))
        messages = [row for row in rows if row["type"] == "message"]
        facts = [start.get("kind", "werewolf"), counted(len(messages), "message")]
        if private := sum(row["type"] == "private" for row in rows):
            facts.append(counted(private, "private event"))
        if end:
            facts.append(f"won by {_name(end['winner'])}" if end.get("winner") else "ended")
        self._console.print(Text.assemble("\n", (visible(rows[0]["game"]), "bold"), f"  {', '.join(facts)}"))
        if acts := Counter(row["act"] for row in messages):
            shares = ", ".join(f"{act} {count / len(messages):.0%}" for act, count in acts.most_common())
            self._console.print(Padding(Text(shares, "cyan"), (0, 2), expand=False))
        if (table := _players(rows, messages, start, end)).row_count:
            self._console.print(Padding(table, (0, 2), expand=False))


def _players(rows: list[Prediction], messages: list[Prediction], start: Prediction, end: Prediction) -> Table:
    """Suspicion is each player's last score before their own team was shown."""
    acts: dict[str, Counter[str]] = {}
    for row in messages:
        acts.setdefault(row["player"], Counter())[row["act"]] += 1
    suspicion: dict[str, float] = {}
    personality: dict[str, dict[str, float]] = {}
    fates: dict[str, str] = {}
    teams: dict[str, str] = {}
    for row in rows:
        if row["type"] == "elimination":
            fates[row["player"]] = {"vote": "voted out", "night": "killed"}.get(row["cause"], "left")
        elif row["type"] == "join":
            fates.pop(row["player"], None)
        if row.get("team"):
            teams[row["player"]] = row["team"]
        suspicion |= {player: score for player, score in row.get("suspicion", {}).items() if player not in teams}
        personality |= row.get("personality", {})
    teams |= end.get("teams") or {}

    players = list(suspicion or (player for player in acts if player))
    players.sort(key=lambda player: (-suspicion.get(player, 0), -acts.get(player, Counter()).total()))
    names = start.get("names") or {}
    columns: dict[str, list[str]] = {
        "player": [_name(names.get(player, player)) for player in players],
        "lines": [f"{acts.get(player, Counter()).total():,}" for player in players],
        "mostly": [acts[player].most_common(1)[0][0] if player in acts else "" for player in players],
        "suspicion": [_bar(suspicion[player]) if suspicion else "" for player in players],
        "team": [teams.get(player, "") for player in players],
        "fate": [fates.get(player, "") for player in players],
        "seems": [_traits(personality.get(player, {})) if not suspicion else "" for player in players],
    }
    columns = {title: cells[:_PLAYERS_SHOWN] for title, cells in columns.items() if any(cells)}
    hidden = len(players) - _PLAYERS_SHOWN
    table = Table(*columns, box=None, pad_edge=False, caption=f"and {hidden:,} more" if hidden > 0 else None)
    for cells in zip(*columns.values(), strict=True):
        table.add_row(*map(Text, cells))
    return table


def _name(player: str) -> str:
    return visible(player[:_NAME_WIDTH])


def _bar(probability: float) -> str:
    return f"{probability:>4.0%} {'#' * round(probability * _BAR_WIDTH)}"


def _traits(personality: dict[str, float]) -> str:
    return ", ".join(f"{trait} {score:.0%}" for trait, score in Counter(personality).most_common(2))


def _described(row: Prediction) -> str:
    if row["type"] == "vote":
        return f"{row['player']} -> {row['target'] or 'nobody'}"
    words = (row.get(field) for field in ("player", "phase", "action", "object", "target", "name", "team", "winner"))
    return " ".join([*filter(None, words), *(row.get("players") or ())])


def _judged(verdicts: list[Verdict]) -> Text:
    rounds = sum(verdict.rounds for verdict in verdicts)
    model = sum(verdict.model_hits for verdict in verdicts)
    village = sum(verdict.village_hits for verdict in verdicts)
    chance = sum(verdict.chance * verdict.rounds for verdict in verdicts)
    return Text(
        f"Wolves found in {counted(rounds, 'vote')}: the model's top suspect {round(model, 1):,g}, "
        f"the village {village:,}, guessing {chance:,.1f}."
    )
