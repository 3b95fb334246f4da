"""The records of one fetch."""

import operator
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

from confluent_kafka import KafkaError, Message

UNREADABLE_HEADERS = ()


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
    leader_epoch: int | None  # of the offset before `end`, where that is a record


@dataclass(slots=True)
class Batch:
    """Records as parallel lists, in order of partition and offset."""

    topic: str
    partitions: list[int]
    offsets: list[int]
    values: list[bytes | None]
    keys: list[bytes | None]
    headers: list[Any]  # each None, a list of pairs, or UNREADABLE_HEADERS
    timestamps: list[int]
    shares: list[Share]

    def record(self, place: int) -> Record:
        columns = self.partitions, self.offsets, self.values, self.keys, self.headers, self.timestamps
        return Record._make([self.topic, *(column[place] for column in columns)])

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
        [headers_of(record) for record in records],
        [record.timestamp()[1] for record in records],
        list(shares.values()),
    )
