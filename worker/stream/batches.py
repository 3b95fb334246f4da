"""The records of one fetch, or of a part of it."""

import operator
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

from confluent_kafka import KafkaError, Message

MAX_HEADERS = 1000  # each takes seventy times the memory that it does in Kafka
# What stands for a record's headers when they cannot be kept. Like None, each holds no header.
UNREADABLE_HEADERS, TOO_MANY_HEADERS = (), frozenset[Any]()


class Record(NamedTuple):
    topic: str
    partition: int
    offset: int
    value: bytes | None
    key: bytes | None
    headers: Any
    timestamp: int


class Share(NamedTuple):
    """What a fetch gave for one partition. `end` may lie past the records: transactions leave gaps."""

    partition: int
    places: range  # in the batch
    end: int
    leader_epoch: int | None  # of the offset before `end`, where that is known


@dataclass(slots=True)
class Batch:
    """Records as parallel lists, in order of partition and offset."""

    topic: str
    partitions: list[int]
    offsets: list[int]
    values: list[bytes | None]
    keys: list[bytes | None]
    headers: list[Any]  # each a list of pairs, None, or one of the stand-ins above
    timestamps: list[int]
    shares: list[Share]

    def part(self, start: int, stop: int) -> Batch:
        """These records. A share that has none goes with the first part."""
        if start == 0 and stop >= len(self.offsets):
            return self
        shares = []
        for share in self.shares:
            first, last = max(share.places.start, start), min(share.places.stop, stop)
            if first < last or (start == 0 and not share.places):
                end = self.offsets[last - 1] + 1 if last < share.places.stop else share.end
                epoch = share.leader_epoch if end == share.end else None
                shares.append(Share(share.partition, range(first - start, last - start), end, epoch))
        return Batch(self.topic, *(column[start:stop] for column in self._columns), shares=shares)  # type: ignore[misc]

    def record(self, place: int) -> Record:
        return Record._make([self.topic, *(column[place] for column in self._columns)])

    @property
    def _columns(self) -> tuple[list[Any], ...]:
        return self.partitions, self.offsets, self.values, self.keys, self.headers, self.timestamps

    def from_offset(self, share: Share, offset: int) -> range:
        """The places of a share's records at that offset and above."""
        places = share.places
        return range(bisect_left(self.offsets, offset, places.start, places.stop), places.stop)


def headers_of(message: Message) -> Any:
    try:
        # For a name that is not UTF-8, the client returns a half-built list with the error set. Python stops
        # checking for that at a call that it has specialized, and would crash; operator.call always checks.
        return operator.call(message.headers)
    except UnicodeDecodeError, SystemError:
        return UNREADABLE_HEADERS


def _within_limit(message: Message, headers: Any) -> Any:
    if len(headers) <= MAX_HEADERS:
        return headers
    message.set_headers([])  # frees them
    return TOO_MANY_HEADERS


def into_batch(topic: str, messages: list[Any], on_error: Callable[[KafkaError, Message], None]) -> Batch:
    records: list[Any] = []
    ends = {}
    for message in messages:
        if (error := message.error()) is None:
            records.append(message)
        elif error.code() == KafkaError._PARTITION_EOF:
            ends[message.partition()] = message.offset()
        else:
            on_error(error, message)
    records.sort(key=cast(Any, Message.partition))
    partitions = [record.partition() for record in records]

    shares, start = {}, 0
    while start < len(records):
        stop = bisect_right(partitions, partition := partitions[start])
        last = records[stop - 1]
        shares[partition] = Share(partition, range(start, stop), last.offset() + 1, last.leader_epoch())
        start = stop
    for partition, end in ends.items():
        if not (share := shares.get(partition)) or end > share.end:
            shares[partition] = Share(partition, share.places if share else range(0), end, None)
    return Batch(
        topic,
        partitions,
        [record.offset() for record in records],
        [record.value() for record in records],
        [record.key() for record in records],
        [(headers := headers_of(record)) and _within_limit(record, headers) for record in records],
        [record.timestamp()[1] for record in records],
        list(shares.values()),
    )
