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
_TAKEN_SINGLY = 16
_NOT_SPACE = re.compile(r"[^ \t\r\n]")
_decode = json.JSONDecoder(strict=False).raw_decode
_decode_items = msgspec.json.Decoder(list[msgspec.Raw]).decode
# Older versions of Telegram wrote control characters as \x01, which JSON does not allow.
_ESCAPE = re.compile(r"\\\\|\\(x)(?=[0-9a-fA-F]{2})")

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
                if self._text.startswith("\\x", error.pos) and self._mend_escapes():
                    continue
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
        decode = msgspec.json.Decoder(Any if kind is object else kind).decode
        singly = _TAKEN_SINGLY
        for _ in self.items():
            singly -= 1
            if singly < 0 and (run := self._run_of_items()):
                for line, raw in run:
                    try:
                        yield line, decode(raw)
                    except (msgspec.DecodeError, RecursionError):
                        yield from self._checked(line, _leniently(bytes(raw).decode()), kind)
            else:
                singly = _TAKEN_SINGLY if singly < 0 else singly
                yield from self._checked(self.line, self.value(), kind)

    def _checked(self, line: int, value: Any, kind: type[T]) -> Iterator[tuple[int, T]]:
        try:
            yield line, value if kind is object else msgspec.convert(value, kind)
        except (msgspec.ValidationError, UnicodeEncodeError, RecursionError) as error:
            self._source.reject(line, str(error), value)

    def _run_of_items(self) -> list[tuple[int, msgspec.Raw]]:
        """Takes many items at once, which is several times faster.

        It guesses that the last item at hand begins as the next one does. A wrong guess does not parse.
        """
        line, text, at = self.line, self._text, self._at
        comma, colon = text.rfind(",", max(0, at - 64), at), text.find(":", at, at + 200)
        end = text.rfind(text[comma:colon], at, at + _CHUNK) if comma >= 0 and colon >= 0 else -1
        run = f"[{text[at : max(at, end)]}]".encode()
        try:
            items = _decode_items(run)
        except (msgspec.DecodeError, RecursionError):
            return []
        numbered, counted, past = [], 0, 1
        for raw in items:
            start = run.index(memoryview(raw)[0], past)  # type: ignore[arg-type]
            line += run.count(b"\n", counted, start)
            counted, past = start, start + len(raw)
            numbered.append((line, raw))
        self._at = end if items else at
        return numbered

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

    def _mend_escapes(self) -> bool:
        self._count_lines()
        rest = self._text[self._at :]
        self._text = _ESCAPE.sub(lambda escape: "\\u00" if escape[1] else escape[0], rest)
        self._at = self._counted_to = 0
        return len(self._text) > len(rest)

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


def _leniently(item: str) -> Any:
    try:
        return _decode(item)[0]
    except (RecursionError, ValueError):
        return None
