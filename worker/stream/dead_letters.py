"""Reading dead letters, and sending them back to the input."""

import math
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from hashlib import blake2b
from typing import Any, NamedTuple

import orjson
from confluent_kafka import TIMESTAMP_CREATE_TIME, Message, TopicPartition

from schemas import DeadLetter, FormatError
from worker.stream.batches import headers_of
from worker.stream.cluster import Cluster
from worker.stream.errors import StreamError
from worker.stream.feeding import Feeder, TooLarge
from worker.stream.reading import TopicReader, records_at
from worker.stream.settings import Names

ENDS_IN_A_NOTE = 200

type Complain = Callable[[str], None]


def _a_week_ago() -> float:
    """A timestamp. By default, Kafka keeps the offsets of a group with no members for that long."""
    return (time.time() - 7 * 86_400) * 1000


class SourceGone(Exception):
    """A cut letter's whole record is no longer in the input."""


class Likeness(NamedTuple):
    """What a record that was sent back can be known by. `timestamp` is None where the broker sets its own."""

    partition: int
    digest: bytes
    timestamp: int | None = None

    @classmethod
    def of(cls, partition: int, key: bytes | None, value: bytes | None) -> Likeness:
        return cls(
            partition, b"".join(blake2b(part or b"", digest_size=12).digest() for part in (key, value))
        )


