"""`tellstream code`: learns a coding scheme from coded messages, and applies it to the rest."""

import os
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..studies.options import (
    NEW_FOLDER,
    TABLE,
    json_option,
    reads_tables,
    report_option,
    save_model,
    seed_option,
    show,
    table_output_option,
)
from .options import FOLDER, Command, Failure

if TYPE_CHECKING:
    from ...models.studies.coding.train import CodingTask
    from ..studies.coded_sheet import CodedSheet

# Below this many messages times runs, starting other processes takes longer than it saves.
_WORTH_PROCESSES = 30_000


@click.group("code")
def command() -> None:
    """Code messages by example.

    TABLE is a CSV, TSV or Excel file with a row per message. A blank code means that the message is not coded yet.
    """


def _options(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def add(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return add


_sheet_options = _options(
    click.argument("path", metavar="TABLE", type=TABLE),
    click.option("--text", required=True, metavar="COLUMN", help="The column of messages."),
    click.option("--label", required=True, metavar="COLUMN", help="The column of human codes."),
    click.option("--unclassified", multiple=True, metavar="CODES", help="Codes not to learn, such as -1,-2."),
    click.option(
        "--where", multiple=True, metavar="CONDITION", help="Use only rows with game=A,B, game!=C or round>=2."
    ),
    click.option("--language", metavar="NAME", help="Such as english, german or none.  [default: recognised]"),
    click.option("--stop-words", multiple=True, metavar="WORDS", help="More words to ignore, such as x,y."),
    click.option("--stop-words-file", type=click.File(encoding="utf-8-sig"), help="A text file of such words."),
    click.option(
        "--method",
        type=click.Choice(["blend", "forest"]),
        default="blend",
        help="The default coder, or the paper's random forest.",
    ),
    click.option("--min-count", type=click.IntRange(1), default=5, help="The paper's forests drop rarer tokens."),
    click.option("--trees", type=click.IntRange(1, 5000), default=500, help="In each of the paper's forests."),
    seed_option,
)
_fold_options = _options(
    click.option("--folds", type=click.IntRange(2), default=10, help="For cross-validation."),
    click.option("--balance", metavar="COLUMN", help="Spread each of its values evenly over the folds."),
    click.option("--group", metavar="COLUMN", help="Keep each of its values, such as a subject, within one fold."),
)


def _read(options: dict[str, Any], needs_labels: bool = True) -> "CodedSheet":
    from ..studies.coded_sheet import CodedSheet, Layout
    from .printing import visible

    if options.get("balance") and options.get("group"):
        raise Failure("the folds are either balanced or grouped; give --balance or --group, not both")
    layout = Layout(**{field.name: options[field.name] for field in fields(Layout) if field.name in options})
    sheet = CodedSheet(options["path"], layout, options["encoding"], needs_labels=needs_labels)
    for remark in sheet.remarks():
        click.echo(visible(remark), err=True)
    return sheet


def _lesson(sheet: "CodedSheet", options: dict[str, Any]) -> "CodingTask":
    messages = sheet.messages()

    from ...models.studies.coding.messages import Settings
    from ...models.studies.coding.tokens import language_called, recognise_language, words
    from ...models.studies.coding.train import CodingTask

    language = language_called(options["language"]) if options["language"] else recognise_language(messages.texts)
    listed = [*options["stop_words"], *(options["stop_words_file"] or ())]
    rest = {name: options[name] for name in ("method", "min_count", "trees", "folds", "seed") if name in options}
    return CodingTask(messages, Settings(language, sorted(set(words(" ".join(listed)))), **rest))


@command.command()
@_sheet_options
@_fold_options
@click.option("--treatment", metavar="COLUMN", help="Compare human and computer averages for each of its values.")
@click.option("--second-coder", metavar="COLUMN", help="Another person's codes, to report their kappa too.")
@click.option("--permutations", type=click.IntRange(0), default=100, help="Shuffles in the permutation test.")
@click.option("--permutation-trees", type=click.IntRange(1, 5000), default=20, help="Trees a forest in that test.")
@click.option("--quick", is_flag=True, help="Only the chosen method's agreement with the human codes.")
@click.option("--jobs", type=click.IntRange(1), help="Processes to use.  [default: up to 8 for a long run]")
@report_option
@json_option
@reads_tables
def evaluate(
    permutations: int,
    permutation_trees: int,
    quick: bool,
    jobs: int | None,
    report: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Cross-validate the default coder and the paper's forests against the human codes."""
    sheet = _read(options)
    lesson = _lesson(sheet, options)

    from ...models.studies.coding import evaluation, published
    from ...models.studies.coding.findings import Finding
    from .printing import progress_bar

    long_run = len(sheet.coded) * (10 if quick else 20 + permutations) > _WORTH_PROCESSES
    jobs = jobs or (min(os.cpu_count() or 1, 8) if long_run else 1)
    findings = evaluation.evaluate(
        lesson, evaluation.Effort(quick, permutations, permutation_trees, jobs), progress_bar
    )
    findings.details.insert(0, Finding(sheet.summary()))
    if not quick and published.is_the_papers(sheet.sheet.columns, len(sheet.texts)):
        findings.details.insert(2, published.beside_the_paper(sheet.sheet.column, options["seed"]))
    show(findings, f"Machine coding: {options['label']} in {options['path'].name}", as_json, report)


@command.command()
@_sheet_options
@click.option("-o", "--output", type=NEW_FOLDER, default="coder", help="The folder to write.")
@reads_tables
def train(output: Path, **options: Any) -> None:
    """Write a coder for `apply --model`, and for --coder NAME=DIR on a stream."""
    from .printing import visible

    sheet = _read(options)
    save_model(_lesson(sheet, options).coder().files(), output)
    click.echo(visible(f"Wrote {output}, learned from {len(sheet.coded)} messages. {sheet.summary().note}"), err=True)


@command.command()
@_sheet_options
@_fold_options
@click.option("--model", "folder", type=FOLDER, help="A folder from `code train`.  [default: learn from TABLE]")
@click.option("--check-below", type=click.FloatRange(0, 1), default=0.7, help="Mark new codes with less confidence.")
@table_output_option("*_machine*")
@reads_tables
def apply(folder: Path | None, check_below: float, output: Path, **options: Any) -> None:
    """Write the table with the computer's code, its confidence and the rows to check. Human codes are kept."""
    from ...models.base.model import Model
    from ...models.studies.coding.coder import Coder
    from ..studies import verdicts
    from .printing import progress_bar

    sheet = _read(options, needs_labels=folder is None)
    if folder:
        coder, held_out = Coder.from_files(Model.load(folder).parts), {}
    else:
        lesson = _lesson(sheet, options)
        with progress_bar("Cross-validating") as progress:
            result = lesson.cross_validate(lesson.settings.method, progress=progress)
        coder, held_out = lesson.coder(), dict(zip(sheet.coded, result.scores, strict=True))
    added = list(verdicts.verdicts(sheet, coder, held_out, check_below))
    sheet.sheet.write_with(output, [f"{options['label']}_{name}" for name in verdicts.ADDED], added)
    click.echo(verdicts.summary(sheet, added), err=True)
