"""What the file readers take and give."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import repeat
from typing import Any, ClassVar, NamedTuple

from schemas import Reason, Unreadable
from worker.counts import Counts

FORMATS = ("text", "jsonl", "json", "csv", "tsv")
BATCH_RECORDS = 1000


class FileError(Exception):
    """A file cannot be read or written at all. The message names the file, the cause and the remedy."""


class NoPosts(FileError):
    """A file holds something else, which in a folder or an archive is no fault."""


@dataclass(frozen=True, slots=True)
class FileOptions:
    """What a user says about a file that cannot speak for itself."""

    format: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    columns: tuple[str, ...] | None = None
    posts: str | None = None  # the path to their list, in a JSON document


@dataclass(slots=True)
class FileRecord:
    """A record as it would be on a topic.

    `topic` is the file's name. `offset` is the line number, or in a JSON document the item's number.
    """

    topic: str
    offset: int
    value: bytes
    partition: ClassVar[int] = 0


@dataclass(slots=True)
class Broken:
    """A part of a file that gives no posts. The rest of the file is still read."""

    name: str
    line: int | None
    error: Unreadable
    is_cut: bool = False  # the file ends here, before it should

    def __str__(self) -> str:
        place = self.name if self.line is None else f"{self.name}:{self.line}"
        remedy = "; name the file's encoding with --encoding" * (self.error.reason == Reason.BAD_ENCODING)
        return f"{place}: {self.error.detail}{remedy} ({self.error.reason})"


@dataclass(slots=True)
class Batch:
    """Neighbouring records of one file, as parallel lists, which pass cheaply between processes."""

    topic: str  # the file's name
    offsets: Sequence[int] = ()
    values: Sequence[bytes] = ()
    broken: list[Broken] = field(default_factory=list)
    lines: Sequence[int] = ()  # where they differ from the offsets
    typed: Any = None  # the rows as Arrow has them, if they go from Parquet to Parquet

    @property
    def partitions(self) -> list[int]:
        return [FileRecord.partition] * len(self.values)

    def record(self, place: int) -> FileRecord:
        return FileRecord(self.topic, self.offsets[place], self.values[place])

    def records(self) -> list[FileRecord]:
        return list(map(FileRecord, repeat(self.topic), self.offsets, self.values))

    def broken_at(self, offset: int, error: Unreadable) -> Broken:
        if not self.lines:
            return Broken(self.topic, offset, error)
        line = self.lines[self.offsets.index(offset)]
        return Broken(self.topic, line, Unreadable(error.reason, f"item {offset}: {error.detail}"))

    def part(self, start: int, stop: int | None = None) -> Batch:
        """The broken lines go with the first part."""
        part, broken = slice(start, stop), [] if start else self.broken
        typed = None if self.typed is None else self.typed[part]
        return Batch(self.topic, self.offsets[part], self.values[part], broken, self.lines[part], typed)

    def split(self) -> Iterator[Batch]:
        """Parts of a size that the normalizer is quickest on."""
        for at in range(0, len(self.values) or len(self.broken[:1]), BATCH_RECORDS):
            yield self.part(at, at + BATCH_RECORDS)


class Converted(NamedTuple):
    """What the next `size` records of a batch gave."""

    output: bytes
    broken: list[Broken]
    counts: Counts
    size: int
    origins: Sequence[int]  # of each row of the output
