"""Finds the archives in the files and folders that a user names."""

import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from ..files import STANDARD_STREAM, suffix_of
from .parts import oldest_parts_first
from .tally import Tally

_ARCHIVE_SUFFIXES = {
    *(".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet"),
    *(".txt", ".log", ".weechatlog", ".zip", ""),
}
_LABEL_FILE = re.compile(r"\.(acts|moves|checkpoints)\.jsonl(\.gz)?$", re.IGNORECASE)
_SLACK_LISTS = "users org_users channels groups mpims dms integration_logs canvases lists content_flags".split()
# By a file that marks an export's folder: the files beside it that describe the chat, and hold none.
_COMPANIONS = {
    **dict.fromkeys(("users.json", "channels.json"), (*_SLACK_LISTS, "file_conversations", "huddle_transcripts")),
    **dict.fromkeys(("utterances.jsonl", "utterances.json"), ("speakers", "users", "conversations", "corpus", "index")),
}
_ABOUT_FILE = re.compile(r"(readme|licen[cs]e|copying|notice|sources)(\.|$)|~\$", re.IGNORECASE)


def find_archives(paths: Sequence[Path], tally: Tally, in_use: Collection[Path] = ()) -> list[Path]:
    """Each file once. A folder gives its files in natural order, at any depth, except those `in_use` by the command."""
    taken = {path.resolve() for path in in_use}
    found: dict[Path, Path] = {}
    for path in paths:
        if path != STANDARD_STREAM and path.is_dir():
            files = list(archives_in(path, path, tally, taken))
            if not files:
                tally.fail(str(path), f"{path}: the folder holds no chat archive")
        elif len(paths) > 1 and is_label_file(path):
            files = []
            tally.skip(str(path), None, "label file")
        else:
            files = [path]
        for file in files:
            found.setdefault(file.resolve(), file)
    return oldest_parts_first(found.values())


def is_label_file(path: Path) -> bool:
    return bool(_LABEL_FILE.search(path.name))


def has_archive_name(path: Path) -> bool:
    return suffix_of(path) in _ARCHIVE_SUFFIXES and not _ABOUT_FILE.match(path.name)


def archives_in(folder: Path, shown: Path, tally: Tally, taken: Collection[Path] = ()) -> Iterator[Path]:
    """`shown` is what messages call the folder."""
    for file in sorted(folder.rglob("*"), key=_natural_order):
        if file.is_dir() or any(part.startswith(".") for part in file.relative_to(folder).parts):
            continue
        place = str(shown / file.relative_to(folder))
        if file.resolve() in taken:
            tally.skip(place, None, "file that an option names")
        elif is_label_file(file):
            tally.skip(place, None, "label file")
        elif _is_companion(file):
            tally.skip(place, None, "file that describes an export")
        elif not (has_archive_name(file) and file.is_file()):
            tally.skip(place, None, "file whose name is not an archive's")
        else:
            yield file


def _is_companion(file: Path) -> bool:
    marks = [mark for mark, names in _COMPANIONS.items() if file.stem in names and file.suffix == ".json"]
    return any(file.with_name(mark).exists() for mark in marks)


def _natural_order(path: Path) -> list[str | int]:
    """Puts game2 before game10."""
    return [int(part) if place % 2 else part for place, part in enumerate(re.split(r"([0-9]+)", path.as_posix()))]
