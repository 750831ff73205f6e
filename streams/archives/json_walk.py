"""Walks a JSON document of any size, a value at a time, knowing the line of each."""

import json
import re
from collections.abc import Iterator
from typing import Any, TypeVar

import msgspec

from .source import Source

_CHUNK = 256 * 1024
_MAX_VALUE = 8 * 1024 * 1024
_SKIPPED_PIECEMEAL = 4
_NOT_SPACE = re.compile(r"[^ \t\r\n]")
_decode = json.JSONDecoder(strict=False).raw_decode

T = TypeVar("T")


class JsonWalk:
    """After each step of `members` or `items`, take the value: with `value`, `skip`, `members` or `items`."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._file = source.text()
        self._text = ""
        self._at = 0
        self._counted_to = 0
        self._line = 1

    @property
    def line(self) -> int:
        """Where the next value starts."""
        self.peek()
        return self._count_lines()

    def peek(self) -> str:
        """The next character that is not a space, or "" at the end."""
        while not (found := _NOT_SPACE.search(self._text, self._at)):
            self._at = len(self._text)
            if not self._read_more():
                return ""
        self._at = found.start()
        return found[0]

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = _decode(self._text, self._at)
            except json.JSONDecodeError as error:
                fault_line = self._count_lines() + self._text.count("\n", self._at, error.pos)
                too_long = len(self._text) - self._at > _MAX_VALUE
                if too_long or not self._read_more():
                    cause = f"or a value is over {_MAX_VALUE // 2**20} MiB" if too_long else "or cut short"
                    raise self._source.error(f"the JSON is malformed, {cause}: {error.msg}", fault_line) from None
            except (RecursionError, ValueError):
                raise self._source.error("the JSON is nested too deeply, or holds a huge number", self.line) from None
            else:
                # A number near the end of the buffer may go on in the next chunk.
                if end + 2 < len(self._text) or not self._read_more():
                    self._at = end
                    return value

    def records(self, kind: type[T]) -> Iterator[tuple[int, T]]:
        """The items of an array, with their lines. One that is not a `kind` is rejected."""
        for _ in self.items():
            line, value = self.line, self.value()
            try:
                yield line, msgspec.convert(value, kind)
            except (msgspec.ValidationError, UnicodeEncodeError) as error:
                self._source.reject(line, str(error), value)

    def skip(self, depth: int = 0) -> None:
        opening = self.peek()
        if opening and opening in "{[" and depth < _SKIPPED_PIECEMEAL:
            for _ in self.members() if opening == "{" else self.items():
                self.skip(depth + 1)
        else:
            self.value()

    def members(self) -> Iterator[str]:
        for _ in self._separated("{", "}"):
            key = self.value()
            self._expect(":")
            yield str(key)

    def items(self) -> Iterator[None]:
        return self._separated("[", "]")

    def _separated(self, opening: str, closing: str) -> Iterator[None]:
        self._expect(opening)
        while self.peek() != closing:
            yield
            if self.peek() != closing:
                self._expect(",")
        self._at += 1

    def _expect(self, mark: str) -> None:
        if (found := self.peek()) != mark:
            problem = f"is malformed: expected {mark!r}, found {found!r}" if found else "is cut short"
            raise self._source.error(f"the JSON {problem}", self.line)
        self._at += 1

    def _count_lines(self) -> int:
        self._line += self._text.count("\n", self._counted_to, self._at)
        self._counted_to = self._at
        return self._line

    def _read_more(self) -> bool:
        if not (more := self._file.read(max(_CHUNK, len(self._text) - self._at))):
            return False
        self._count_lines()
        self._text = self._text[self._at :] + more
        self._at = self._counted_to = 0
        return True
