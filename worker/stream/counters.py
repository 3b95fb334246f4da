"""The rows of the counter table, and reading them back from Kafka."""

import zlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import orjson
from confluent_kafka import Message, TopicPartition

from schemas import FormatError
from schemas.output import load_versioned
from worker.counts import Counts
from worker.stream.cluster import Cluster, known_id
from worker.stream.errors import StreamError
from worker.stream.reading import TopicReader
from worker.stream.settings import Names

ROW_VERSION = 1
TAIL_LENGTH = 64


class Mark(NamedTuple):
    """Enough of a record to know it again."""

    timestamp: int
    checksum: int

    @classmethod
    def of(cls, timestamp: int, value: bytes | None) -> Self:
        return cls(timestamp, zlib.crc32(value or b""))


@dataclass(frozen=True, slots=True)
class Row:
    """What one input partition has given so far. Records below the offset `next` are not counted again.

    `epoch` goes up whenever the partition's offsets start over, as when the topic is made anew.
    """

    input_id: str | None = None
    epoch: int = 0
    next: int = 0
    counts: Counts = field(default_factory=Counts)
    topic: str | None = None
    mark: Mark | None = None  # of the record before `next`
    written: int | None = field(default=None, compare=False)  # its timestamp, if read from the changelog

    def advanced(self, next_offset: int, mark: Mark, counts: Counts) -> Row:
        return Row(self.input_id, self.epoch, next_offset, self.counts + counts, self.topic, mark)

    def restarted(self, next_offset: int) -> Self:
        return replace(self, epoch=self.epoch + 1, next=next_offset, mark=None)

    def to_dict(self) -> dict[str, Any]:
        source = {"schema": ROW_VERSION, "topic": self.topic, "input_id": self.input_id}
        place = {"epoch": self.epoch, "next": self.next, "mark": self.mark and list(self.mark)}
        return source | place | {"counts": self.counts.to_dict()}

    def to_bytes(self) -> bytes:
        return orjson.dumps(self.to_dict())

    @classmethod
    def from_bytes(cls, value: bytes, written: int | None = None) -> Self:
        fields = load_versioned(value, "counter row", ROW_VERSION)
        try:
            counts = Counts.from_dict(fields["counts"])
            mark = Mark._make(fields["mark"]) if fields.get("mark") else None
            input_id, epoch, end = known_id(fields["input_id"]), int(fields["epoch"]), int(fields["next"])
            return cls(input_id, epoch, end, counts, fields.get("topic"), mark, written)
        except AttributeError, KeyError, TypeError, ValueError:
            raise FormatError("not a tweetnorm counter row") from None


def newest(rows: Iterable[Row | None]) -> Row | None:
    """The first of those that count furthest. A worker that was frozen can write an old row late."""
    return max(filter(None, rows), key=lambda row: (row.epoch, row.next), default=None)


def row_in(commit: TopicPartition | None) -> Row | None:
    """Each of our offset commits carries its row, where no stale worker can write. An operator's has none."""
    try:
        return Row.from_bytes(commit.metadata.encode()) if commit and commit.metadata else None
    except FormatError:
        return None


def row_of(message: Message) -> Row:
    try:
        return Row.from_bytes(message.value() or b"", message.timestamp()[1])
    except FormatError as error:
        place = f"{message.topic()}, partition {message.partition()}, offset {message.offset()}"
        raise StreamError(f"Cannot read the counters in {place}: {error}.") from None


def last_rows(cluster: Cluster, changelog: str, partitions: Iterable[int]) -> dict[int, list[Row]]:
    """The rows at the end of each partition. Every row holds the whole count, so the rest is not read."""
    rows: dict[int, list[Row]] = defaultdict(list)
    unread = {partition: held for partition, held in cluster.bounds(changelog, partitions).items() if held}
    length = TAIL_LENGTH
    while unread:
        starts = {partition: held[-length:].start for partition, held in unread.items()}
        with TopicReader(cluster, changelog, starts) as reader:
            for message in reader.read_to({partition: held.stop for partition, held in unread.items()}):
                rows[message.partition() or 0].append(row_of(message))
        # A tail may hold nothing but aborted transactions.
        unread = {p: held for p, held in unread.items() if not rows[p] and starts[p] > held.start}
        length *= 16
    return rows


def group_totals(cluster: Cluster, names: Names) -> tuple[Counts, int]:
    """The counts of the whole group, and its lag in offsets."""
    rows, lag = group_rows(cluster, names)
    return sum((row.counts for row in rows.values()), Counts()), lag


def group_rows(cluster: Cluster, names: Names) -> tuple[dict[int, Row], int]:
    partitions = cluster.partitions(names.changelog)
    inputs = cluster.bounds(names.input_topic, cluster.partitions(names.input_topic))
    # Commits are read first, so that a lag of 0 means that the counts are complete.
    commits = cluster.commits(names.group, names.input_topic, inputs)
    tails = last_rows(cluster, names.changelog, partitions)
    rows = {p: row for p in partitions if (row := newest([*tails[p], row_in(commits.get(p))]))}
    lag = sum(
        len(range(max(held.start, commits[partition].offset if partition in commits else 0), held.stop))
        for partition, held in inputs.items()
    )
    return rows, lag
