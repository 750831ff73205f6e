"""`tellstream replay`: chat archives to predictions."""

from typing import TYPE_CHECKING

import click

from ...streams.files import STANDARD_STREAM
from .archive_options import ARCHIVE, OUTPUT, archive_files, archive_options, clear_failures, conclude, left_out_option
from .options import model_options

if TYPE_CHECKING:
    pass


@click.command("replay")
@click.argument("paths", metavar="FILE...", nargs=-1, required=True, type=ARCHIVE)
@click.option("-o", "--output", type=OUTPUT, help="A .jsonl, .jsonl.gz, .csv, .tsv, .xlsx or .parquet file.")
@left_out_option
@model_options
@archive_options
def command(paths, output, left_out, model, reading) -> None:
    """Analyse chat archives."""
    from ...streams.archives.reading import Archives
    from ...streams.replay.outputs import open_output
    from ...streams.replay.replayer import Replayer
    from ...streams.replay.sifting import accepted
    from ..terminal.reading import reporting_tally
    from .warm_up import warm_up

    written = 0
    with clear_failures(), reporting_tally(left_out) as tally:
        files = archive_files(paths, reading, tally, output, left_out)
        warm_up(model)
        with open_output(output or STANDARD_STREAM, predictions=True) as write:
            for batch, outcomes in Replayer(model).run(Archives(reading, tally).batches(files)):
                if (batch := accepted(batch, outcomes, tally)).events:
                    write(batch)
                    written += len(batch.events)
            if not written:
                conclude(tally, 0, "analysed")
    conclude(tally, written, "analysed")
