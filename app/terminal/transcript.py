"""Predictions as they come, one to a line, with everyone under the name that they have at that moment."""

from collections import defaultdict
from collections.abc import Iterable

from rich.console import Console
from rich.text import Text

from ...streams.views.game import GameView
from ...streams.views.rows import Row, read_row
from ..cli.printing import visible

_NAME_WIDTH = 32


class Transcript:
    def __init__(self, console: Console) -> None:
        self._console = console
        self._views: dict[str, GameView] = defaultdict(GameView)
        self._last_game: str | None = None

    def show(self, predictions: Iterable[bytes]) -> None:
        for row in map(read_row, predictions):
            if row.game != self._last_game:
                self._last_game = row.game
                self._console.print(Text(visible(row.game), "bold underline"))
            view = self._views[row.game]
            before = name_in(view, row.player)
            view.take(row)
            if row.type in ("message", "edit"):
                line = _spoken(row, view)
            else:
                line = Text(f"{row.type:>12}  {_described(row, view, before)}", "dim")
            self._console.print(line, soft_wrap=True)


def name_in(view: GameView, player: str | None) -> str:
    return "(anonymous)" if player is None else visible(view.name(player)[:_NAME_WIDTH])


def _spoken(row: Row, view: GameView) -> Text:
    notes = ((["edited"] * (row.type == "edit"), "dim"), (row.moves, "yellow"), (row.flags, "bold red"))
    return Text.assemble(
        (f"{row.act:>12}  ", "cyan"),
        (f"{name_in(view, row.player)}: ", "bold"),
        visible(row.text),
        *((f"  [{', '.join(words)}]", style) for words, style in notes if words),
    )


def _described(row: Row, view: GameView, former_name: str) -> str:
    who, target = (player and name_in(view, player) for player in (row.player, row.target))
    match row.type:
        case "private":
            return ""
        case "vote":
            return f"{who} -> {target or 'nobody'}"
        case "alias":
            return f"{who} takes the seat of {former_name}" if row.substitute else f"{former_name} is now {who}"
        case "delete":
            return f"the line with seq {row.of_seq}"
    roster = (name_in(view, player) for player in row.players or ())
    words = (who, row.phase, row.action, row.object, target, row.role, row.team, row.winner, *roster)
    return visible(" ".join(filter(None, words)))
