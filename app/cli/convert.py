"""`tellstream convert`: chat archives to events."""

from contextlib import suppress
from pathlib import Path

import click

from ...streams.archives.options import ReadOptions
from .archive_options import (
    ARCHIVE,
    NothingDone,
    archive_options,
    clear_failures,
    conclude,
    left_out_option,
)
from .output_files import OutputFile, outputs_given

_EVENTS = OutputFile(made_of=("game", "seq", "file", "line"), allow_dash=True)


@click.command("convert")
@click.argument("paths", metavar="FILE...", nargs=-1, required=True, type=ARCHIVE)
@click.option(
    "-o", "--output", type=_EVENTS, default="-", help="A .jsonl, .jsonl.gz, .csv, .tsv, .xlsx or .parquet file."
)
@left_out_option
@archive_options
def command(paths: tuple[Path, ...], output: Path, left_out: Path | None, reading: ReadOptions) -> None:
    """Turn chat archives into events, for `train` or for Kafka.

    FILE is an archive, a folder of them, or - for standard input. The exit status is 0 if all was read, 1 if some
    was rejected and the rest converted, and 2 if nothing could be done.
    """
    from ...streams.archives.reading import Archives
    from ...streams.replay.outputs import open_output
    from ...streams.replay.sifting import well_formed
    from ..terminal.reading import is_screen, progress, reporting_tally

    written = 0
    with clear_failures(), reporting_tally(left_out) as tally:
        archives = Archives(paths, reading, tally, outputs_given())
        with (
            suppress(NothingDone),
            open_output(output, predictions=False, always_place=True) as write,
            progress(archives.batches(), archives, archives.files, wanted=not is_screen(output)) as batches,
        ):
            for batch in batches:
                if (batch := well_formed(batch, tally)).events:
                    write(batch)
                    written += len(batch.events)
            if not written:
                raise NothingDone
    conclude(tally, written, "written")
