"""The files that commands write. None may replace an input, another output or a chat log."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import filter as matching
from pathlib import Path
from typing import Any

import click

from ...streams.archives.options import ReadOptions
from ...streams.files import STANDARD_STREAM
from .options import Failure


class OutputFile(click.Path):
    """Checked before the work starts, which can take minutes.

    `made_of` are patterns for fields that this output always has, by which an earlier one is told from a chat log.
    """

    def __init__(self, *suffixes: str, made_of: tuple[str, ...] = (), allow_dash: bool = False) -> None:
        super().__init__(dir_okay=False, writable=True, allow_dash=allow_dash, path_type=Path)
        self.made_of = made_of
        self._suffixes = suffixes

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        path = Path(str(super().convert(value, param, ctx)))
        if not path.parent.is_dir():
            self.fail(f"the folder {path.parent} does not exist", param, ctx)
        suffix = Path(path.name.lower().removesuffix(".gz")).suffix
        is_stream = path == STANDARD_STREAM or (path.exists() and not path.is_file())
        if self._suffixes and suffix not in self._suffixes and not is_stream:
            self.fail(f"{path.name} must end in {' or '.join(self._suffixes)}", param, ctx)
        return path


def outputs_given() -> dict[Path, OutputFile]:
    """Those of the running command."""
    return {path: kind for kind, path in _paths_given() if isinstance(kind, OutputFile)}


def refuse_overwriting(reading: ReadOptions, *text_columns: str) -> None:
    """Every path that the running command was given is an input, unless its type is `OutputFile`."""
    given = list(_paths_given())
    inputs = [path for kind, path in given if not isinstance(kind, OutputFile)]
    taken = {_identity(file) for path in inputs for file in _files_read(path)}
    for kind, path in given:
        if not isinstance(kind, OutputFile) or path == STANDARD_STREAM or (path.exists() and not path.is_file()):
            continue
        if _identity(path) in taken:
            raise Failure(f"{path} is already an input or an output; choose another name")
        taken.add(_identity(path))
        if path.exists() and _is_chat_log(path, kind, reading, text_columns):
            raise Failure(f"{path} holds chat or labels that this command did not write; remove it, or use a new name")


def _paths_given() -> Iterator[tuple[click.ParamType, Path]]:
    context = click.get_current_context()
    for option in context.command.params:
        value = context.params.get(option.name or "")
        for item in value if isinstance(value, tuple) else [value]:
            if isinstance(item, Path) or (item and isinstance(option.type, click.Path | click.File)):
                yield option.type, Path(item.name if isinstance(option.type, click.File) else item)


def _files_read(path: Path) -> list[Path]:
    """A folder's archives are guarded as chat logs, so that an earlier output among them can be replaced."""
    if (path / "manifest.json").is_file():
        return [file for file in path.rglob("*") if file.suffix in (".json", ".npz", ".msgpack")]
    return [path]


def _identity(path: Path) -> object:
    """The same under every name of a file: a link, another letter case, or `-` with the file redirected to it."""
    with suppress(OSError, ValueError):
        status = os.fstat(sys.stdin.fileno()) if path == STANDARD_STREAM else path.stat()
        return status.st_dev, status.st_ino
    return os.path.realpath(path)


def _is_chat_log(path: Path, kind: OutputFile, reading: ReadOptions, text_columns: tuple[str, ...]) -> bool:
    from ...streams.archives.contents import chat_fields
    from ...streams.archives.finding import is_label_file

    if is_label_file(path):
        return True
    # Outputs are UTF-8 and have a format of their own, whatever the inputs are.
    plain = ReadOptions(player_column=reading.player_column, text_column=reading.text_column)
    fields = chat_fields(path, plain, text_columns)
    return fields is not None and not (kind.made_of and all(matching(fields, name) for name in kind.made_of))
