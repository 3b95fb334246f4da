"""Turns users' files into raw records, and `normalize`'s results into files."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from schemas import Reader, ReadOptions, Unreadable, packed
from worker.files.compression import suffixes
from worker.files.containers import STDIN, CutArchive, entries
from worker.files.records import FORMATS, Broken, FileError, FileOptions, FileRecord, NoPosts
from worker.files.source import SUFFIXES, Source, tell

__all__ = ["FORMATS", "Broken", "FileError", "FileOptions", "FileRecord", "open_sources", "read_records"]

# In a folder or an archive, a file with any other name is passed over unseen.
MAY_HOLD_POSTS = (*SUFFIXES, ".txt", ".js", ".parquet", "")
ABOUT_THE_OTHERS = re.compile(r"(?:readme|licen[cs]e|notice|_)[^/]*\Z", re.IGNORECASE)
NAMED_IN_A_NOTE = 5


def open_sources(
    paths: Iterable[str | Path], read_options: ReadOptions, file_options: FileOptions
) -> list[Source]:
    """Look at every file, and say on standard error what was guessed about it."""
    names = [str(path) for path in paths]
    if names.count(STDIN) > 1:
        raise FileError("Standard input (-) can be read only once.")
    sources = [source for name in names for source in _sources_in(name, read_options, file_options)]
    for source in sources:
        for note in source.notes:
            tell(note)
    return sources


def _sources_in(path: str, read_options: ReadOptions, file_options: FileOptions) -> list[Source]:
    sources, others, reasons = [], [], []
    try:
        for entry in entries(path):
            is_data = file_options.format or suffixes(entry.name)[0] in MAY_HOLD_POSTS
            if entry.is_found and (not is_data or ABOUT_THE_OTHERS.match(Path(entry.name).name)):
                others.append(entry.name)
                continue
            try:
                sources.append(Source(entry, read_options, file_options))
            except NoPosts as error:
                if not entry.is_found:
                    raise
                reasons.append(str(error))
    except CutArchive as error:
        if not sources:
            raise FileError(f"{path}: {error}.") from None
        sources[-1].cut = str(error)
    if not sources:
        raise FileError(reasons[0] if reasons else f"{path} holds no file of text, CSV, JSON or Parquet.")
    notes = [f"Passed over: {reason}" for reason in reasons]
    if others:
        more = f" and {len(others) - NAMED_IN_A_NOTE:,} more" * (len(others) > NAMED_IN_A_NOTE)
        notes.append(f"Passed over, for their names: {', '.join(others[:NAMED_IN_A_NOTE])}{more}.")
    sources[0].notes[:0] = notes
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
