"""The order in which work becomes durable. Every guarantee of the worker rests on it."""

import structlog
from confluent_kafka import Consumer, KafkaError, TopicPartition

from worker.stream.counters import Row
from worker.stream.errors import StreamError
from worker.stream.publishing import Publisher

log = structlog.get_logger()

REFUSALS = (
    KafkaError.GROUP_AUTHORIZATION_FAILED,
    KafkaError.TOPIC_AUTHORIZATION_FAILED,
    KafkaError.OFFSET_METADATA_TOO_LARGE,
    KafkaError.INVALID_COMMIT_OFFSET_SIZE,
)


def save_in_order(publisher: Publisher, rows: dict[int, Row]) -> None:
    """At least once. A crash between two steps repeats outputs, which the row keeps from being recounted."""
    # 1. The outputs, deletes and dead letters are acknowledged.
    publisher.flush()
    # 2. The rows that count them are acknowledged.
    publisher.send_rows(rows)
    publisher.flush()


def commit_offsets(consumer: Consumer, offsets: list[TopicPartition], wait: bool) -> list[TopicPartition]:
    """Return Kafka's answer. Without `wait`, that comes to the consumer's `on_commit` instead."""
    # 3. The offsets are committed.
    if wait:
        return consumer.commit(offsets=offsets, asynchronous=False)
    consumer.commit(offsets=offsets, asynchronous=True)
    return []


def commit_transaction(
    publisher: Publisher, consumer: Consumer, rows: dict[int, Row], offsets: list[TopicPartition]
) -> None:
    """Exactly once. The outputs, deletes and dead letters are already in the open transaction."""
    # 1. The offsets join it. This fences a worker that has lost its partitions, and from here on
    #    their next owner waits for the transaction to end before it reads the rows.
    publisher.send_offsets(offsets, consumer.consumer_group_metadata())
    # 2. The rows join it.
    publisher.send_rows(rows)
    # 3. All of it is committed, or none.
    publisher.commit()


def accepted(error: KafkaError | None, offsets: list[TopicPartition]) -> list[TopicPartition]:
    """The offsets that a commit has stored. The next commit tries again, unless that is of no use."""
    errors = [each for each in (error, *(place.error for place in offsets)) if each]
    for each in errors:
        if each.code() in REFUSALS:
            raise StreamError(f"Kafka refused to commit the group's offsets: {each.str()}.")
    if errors:
        log.warning("could not commit offsets yet", cause=errors[0].str())
    return [] if errors else offsets
