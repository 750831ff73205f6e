"""Puts the parts of an export that was split over several files in order of time."""

import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import groupby
from pathlib import Path

# Messenger's message_1.json is the newest. DiscordChatExporter gives its first part no number.
_MESSENGER_PART = re.compile(r"(message)_([0-9]{1,6})\.json")
_DISCORD_PART = re.compile(r"(.* \[[0-9]+\])(?: \[part ([0-9]{1,6})\])?\.json")
_POST_TIME = re.compile(rb'"timestamp":\s*"([^"]{19})')
_HEAD_BYTES = 64 * 1024


def is_part(path: Path) -> bool:
    return _part(path) is not None


def oldest_parts_first(files: Iterable[Path]) -> list[Path]:
    """Only the parts of one export that stand together change places."""
    ordered: list[Path] = []
    for _, group in groupby(files, lambda file: (file.parent, part[1]) if (part := _part(file)) else file):
        parts = sorted(group, key=lambda file: int(((part := _part(file)) and part[2]) or 1))
        ordered += reversed(parts) if len(parts) > 1 and _runs_backwards(parts[0], parts[-1]) else parts
    return ordered


def _part(path: Path) -> re.Match[str] | None:
    return _MESSENGER_PART.fullmatch(path.name) or _DISCORD_PART.fullmatch(path.name)


def _runs_backwards(first: Path, last: Path) -> bool:
    return bool(_MESSENGER_PART.fullmatch(first.name)) or _first_time(first) > _first_time(last) > b""


def _first_time(path: Path) -> bytes:
    with suppress(OSError), path.open("rb") as file:
        if found := _POST_TIME.search(file.read(_HEAD_BYTES)):
            return found[1]
    return b""
