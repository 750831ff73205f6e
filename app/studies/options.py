"""What `tellstream code` and `tellstream oneshot` share."""

import functools
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ...streams.archives.options import ReadOptions
from ..cli.archive_options import encoding_option
from ..cli.options import Command, Failure
from ..cli.output_files import OutputFile, refuse_overwriting

if TYPE_CHECKING:
    from ...models.studies.coding.findings import Findings

TABLE = click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)
NEW_FOLDER = click.Path(file_okay=False, path_type=Path)

seed_option = click.option("--seed", type=click.IntRange(0, 2**31), default=0, help="For every random choice.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
report_option = click.option(
    "--report",
    type=OutputFile(".html", ".htm"),
    metavar="OUT.html",
    help="Also write one page of tables and plots.",
)


def table_output_option(added: str) -> Callable[[Command], Command]:
    """`added` is a pattern for the name of a column that the command adds to a table."""
    return click.option(
        "-o",
        "--output",
        type=OutputFile(made_of=(added,), allow_dash=True),
        default="-",
        show_default="standard output",
        help="A .csv, .tsv or .xlsx file.",
    )


def reads_tables(command: Command) -> Command:
    """Adds --encoding, guards the outputs, and turns what is wrong with a user's files into a plain message."""

    @encoding_option
    @functools.wraps(command)
    def guarded(**options: Any) -> Any:
        refuse_overwriting(ReadOptions(), *filter(None, [options.get("text")]))
        try:
            return command(**options)
        except BrokenPipeError:
            raise
        except (ValueError, OSError) as error:
            from ..cli.printing import visible

            raise Failure(visible(str(error))) from None

    return guarded


def show(findings: "Findings", title: str, as_json: bool, report: Path | None) -> None:
    from ..cli.printing import print_json, print_tables

    if as_json:
        print_json(findings.as_json())
    else:
        print_tables(findings.tables)
    if report:
        from .report import write_report

        write_report(report, title, findings)


def save_model(files: Mapping[str, bytes], folder: Path) -> None:
    """Replaces an earlier model of the same kind, and nothing else."""
    from ...models.base.model import MANIFEST, Model, ModelError

    if (folder / MANIFEST).exists():
        try:
            same_kind = not Model.load(folder).parts.keys().isdisjoint(files)
        except ModelError:
            same_kind = False
        if not same_kind:
            raise Failure(f"{folder} holds another kind of model, or a damaged one; choose another folder")
    Model(files).save(folder)
