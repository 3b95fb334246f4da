"""From a path to the files that it holds: itself, or those of a folder, a zip file or a tar file."""

import io
import os
import stat
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, Self

from worker.files.compression import damage, unpacking
from worker.files.records import FileError

STDIN = "-"
ZIP_MAGIC, OLD_EXCEL_MAGIC = (b"PK\x03\x04", b"PK\x05\x06"), b"\xd0\xcf\x11\xe0"
WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "META-INF/manifest.xml"}


@dataclass(frozen=True, slots=True)
class Entry:
    """A file that is not yet open. Nothing is ever unpacked onto the disk."""

    name: str
    open: Callable[[], Any]
    stat: os.stat_result  # of what is on the disk
    size: int
    is_found: bool = False  # in a folder or an archive, and not named by the user
    is_packed: bool = False  # in an archive
    is_stdin: bool = False

    @property
    def live(self) -> bool:
        return not stat.S_ISREG(self.stat.st_mode)


class CutArchive(Exception):
    """The entries so far may be good."""


def is_archive(start: bytes) -> bool:
    return start.startswith(ZIP_MAGIC) or (start[257:263] in (b"ustar\0", b"ustar ") and b"\0" in start[:257])


def workbook(name: str) -> FileError:
    return FileError(f"{name} is a spreadsheet's workbook, which tweetnorm cannot read or write. Use CSV.")


def entries(path: str, is_found: bool = False) -> Iterator[Entry]:
    name = "<stdin>" if path == STDIN else os.fsencode(path).decode(errors="replace")
    try:
        if path == STDIN:
            if sys.stdin is None:
                raise FileError("Standard input is closed. Name a file to read.")
            facts = os.fstat(descriptor := sys.stdin.fileno())
            yield Entry(
                name, partial(open, descriptor, "rb", closefd=False), facts, facts.st_size, is_stdin=True
            )
        elif stat.S_ISDIR((facts := Path(path).stat()).st_mode):
            for inner in _walk(Path(path)):
                yield from entries(str(inner), is_found=True)
        elif stat.S_ISREG(facts.st_mode) and is_archive(_start(path)):
            yield from _members(path, name, facts, is_found)
        else:
            yield Entry(name, partial(open, path, "rb"), facts, facts.st_size, is_found)
    except OSError as error:
        raise FileError(f"Cannot read {error.filename or name}: {error.strerror}.") from None


def _is_hidden(parts: list[str] | tuple[str, ...]) -> bool:
    return any((part.startswith(".") and part != ".") or part == "__MACOSX" for part in parts)


def _walk(folder: Path) -> Iterator[Path]:
    """In order of name. A link to a folder is not followed, as it may lead in a circle."""
    for path in sorted(path for path in folder.iterdir() if not _is_hidden([path.name])):
        if path.is_dir(follow_symlinks=False):
            yield from _walk(path)
        elif path.is_file():
            yield path


def _start(path: str) -> bytes:
    with Path(path).open("rb") as file:
        try:
            return bytes(unpacking(file).read(512))
        except damage():  # reading it will say so
            return b""


def _members(path: str, name: str, facts: os.stat_result, is_found: bool) -> Iterator[Entry]:
    def member(inner: str, size: int, info: Any) -> Iterator[Entry]:
        if not _is_hidden(inner.split("/")):
            inner = inner.encode(errors="replace").decode()
            yield Entry(f"{name}/{inner}", lambda: _archive(path, facts).open(info), facts, size, True, True)

    try:
        archive = _archive(path, facts)
        if not archive.zip:
            for info in filter(lambda info: info.isfile(), archive.tar):
                yield from member(info.name, info.size, info)
        elif WORKBOOK_PARTS.isdisjoint(archive.zip.namelist()):
            for info in filter(lambda info: not info.is_dir(), archive.zip.infolist()):
                yield from member(info.filename, info.file_size, info)
        elif is_found:
            yield Entry(name, partial(open, path, "rb"), facts, facts.st_size, is_found)
        else:
            raise workbook(name)
    except damage() as error:
        raise CutArchive(f"the rest of the archive cannot be read: {error}") from None


class _Archive:
    def __init__(self, path: str) -> None:
        import tarfile  # short jobs do not pay for these
        import zipfile

        class Strict(tarfile.TarInfo):
            @classmethod
            def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
                """tarfile takes a damaged header for the end, or passes over it."""
                try:
                    return super().fromtarfile(archive)
                except (tarfile.InvalidHeaderError, tarfile.TruncatedHeaderError) as error:  # type: ignore[attr-defined]
                    raise tarfile.ReadError(str(error)) from None

        self._file = io.BufferedReader(io.FileIO(path))
        content = unpacking(self._file)
        self.zip = zipfile.ZipFile(content) if content.peek(4).startswith(ZIP_MAGIC) else None
        # Reading on past the zeros finds a tar file that was joined on, and checks the compression's sum.
        self.tar: Any = (
            None if self.zip else tarfile.TarFile(fileobj=content, tarinfo=Strict, ignore_zeros=True)
        )

    def open(self, info: Any) -> Any:
        try:
            return self.zip.open(info) if self.zip else self.tar.extractfile(info)
        except RuntimeError:
            raise OSError(0, "it is encrypted, or packed in a way that Python cannot unpack") from None

    def __del__(self) -> None:
        self._file.close()


@lru_cache(maxsize=1)
def _archive(path: str, facts: os.stat_result) -> _Archive:
    """One stays open. Its members are read in order, so a compressed tar file is unpacked twice in all."""
    return _Archive(path)
