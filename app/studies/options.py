"""What `tellstream code` and `tellstream oneshot` share."""

import functools
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..cli.archive_options import encoding_option
from ..cli.options import Command, Failure

if TYPE_CHECKING:
    from ...models.studies.coding.findings import Findings

TABLE = click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)
NEW_FOLDER = click.Path(file_okay=False, path_type=Path)


class OutputFile(click.Path):
    """Checked before the work starts, which can take minutes."""

    def __init__(self, *suffixes: str, allow_dash: bool = False) -> None:
        super().__init__(dir_okay=False, writable=True, allow_dash=allow_dash, path_type=Path)
        self._suffixes = suffixes

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        path = Path(str(super().convert(value, param, ctx)))
        if not path.parent.is_dir():
            self.fail(f"the folder {path.parent} does not exist", param, ctx)
        if self._suffixes and path.suffix.lower() not in self._suffixes:
            self.fail(f"{path.name} must end in {' or '.join(self._suffixes)}", param, ctx)
        return path


seed_option = click.option("--seed", type=click.IntRange(0, 2**31), default=0, help="For every random choice.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
report_option = click.option(
    "--report",
    type=OutputFile(".html", ".htm"),
    metavar="OUT.html",
    help="Also write one page of tables and plots.",
)
table_output_option = click.option(
    "-o",
    "--output",
    type=OutputFile(allow_dash=True),
    default="-",
    show_default="standard output",
    help="A .csv, .tsv or .xlsx file.",
)


def reads_tables(command: Command) -> Command:
    """Adds --encoding, and turns what is wrong with a user's files into a plain message."""

    @encoding_option
    @functools.wraps(command)
    def guarded(**options: Any) -> Any:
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
