"""`tellstream replay`: chat archives to predictions, or to Kafka."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from ...streams.archives.options import ReadOptions
from .archive_options import ARCHIVE, archive_options, clear_failures, conclude, left_out_option
from .kafka_options import publish_options
from .options import Duration, Failure, model_options
from .output_files import OutputFile, outputs_given

if TYPE_CHECKING:
    from ...streams.kafka.settings import KafkaSettings

_FOR_ANALYSIS = ("output", "report", "line_numbers", "transcript", "jobs", "learn", "save_model")
_FOR_THE_MODEL = ("folder", "coders", "profile", "policy")
_PREDICTIONS = OutputFile(made_of=("n", "model"), allow_dash=True)
_PAGE = OutputFile(".html", ".htm", allow_dash=True)


@click.command("replay")
@click.argument("paths", metavar="FILE...", nargs=-1, required=True, type=ARCHIVE)
@click.option("-o", "--output", type=_PREDICTIONS, help="A .jsonl, .jsonl.gz, .csv, .tsv, .xlsx or .parquet file.")
@click.option("--report", type=_PAGE, metavar="OUT.html", help="Also write a self-contained page about each game.")
@click.option("--line-numbers", is_flag=True, help="Add `file` and `line` to the predictions of JSON Lines events too.")
@left_out_option
@click.option("--transcript", is_flag=True, help="On a terminal, show every line, even of a long archive.")
@click.option("-j", "--jobs", type=click.IntRange(0, 256), metavar="N", default=1, help="Processes; 0 for every core.")
@click.option("--learn", is_flag=True, help="Learn from finished games and labels, for the games that follow.")
@click.option("--save-model", type=click.Path(file_okay=False, path_type=Path), help="Keep what --learn has learned.")
@click.option("--pace", is_flag=True, help="Keep the gaps between each game's events, as it was played.")
@click.option("--speed", type=click.FloatRange(0, min_open=True), metavar="X", help="Like --pace, X times as fast.")
@click.option("--max-pause", type=Duration(), default="1m", help="The longest wait under --pace.")
@archive_options
@model_options
@publish_options
def command(
    paths: tuple[Path, ...],
    reading: ReadOptions,
    kafka: "KafkaSettings | None",
    left_out: Path | None,
    pace: bool,
    speed: float | None,
    max_pause: float,
    **analysis: Any,
) -> None:
    """Analyse chat archives, or with --kafka publish them for the workers.

    FILE is events as JSON Lines, a table, a transcript, an IRC or game log, a chat app's export, a folder or zip of
    these, or - for standard input; .gz too. Predictions go to standard output as JSON Lines, and a terminal gets a
    readable view.

    The exit status is 0 if all was read, 1 if some was rejected and the rest analysed, and 2 if nothing could be done.
    """
    from ...streams.archives.reading import Archives
    from ...streams.replay.pacing import paced
    from ..terminal.reading import progress, reporting_tally, say

    _refuse_clashes(bool(kafka), analysis)
    with clear_failures(), reporting_tally(left_out) as tally:
        archives = Archives(paths, reading, tally, outputs_given())
        files, batches = archives.files, archives.batches()
        if pace or speed:
            batches = paced(batches, speed or 1.0, max_pause)
        if kafka:
            from ...streams.replay.publishing import publish

            with progress(batches, archives, files, wanted=True) as batches:
                done = publish(batches, kafka, tally, say)
        else:
            from .replay_analysis import Analysis

            folder = click.get_current_context().params["folder"]
            done = Analysis(**analysis, model_folder=folder, live=bool(pace or speed)).run(batches, archives, files)
    conclude(tally, done, f"published to {kafka.events}" if kafka else "analysed")


def _refuse_clashes(publishing: bool, analysis: dict[str, Any]) -> None:
    context = click.get_current_context()
    for option in context.command.params if publishing else ():
        given = context.get_parameter_source(option.name or "") is ParameterSource.COMMANDLINE
        if given and option.name in _FOR_ANALYSIS + _FOR_THE_MODEL:
            raise Failure(f"{option.opts[-1]} does not go with --kafka, since the workers do the analysis")
    if analysis["learn"] and analysis["jobs"] != 1:
        raise Failure("--learn does not go with --jobs, since each game's model depends on the games before it")
    if analysis["save_model"] and not analysis["learn"]:
        raise Failure("--save-model needs --learn")
