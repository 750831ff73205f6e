"""`tellstream explain`: the evidence behind one player's score."""

from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING

import click
import msgspec

from ...models.experiments.results import ResultTable
from ...schemas.codec import encode, joined
from ...schemas.events import Message
from ...schemas.explanations import Explanation
from ...streams.archives.options import ReadOptions
from ...streams.views.claims import Entry, board_of
from .archive_options import ARCHIVE, archive_options, read_labelled_games
from .options import Failure, model_options
from .printing import print_json, print_tables, visible
from .warm_up import warm_up

if TYPE_CHECKING:
    from ...models.base.model import Model


@click.command()
@click.argument("file", type=ARCHIVE)
@click.option("--player", required=True, help="Whose score to explain.")
@click.option("--game", help="Which game, if the file has several.")
@click.option("--at", "n", type=click.IntRange(min=0), metavar="N", help="Stop at this event.  [default: the last]")
@click.option("--limit", type=click.IntRange(min=1), default=12, help="How many events to list.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@archive_options
@model_options
def command(
    file: Path,
    player: str,
    game: str | None,
    n: int | None,
    limit: int,
    as_json: bool,
    reading: ReadOptions,
    model: "Model",
) -> None:
    """Show the lines, words, votes and reveals that moved a player's suspicion, and the game's claims."""
    from ...models.analyzer.engine import Engine
    from ...models.deception.explain import explain

    warm_up(model)
    games = {found.id: found for found in read_labelled_games([file], reading)}
    if game is None and len(games) == 1:
        (game,) = games
    if game not in games:
        raise Failure(visible(f"name one of the file's {len(games)} games with --game: {', '.join(list(games)[:10])}"))
    try:
        explanation = explain(games[game].history, model, player, n, limit)
    except ValueError as error:
        speakers = {event.player for _, event in games[game].history if isinstance(event, Message) and event.player}
        raise Failure(visible(f"{error}; the speakers are {', '.join(sorted(speakers)[:30])}")) from None
    steps = takewhile(lambda step: step.n <= explanation.n, model.derived(Engine).rerun(games[game].history))
    claims = board_of(joined(encode(step.event), encode(step.analysis)) for step in steps)
    if as_json:
        print_json(msgspec.to_builtins(explanation) | {"claims": msgspec.to_builtins(claims)})
    else:
        print_tables([*_tables(explanation), *([_board(claims)] if claims else [])])


def _board(claims: list[Entry]) -> ResultTable:
    def outcome(entry: Entry) -> str:
        if entry.because:
            return f"see {', '.join(map(str, entry.because))}"
        verdict = [] if entry.true is None else ["true" if entry.true else "false"]
        return ", ".join(verdict + [f"withdrawn at {entry.withdrawn}"] * (entry.withdrawn is not None))

    return ResultTable("Claims", ("n", "What", "Outcome"), [(entry.n, entry.text, outcome(entry)) for entry in claims])


def _tables(why: Explanation) -> list[ResultTable]:
    rows = [
        (item.n, f"{item.change:+.3f}", item.summary, ", ".join(f"{w.word} {w.change:+.3f}" for w in item.words))
        for item in why.evidence
    ]
    title = f"{why.player} in {why.game}: from {why.start:.3f} to {why.score:.3f} by event {why.n}"
    cues = [(cue.name, cue.value, cue.table) for cue in why.cues]
    return [
        ResultTable(title, ("n", "Change", "Event", "Words"), rows, f"All other events: {why.rest:+.3f}"),
        ResultTable("Cues", ("Cue", why.player, "Table"), cues, "" if cues else "They have not spoken.", decimals=2),
    ]
