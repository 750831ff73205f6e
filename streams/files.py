"""Opens inputs, and writes outputs that are never left half-written."""

import gzip
import io
import os
import secrets
import shutil
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO, cast

STANDARD_STREAM = Path("-")
DEFAULT_ENCODING = "utf-8-sig"
READ_ERRORS = (OSError, EOFError, zlib.error)
"""What reading a missing, truncated or damaged file raises."""

_GZIP_MAGIC = b"\x1f\x8b"
_BUFFER_BYTES = 256 * 1024


def suffix_of(path: Path) -> str:
    """The suffix that says what a file holds: `.csv` for `Chat.CSV.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def open_input(path: Path) -> Iterator[io.BufferedIOBase]:
    """The bytes of a file or of standard input (`-`), unpacked if they are gzip."""
    with open_packed(path) as packed:
        yield unpacked(packed)


def open_packed(path: Path) -> io.BufferedReader:
    if path == STANDARD_STREAM:
        return open(sys.stdin.fileno(), "rb", _BUFFER_BYTES, closefd=False)  # type: ignore[return-value]
    return path.open("rb", _BUFFER_BYTES)  # type: ignore[return-value]


def unpacked(packed: io.BufferedReader) -> io.BufferedIOBase:
    return gzip.GzipFile(fileobj=packed) if packed.peek(2).startswith(_GZIP_MAGIC) else packed


@contextmanager
def atomic_output(path: Path) -> Iterator[BinaryIO]:
    """A file that replaces `path` only if the block ends without an exception. A `.gz` name is compressed.

    A symbolic link is written through. Standard output (`-`), devices and pipes are written directly.
    """
    with ExitStack() as stack:
        if path == STANDARD_STREAM:
            file = sys.stdout.buffer
            stack.callback(file.flush)
        elif path.exists() and (not path.is_file() or _is_descriptor(path)):
            file = stack.enter_context(path.open("ab"))
        else:
            file = stack.enter_context(_replacing(path))
        if path.suffix.lower() == ".gz":
            file = stack.enter_context(gzip.GzipFile("", "wb", compresslevel=3, fileobj=file, mtime=0))
        yield cast(BinaryIO, file)


def _is_descriptor(path: Path) -> bool:
    """Such a name can lead to a regular file that the shell holds open, which must not be replaced."""
    return path.absolute().as_posix().startswith(("/dev/std", "/dev/fd/", "/proc/"))


@contextmanager
def _replacing(path: Path) -> Iterator[BinaryIO]:
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}.part")
    try:
        file = draft.open("xb")
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    try:
        with file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
