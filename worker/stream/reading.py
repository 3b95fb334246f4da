"""Reading a topic from chosen offsets, outside any consumer group."""

import time
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager

from confluent_kafka import Consumer, KafkaError, Message, TopicPartition

from worker.stream.cluster import TIMEOUT, Cluster, Unreachable
from worker.stream.errors import StreamError

# Shared with the worker's consumer.
FETCHING = {
    "isolation.level": "read_committed",
    "enable.auto.commit": False,
    "enable.auto.offset.store": False,
    "enable.partition.eof": True,
    "auto.offset.reset": "error",  # a jump is for us to notice and report
    "check.crcs": True,
    # These bound the memory behind a backlog. A larger record is still fetched, alone. The client's own limit
    # in bytes leaves out keys and headers, so it is the count that has to be small.
    "queued.min.messages": 16,
    "max.partition.fetch.bytes": 256 << 10,
    "fetch.max.bytes": 1 << 20,
    "receive.message.max.bytes": 2**31 - 1,
    "fetch.queue.backoff.ms": 4,
    "fetch.error.backoff.ms": 100,
    "fetch.wait.max.ms": 200,
}

# The client's own errors have negative codes. Its others mean damaged data, or a client that is past use.
PASSING_CLIENT_ERRORS = (
    KafkaError._ALL_BROKERS_DOWN,
    KafkaError._ASSIGNMENT_LOST,
    KafkaError._DESTROY_BROKER,
    KafkaError._IN_PROGRESS,
    KafkaError._MAX_POLL_EXCEEDED,
    KafkaError._RESOLVE,
    KafkaError._TIMED_OUT,
    KafkaError._TIMED_OUT_QUEUE,
    KafkaError._TRANSPORT,
    KafkaError._UNKNOWN_PARTITION,
    KafkaError._UNKNOWN_TOPIC,
    KafkaError._WAIT_COORD,
)
# After any error of a broker's, the client joins or fetches again by itself. These it would only meet again.
LASTING_BROKER_ERRORS = (
    KafkaError.CLUSTER_AUTHORIZATION_FAILED,
    KafkaError.GROUP_AUTHORIZATION_FAILED,
    KafkaError.TOPIC_AUTHORIZATION_FAILED,
    KafkaError.SASL_AUTHENTICATION_FAILED,
    KafkaError.FENCED_INSTANCE_ID,
    KafkaError.GROUP_MAX_SIZE_REACHED,
    KafkaError.INCONSISTENT_GROUP_PROTOCOL,
    KafkaError.INVALID_GROUP_ID,
    KafkaError.INVALID_MSG,
    KafkaError.INVALID_REQUEST,
    KafkaError.INVALID_SESSION_TIMEOUT,
    KafkaError.MSG_SIZE_TOO_LARGE,
    KafkaError.POLICY_VIOLATION,
    KafkaError.TOPIC_EXCEPTION,
    KafkaError.UNSUPPORTED_COMPRESSION_TYPE,
    KafkaError.UNSUPPORTED_VERSION,
)


def is_fatal(error: KafkaError) -> bool:
    """Whether an error that a consumer returns will not pass by itself."""
    if error.code() < KafkaError.UNKNOWN:
        return error.code() not in PASSING_CLIENT_ERRORS
    return error.fatal() or error.code() in LASTING_BROKER_ERRORS


class TopicReader(AbstractContextManager["TopicReader"]):
    """Sees only committed records, and commits no offsets."""

    def __init__(self, cluster: Cluster, topic: str, starts: Mapping[int, int]) -> None:
        self._cluster, self._topic = cluster, topic
        self._positions = dict(starts)
        self._at_end: set[int] = set()
        # The client wants a group's name, though it never joins. Closing waits for the last fetch.
        own = {"group.id": "tweetnorm-reader", "fetch.wait.max.ms": 50}
        self._consumer = cluster.client(Consumer, FETCHING | own)
        self._consumer.assign(
            [TopicPartition(topic, partition, start) for partition, start in starts.items()]
        )

    def __exit__(self, *_: object) -> None:
        self._consumer.close()

    def read(self, timeout: float = 0.05) -> list[Message]:
        records = []
        for message in self._consumer.consume(2000, timeout):
            partition, offset = message.partition() or 0, message.offset() or 0
            if (error := message.error()) is None:
                self._positions[partition] = offset + 1
                self._at_end.discard(partition)
                records.append(message)
            elif error.code() == KafkaError._PARTITION_EOF:
                self._positions[partition] = offset
                self._at_end.add(partition)
            elif error.code() == KafkaError._AUTO_OFFSET_RESET:
                raise Unreachable(f"Records of {self._topic} were deleted before they could be read.")
            elif is_fatal(error) and error.code() != KafkaError.GROUP_AUTHORIZATION_FAILED:
                raise StreamError(f"Cannot read {self._topic}: {error.str()}.")
        return records

    def read_to(self, ends: Mapping[int, int], past_open_transactions: bool = False) -> Iterator[Message]:
        """The records before the given offsets. An open transaction is the end, unless told to wait."""
        heard = time.monotonic()
        while any(
            self._positions[partition] < end and (past_open_transactions or partition not in self._at_end)
            for partition, end in ends.items()
        ):
            if records := self.read():
                yield from (r for r in records if (r.offset() or 0) < ends[r.partition() or 0])
                heard = time.monotonic()
            elif time.monotonic() - heard > TIMEOUT:
                self._cluster.check_login()
                raise Unreachable(
                    f"Kafka at {self._cluster.connection.broker} stopped serving {self._topic}."
                )


def records_at(cluster: Cluster, topic: str, offsets: Mapping[int, int]) -> dict[int, Message]:
    """By partition, the record at each of these offsets, where there is one. The topic must hold them."""
    if not offsets:
        return {}
    with TopicReader(cluster, topic, offsets) as reader:
        ends = {partition: offset + 1 for partition, offset in offsets.items()}
        return {record.partition() or 0: record for record in reader.read_to(ends)}
