"""Turns users' files into raw records, and `normalize`'s results into files."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from schemas import Reader, ReadOptions, Unreadable, packed
from worker.files.records import FORMATS, Broken, FileError, FileOptions, FileRecord
from worker.files.source import STDIN, Source
from worker.terminal import printable

__all__ = ["FORMATS", "Broken", "FileError", "FileOptions", "FileRecord", "open_sources", "read_records"]


def open_sources(
    paths: Iterable[str | Path], read_options: ReadOptions, file_options: FileOptions
) -> list[Source]:
    """Look at every file, and say on standard error what was guessed about it."""
    names = [str(path) for path in paths]
    if names.count(STDIN) > 1:
        raise FileError("Standard input (-) can be read only once.")
    sources = [Source(name, read_options, file_options) for name in names]
    for source in sources:
        for note in source.notes:
            print(printable(note), file=sys.stderr)
    return sources


def read_records(
    paths: Iterable[str | Path], read_options: ReadOptions, file_options: FileOptions
) -> Iterator[FileRecord | Broken]:
    """The records of each file in turn, ready to publish. The path "-" is standard input.

    A worker gives the same posts for them as `normalize` gives for the files, and needs none of the
    `read_options` itself. Raises `FileError`, before the first record, for a file that cannot be read.
    """
    reader = Reader(read_options)
    repack = read_options != ReadOptions()
    for source in open_sources(paths, read_options, file_options):
        for batch in source.batches():
            yield from batch.broken
            for record in batch.records():
                try:
                    if repack:
                        record.value = packed.pack(reader.read(record.value))
                except Unreadable as error:
                    yield batch.broken_at(record.offset, error)
                else:
                    yield record
