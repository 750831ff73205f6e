"""Accounts for every line of every archive."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

PLACES_KEPT = 6


class LeftOut(NamedTuple):
    """A line that gave no event. `line` is None if it is a whole file."""

    file: str
    line: int | None
    reason: str
    rejected: bool
    raw: bytes = b""


@dataclass
class Skips:
    count: int = 0
    first_places: list[tuple[str, int | None]] = field(default_factory=list)


class Tally:
    """Skipped lines are not chat, such as joins or photos. Rejected lines look like lost chat, and are errors."""

    def __init__(self, on_left_out: Callable[[LeftOut], None] = lambda _: None) -> None:
        self.formats: Counter[str] = Counter()
        self.events = 0
        self.rejected = 0
        self.failed_files = 0
        self.skipped: dict[str, Skips] = defaultdict(Skips)
        self.notes: dict[str, Skips] = defaultdict(Skips)
        self._on_left_out = on_left_out

    @property
    def clean(self) -> bool:
        return not (self.rejected or self.failed_files)

    def skip(self, file: str, line: int | None, reason: str) -> None:
        _count(self.skipped[reason], file, line)
        self._on_left_out(LeftOut(file, line, reason, rejected=False))

    def reject(self, file: str, line: int, reason: str, raw: bytes = b"") -> None:
        self.rejected += 1
        self._on_left_out(LeftOut(file, line, reason, True, raw))

    def fail(self, file: str, reason: str) -> None:
        """The file, or the rest of it, could not be read. `reason` starts with the file's name."""
        self.failed_files += 1
        self._on_left_out(LeftOut(file, None, reason, rejected=True))

    def note(self, file: str, line: int | None, remark: str) -> None:
        """Something the user should know about how the file was read."""
        _count(self.notes[remark], file, line)


def _count(skips: Skips, file: str, line: int | None) -> None:
    skips.count += 1
    if len(skips.first_places) < PLACES_KEPT:
        skips.first_places.append((file, line))