class DeadLetters:
    """The letters that are there now. Those sent back are remembered as the offsets of a group of their own.

    While they are being sent, those offsets carry a note of where the input ended, so that after an
    interruption what had arrived can be found. `complain` is told of each that cannot be read or sent.
    """

    def __init__(self, cluster: Cluster, names: Names, include_resent: bool, complain: Complain) -> None:
        self._cluster, self._names, self._complain = cluster, names, complain
        self._group = f"{names.group}-resent"
        self._held = cluster.bounds(names.dead_topic, cluster.partitions(names.dead_topic))
        marks = {} if include_resent else cluster.commits(self._group, names.dead_topic, self._held)
        self._starts = {
            partition: mark.offset
            if (mark := marks.get(partition)) and offsets.start <= mark.offset <= offsets.stop
            else offsets.start
            for partition, offsets in self._held.items()
        }
        self._unmarked = {
            p: offsets.start
            for p, offsets in self._held.items()
            if offsets and not include_resent and p not in marks
        }
        self._read_to, self._since = dict(self._starts), -math.inf

    def __iter__(self) -> Iterator[DeadLetter]:
        return (letter for letter, _ in self._read(self._starts, self._complain))

    def resend(self, only_recent: bool) -> tuple[int, int]:
        """Publish each record again, to its own partition. Returns how many went, and how many had before."""
        if only_recent:
            self._since = _a_week_ago()
        else:
            self._check_memory()
        feeder = Feeder(self._cluster, self._names.input_topic)
        held = self._cluster.bounds(feeder.topic, range(feeder.partitions))
        noted = {
            partition: end
            for mark in self._cluster.commits(self._group, self._names.dead_topic, self._held).values()
            for partition, end in orjson.loads(mark.metadata or "[]")
            if partition in held and end <= held[partition].stop
        }
        arrived = self._arrived(noted, held) if noted else Counter[Likeness]()
        self._mark(self._starts, {partition: offsets.stop for partition, offsets in held.items()} | noted)
        repeats = 0
        for letter, is_repeat in self._to_send(self._complain):
            try:
                if is_repeat or not self._send(feeder, letter, arrived):
                    repeats += 1
            except (SourceGone, TooLarge) as error:
                self._complain(
                    f"{letter.topic}:{letter.partition}:{letter.offset} was not sent back: {error}"
                )
        sent = feeder.flush()
        self._mark(self._read_to, {})
        return sent, repeats

    def _check_memory(self) -> None:
        first = records_at(self._cluster, self._names.dead_topic, self._unmarked).values()
        if any(letter.timestamp()[1] < _a_week_ago() for letter in first):
            raise StreamError(
                "Cannot tell whether the letters that are over a week old were sent back, as Kafka forgets "
                "that after a week. Add --all to send them too, or --recent to leave them out."
            )

    def _send(self, feeder: Feeder, letter: DeadLetter, arrived: Counter[Likeness]) -> bool:
        value, envelope = self._whole_record(letter)
        if arrived:
            likeness = Likeness.of(letter.partition % feeder.partitions, envelope["key"], value)
            for each in likeness._replace(timestamp=letter.timestamp), likeness:
                if arrived[each]:
                    arrived[each] -= 1
                    return False
        feeder.send(value, letter.partition, **envelope)
        return True

    def _read(self, starts: Mapping[int, int], complain: Complain) -> Iterator[tuple[DeadLetter, bool]]:
        """Each letter, and whether it is yet to be sent back."""
        with TopicReader(self._cluster, self._names.dead_topic, starts) as reader:
            for message in reader.read_to({p: offsets.stop for p, offsets in self._held.items()}):
                partition, offset = message.partition() or 0, message.offset() or 0
                if is_new := offset >= self._starts[partition]:
                    self._read_to[partition] = offset + 1
                try:
                    letter = DeadLetter.from_bytes(message.value() or b"")
                except FormatError as error:
                    if is_new:
                        complain(f"{message.topic()}:{partition}:{offset}: {error}")
                else:
                    yield letter, is_new and message.timestamp()[1] >= self._since

    def _to_send(self, complain: Complain) -> Iterator[tuple[DeadLetter, bool]]:
        """Each new letter, and whether an earlier one, as from before a replay, is for the same record."""
        seen = set()
        for letter, is_new in self._read({p: offsets.start for p, offsets in self._held.items()}, complain):
            if letter.topic == self._names.input_topic:  # several groups may share the dead-letter topic
                # A topic that is made anew uses the same offsets again.
                source = letter.partition, letter.offset, letter.timestamp, letter.size
                if is_new:
                    yield letter, source in seen
                seen.add(source)

    def _arrived(self, noted: Mapping[int, int], held: Mapping[int, range]) -> Counter[Likeness]:
        """Of the records to send, those that the input has gained since the note."""
        wanted, arrived = set(), Counter[Likeness]()
        for letter, _ in self._to_send(complain=lambda _: None):
            with suppress(SourceGone):
                value, envelope = self._whole_record(letter)
                wanted.add(Likeness.of(letter.partition % len(held), envelope["key"], value))
        starts = {partition: max(end, held[partition].start) for partition, end in noted.items()}
        with TopicReader(self._cluster, self._names.input_topic, starts) as reader:
            for record in reader.read_to({partition: held[partition].stop for partition in starts}, True):
                if (likeness := Likeness.of(record.partition() or 0, record.key(), record.value())) in wanted:
                    kind, timestamp = record.timestamp()
                    arrived[
                        likeness._replace(timestamp=timestamp if kind == TIMESTAMP_CREATE_TIME else None)
                    ] += 1
        return arrived

    def _mark(self, offsets: Mapping[int, int], input_ends: Mapping[int, int]) -> None:
        """The note is spread over the partitions, as Kafka keeps only 4 kB with each offset."""
        ends, count = list(input_ends.items()), len(offsets)
        if len(ends) > count * ENDS_IN_A_NOTE:
            needed = math.ceil(len(ends) / ENDS_IN_A_NOTE)
            raise StreamError(
                f"For so large an input, --resend needs {needed} partitions in {self._names.dead_topic}."
            )
        marks = [
            TopicPartition(
                self._names.dead_topic, partition, offset, orjson.dumps(ends[partition::count]).decode()
            )
            for partition, offset in offsets.items()
        ]
        self._cluster.commit(self._group, marks)

    def _whole_record(self, letter: DeadLetter) -> tuple[bytes | None, dict[str, Any]]:
        value: bytes | None = letter.raw
        key, headers = letter.key, list(letter.headers)
        if letter.cut:
            source = self._source(letter)
            value, key, headers = source.value(), source.key(), list(headers_of(source) or ())
        return value, {"key": key, "headers": headers, "timestamp": max(0, letter.timestamp or 0)}

    def _source(self, letter: DeadLetter) -> Message:
        topic, partition, offset = letter.topic, letter.partition, letter.offset
        if (
            partition in self._cluster.partitions(topic)
            and offset in self._cluster.bounds(topic, [partition])[partition]
        ):
            for record in records_at(self._cluster, topic, {partition: offset}).values():
                value = record.value() or b""
                if len(value) == letter.size and value.startswith(letter.raw):  # the topic may be a new one
                    return record
        raise SourceGone("its letter is cut, and the input no longer holds the whole record")
