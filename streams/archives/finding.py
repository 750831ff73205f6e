"""Finds the archives in the files and folders that a user names."""

import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from ..files import STANDARD_STREAM, suffix_of
from .tally import Tally

_ARCHIVE_SUFFIXES = {
    *(".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods"),
    *(".txt", ".log", ".weechatlog", ""),
}
_LABEL_FILE = re.compile(r"\.(acts|moves|checkpoints)\.jsonl(\.gz)?$", re.IGNORECASE)
_ABOUT_FILE = re.compile(r"(readme|licen[cs]e|copying|notice|sources)(\.|$)|~\$", re.IGNORECASE)


def find_archives(paths: Sequence[Path], tally: Tally, in_use: Collection[Path] = ()) -> list[Path]:
    """Each file once. A folder gives its files in natural order, at any depth, except those `in_use` by the command."""
    taken = {path.resolve() for path in in_use}
    found: dict[Path, Path] = {}
    for path in paths:
        if path != STANDARD_STREAM and path.is_dir():
            files = list(_archives_in(path, taken, tally))
            if not files:
                tally.fail(str(path), f"{path}: the folder holds no chat archive")
        elif len(paths) > 1 and is_label_file(path):
            files = []
            tally.skip(str(path), None, "label file")
        else:
            files = [path]
        for file in files:
            found.setdefault(file.resolve(), file)
    return list(found.values())


def is_label_file(path: Path) -> bool:
    return bool(_LABEL_FILE.search(path.name))


def _archives_in(folder: Path, taken: set[Path], tally: Tally) -> Iterator[Path]:
    for file in sorted(folder.rglob("*"), key=_natural_order):
        if file.is_dir() or any(part.startswith(".") for part in file.relative_to(folder).parts):
            continue
        if file.resolve() in taken:
            tally.skip(str(file), None, "file that an option names")
        elif is_label_file(file):
            tally.skip(str(file), None, "label file")
        elif suffix_of(file) not in _ARCHIVE_SUFFIXES or _ABOUT_FILE.match(file.name) or not file.is_file():
            tally.skip(str(file), None, "file whose name is not an archive's")
        else:
            yield file


def _natural_order(path: Path) -> list[str | int]:
    """Puts game2 before game10."""
    return [int(part) if place % 2 else part for place, part in enumerate(re.split(r"([0-9]+)", path.as_posix()))]
