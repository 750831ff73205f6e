"""Takes the archives out of a zip, within limits."""

import io
import shutil
import struct
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO

from .finding import has_archive_name
from .source import Source

MAX_ENTRIES = 50_000
MAX_UNPACKED_BYTES = 2 * 2**30
# Chat packs to a tenth or a thirtieth of its size. Past this size, a zip that does far better is refused.
_ANY_RATIO_BYTES = 64 * 2**20
_MAX_RATIO = 100
_MAX_DIRECTORY_BYTES = 400 * MAX_ENTRIES


@contextmanager
def unzipped(source: Source) -> Iterator[Path]:
    """A temporary folder, named after the zip, with the entries that may be archives. Media stay packed."""
    with ExitStack() as stack:
        file: IO[bytes] = stack.enter_context(source.path.open("rb") if _is_stored_plain(source) else _copied(source))
        folder = Path(stack.enter_context(TemporaryDirectory()), source.game.strip(".") or "zip")
        folder.mkdir()
        try:
            _refuse_many(source, file)
            with zipfile.ZipFile(file) as archive:
                archive.extractall(folder, _wanted(source, archive.infolist()))
        except (zipfile.BadZipFile, struct.error, NotImplementedError, UnicodeError) as error:
            raise source.error(f"the zip is damaged: {error}") from None
        yield folder


def _is_stored_plain(source: Source) -> bool:
    return not source.piped and zipfile.is_zipfile(source.path) and source.path.suffix.lower() != ".gz"


def _copied(source: Source) -> IO[bytes]:
    """A zip is read from its end, which a pipe does not allow."""
    file = TemporaryFile()  # noqa: SIM115
    shutil.copyfileobj(source.binary(), file)
    return file


def _refuse_many(source: Source, file: IO[bytes]) -> None:
    """Goes by the zip's last record, since merely listing a million entries takes seconds and a gigabyte."""
    file.seek(max(0, file.seek(0, io.SEEK_END) - 2**17))
    tail = file.read()
    if (end := tail.rfind(b"PK\x05\x06")) < 0:
        raise zipfile.BadZipFile("it is cut short")
    entries, size = struct.unpack_from("<HL", tail, end + 10)
    if tail.startswith(b"PK\x06\x06", max(0, end - 76)):
        entries, size = struct.unpack_from("<QQ", tail, end - 76 + 32)
    if entries > MAX_ENTRIES or size > _MAX_DIRECTORY_BYTES:
        raise source.error(f"the zip is over the limit of {MAX_ENTRIES:,} entries; unpack it, and name the folder")


def _wanted(source: Source, entries: list[zipfile.ZipInfo]) -> list[zipfile.ZipInfo]:
    wanted = []
    for entry in entries:
        path = PurePosixPath(entry.filename)
        if entry.is_dir() or "__MACOSX" in path.parts:
            continue
        if not has_archive_name(Path(path.name)) or path.suffix.lower() == ".zip":
            source.tally.skip(f"{source.name}/{path}", None, "file whose name is not an archive's")
        elif entry.flag_bits & 1 or entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise source.error("the zip is encrypted, or packed in an unusual way; unpack it, and name the folder")
        else:
            wanted.append(entry)
    size, packed = sum(entry.file_size for entry in wanted), sum(entry.compress_size for entry in wanted)
    if size > MAX_UNPACKED_BYTES or size > max(_ANY_RATIO_BYTES, _MAX_RATIO * packed):
        limits = f"{MAX_UNPACKED_BYTES // 2**30} GiB, and {_MAX_RATIO} times its size"
        raise source.error(
            f"the zip unpacks to {size / 2**20:,.0f} MiB, past the limits of {limits}; unpack it yourself"
        )
    return wanted
