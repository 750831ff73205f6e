"""Tells the user, on standard error, how the reading of archives is going and how it went."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ...schemas.codec import encode
from ...streams.archives.reading import Archives
from ...streams.archives.source import Batch
from ...streams.archives.tally import LeftOut, Skips, Tally
from ...streams.files import STANDARD_STREAM, atomic_output

_BYTES_SHOWN = 1000
_BAR_FROM_BYTES = 256 * 1024


def say(text: str) -> None:
    """One line, in which users' text cannot steer the terminal."""
    if not text.isprintable():
        from ..cli.printing import visible

        text = visible(text)
    # Through `sys.stderr` as it is now, which a progress bar replaces in order to stay below the text.
    print(text, file=sys.stderr)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@contextmanager
def reporting_tally(left_out_file: Path | None = None) -> Iterator[Tally]:
    """A tally that prints each rejection at once, and lists everything left out in `left_out_file`."""
    with ExitStack() as stack:
        file = stack.enter_context(atomic_output(left_out_file)) if left_out_file else None

        def report(item: LeftOut) -> None:
            if item.rejected:
                _say_rejected(item)
            if file:
                name, reason = (text.encode(errors="replace").decode() for text in (item.file, item.reason))
                fate = "rejected" if item.rejected else "skipped"
                raw = item.raw.decode(errors="backslashreplace")
                file.write(
                    encode({"file": name, "line": item.line, "fate": fate, "reason": reason, "raw": raw}) + b"\n"
                )

        yield Tally(report)


def _say_rejected(item: LeftOut) -> None:
    if item.line is None:
        for line in f"Error: {item.reason}".split("\n"):
            say(line)
        return
    raw = item.raw[:_BYTES_SHOWN].decode(errors="backslashreplace") + "..." * (len(item.raw) > _BYTES_SHOWN)
    say(f"{item.file}:{item.line}: rejected: {item.reason}{': ' * bool(raw)}{raw}")


def say_summary(tally: Tally, done: str) -> None:
    """`done` says what became of the events, such as `12 predictions`."""
    files = ", ".join(f"{count:,} {name}" for name, count in tally.formats.items())
    skipped = sum(skips.count for skips in tally.skipped.values())
    failed = f", {counted(tally.failed_files, 'file')} not read in full" if tally.failed_files else ""
    read = f"{counted(tally.events, 'event')} from {counted(tally.formats.total(), 'file')}"
    formats = f" ({files})" if files else ""
    say(f"Read {read}{formats}: {done}, {skipped:,} skipped, {tally.rejected:,} rejected{failed}.")
    for reason, skips in tally.skipped.items():
        say(f"  skipped {skips.count:,}: {reason} ({_places(skips)})")
    for remark, places in tally.notes.items():
        say(f"  note: {remark} ({_places(places)})")


def _places(skips: Skips) -> str:
    spelled, last_file = [], None
    for file, line in skips.first_places:
        spelled.append(file if line is None else str(line) if file == last_file else f"{file}:{line}")
        last_file = file
    return ", ".join(spelled + ["..."] * (skips.count > len(spelled)))


@contextmanager
def progress(
    batches: Iterator[Batch], archives: Archives, files: Sequence[Path], wanted: bool
) -> Iterator[Iterator[Batch]]:
    """Gives the batches back. As they are taken, a bar moves on a terminal, if the input is large."""
    total = stored_size(files)
    if not (wanted and sys.stderr.isatty() and total >= _BAR_FROM_BYTES):
        yield batches
        return
    from rich import progress as bars
    from rich.console import Console

    columns = (bars.BarColumn(), bars.TaskProgressColumn(), bars.DownloadColumn(), bars.TimeRemainingColumn())
    with bars.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=total)

        def advancing() -> Iterator[Batch]:
            for batch in batches:
                bar.update(task, completed=archives.bytes_read)
                yield batch

        yield advancing()


def is_screen(output: Path | None) -> bool:
    """Whether this output would be written over a progress bar."""
    return output == STANDARD_STREAM and sys.stdout.isatty()


def stored_size(files: Sequence[Path]) -> int:
    return sum(file.stat().st_size for file in files if file.is_file())
