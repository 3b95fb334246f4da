"""The worker's producer: outputs, deletes, dead letters and counter rows, in transactions or not."""

import threading
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from operator import itemgetter
from typing import Any

import structlog
from confluent_kafka import KafkaError, KafkaException, Message, Producer, TopicPartition

from worker.pipeline import Outcome
from worker.stream.batches import Batch
from worker.stream.cluster import TIMEOUT, Cluster
from worker.stream.counters import Row
from worker.stream.errors import CLIENT_ERRORS, StreamError, error_of
from worker.stream.processing import FRAMING_BYTES
from worker.stream.settings import Delivery, Names
from worker.stream.topics import Layout

log = structlog.get_logger()

BY_KEY = -1
CLOCK_SKEW_MS = 60_000
# Trying again would only meet these again.
REJECTIONS = (
    KafkaError.CLUSTER_AUTHORIZATION_FAILED,
    KafkaError.GROUP_AUTHORIZATION_FAILED,
    KafkaError.TOPIC_AUTHORIZATION_FAILED,
    KafkaError.TRANSACTIONAL_ID_AUTHORIZATION_FAILED,
    KafkaError.INVALID_RECORD,
    KafkaError.INVALID_TIMESTAMP,
    KafkaError.INVALID_TRANSACTION_TIMEOUT,
    KafkaError.MSG_SIZE_TOO_LARGE,
    KafkaError.RECORD_LIST_TOO_LARGE,
)


class Undelivered(Exception):
    """Some of what was sent since the last commit may be missing, so all of it must be done again."""


class Publisher:
    """Sending never blocks or raises. `flush` and `commit` wait, and raise for anything that failed.

    `check` is called during long waits, and raises to end them. Outside a transaction, one thread may go on
    sending while another flushes.
    """

    def __init__(
        self, cluster: Cluster, names: Names, layout: Layout, delivery: Delivery, check: Callable[[], None]
    ) -> None:
        self._names, self._layout, self._check = names, layout, check
        self._transactional = delivery.exactly_once
        self._cluster, self._settings = cluster, _producer_settings(names, layout, delivery)
        self._producer: Producer | None = None
        self._in_transaction = False
        self._failure: tuple[KafkaError, str] | None = None
        self.uncommitted_bytes = 0

    def open(self) -> None:
        """Get a producer if there is none. A new one aborts its forerunner's transaction."""
        if self._producer is not None:
            return
        reports = {"on_delivery": self._on_failure, "delivery.report.only.error": True}
        self._producer = self._cluster.client(Producer, self._settings | reports)
        self._failure, self._in_transaction, self.uncommitted_bytes = None, False, 0
        if self._transactional:
            with self._raising():
                self._producer.init_transactions(TIMEOUT)

    def discard(self) -> None:
        """Give up whatever is not committed, without waiting for Kafka."""
        if (producer := self._producer) is not None:
            self._producer = None
            with suppress(*CLIENT_ERRORS):  # one that is past use raises its reason again
                producer.purge(blocking=False)
                producer.poll(0)

    def abort(self) -> None:
        """Before exiting: spare readers the wait for an open transaction to time out."""
        if self._producer is not None and self._in_transaction:
            try:
                self._producer.abort_transaction(2)
            except CLIENT_ERRORS as exception:
                log.debug("left a transaction to time out", cause=error_of(exception).str())

    @property
    def failed(self) -> bool:
        return self._failure is not None

    def send(self, batch: Batch, outcome: Outcome) -> None:
        layout, topic = self._layout, self._names.output_topic
        # With equal counts, a partition's namesake keeps both its order and the producer's choice for a key.
        count, is_alike = layout.output_partitions, layout.output_partitions == layout.input_partitions
        now = int(time.time() * 1000)
        earliest = max(1, now - layout.max_past_ms + CLOCK_SKEW_MS)
        latest = now + layout.max_future_ms - CLOCK_SKEW_MS
        outputs: Iterable[tuple[int, bytes | None]] = zip(outcome.origins, outcome.outputs, strict=True)
        if outcome.tombstones:
            outputs = sorted([*outputs, *((place, None) for place in outcome.tombstones)], key=itemgetter(0))
        partitions, keys, stamps, headers = batch.partitions, batch.keys, batch.timestamps, batch.headers
        try:
            producer = self._begin()
            producer.poll(0)  # frees what Kafka has acknowledged, so that the same memory serves again
            produce = producer.produce
            for place, value in outputs:
                key, stamp = keys[place], stamps[place]
                if not earliest <= stamp <= latest:  # the broker would refuse it, and its neighbours too
                    stamp = now
                partition = partitions[place] % count if key is None or is_alike else BY_KEY
                produce(topic, value, key, partition, None, None, stamp, headers[place])
            self.uncommitted_bytes += sum(map(len, outcome.outputs)) + outcome.envelope_bytes
            topic = self._names.deletes_topic or ""
            for key, value in outcome.deletes:
                produce(topic, value, key)
                self.uncommitted_bytes += len(value)
            topic = self._names.dead_topic
            for letter in outcome.dead.values():
                value = letter.to_bytes(layout.max_dead_bytes - FRAMING_BYTES)
                produce(topic, value, partition=letter.partition % layout.dead_partitions)
                self.uncommitted_bytes += len(value)
        except CLIENT_ERRORS as exception:
            self._fail(error_of(exception), topic)

    def send_rows(self, rows: dict[int, Row]) -> None:
        try:
            for partition, row in rows.items():
                self._begin().produce(self._names.changelog, row.to_bytes(), str(partition), partition)
        except CLIENT_ERRORS as exception:
            self._fail(error_of(exception), self._names.changelog)

    def send_offsets(self, offsets: list[TopicPartition], membership: Any) -> None:
        """Kafka refuses these from a worker that is no longer the partitions' owner."""
        self._raise_failure()
        with self._raising():
            # The client ignores the timeout, and may never return, once the group's coordinator is gone.
            _within(TIMEOUT + 1, self._begin().send_offsets_to_transaction, offsets, membership, TIMEOUT)

    def flush(self) -> None:
        """Wait, however long it takes, until Kafka has acknowledged everything sent."""
        assert self._producer is not None
        with self._raising():
            while (waiting := self._producer.flush(TIMEOUT)) and not self._failure:
                self._check()
                log.warning("waiting for Kafka to acknowledge", records=waiting)

    def commit(self) -> None:
        self.flush()
        with self._raising():
            self._begin().commit_transaction(TIMEOUT)
        self._in_transaction = False

    def _begin(self) -> Producer:
        assert self._producer is not None
        if self._transactional and not self._in_transaction:
            self._producer.begin_transaction()
            self._in_transaction = True
        return self._producer

    @contextmanager
    def _raising(self) -> Iterator[None]:
        """No step is tried twice, even after a timeout: a new producer settles a transaction in any state."""
        try:
            yield
        except CLIENT_ERRORS as exception:
            self._fail(error_of(exception), "the worker's topics")
        self._raise_failure()

    def _on_failure(self, error: KafkaError | None, message: Message) -> None:
        if error:
            self._fail(error, str(message.topic()))

    def _fail(self, error: KafkaError, target: str) -> None:
        # One rejection fails its neighbours too, for vaguer reasons.
        if not self._failure or (error.code() in REJECTIONS and self._failure[0].code() not in REJECTIONS):
            self._failure = error, target

    def _raise_failure(self) -> None:
        if not self._failure:
            return
        assert self._producer is not None
        try:
            self._producer.poll(0)
        except CLIENT_ERRORS as exception:  # a producer that is past use raises its reason
            self._fail(error_of(exception), self._failure[1])
        error, target = self._failure
        if error.code() in REJECTIONS:
            raise StreamError(
                f"Kafka refused a write to {target}: {error.str()}. Check its settings and our rights. "
                "Nothing is lost: the worker resumes at its last commit."
            )
        raise Undelivered(f"{target}: {error.str()}")


def _within(seconds: float, call: Callable[..., None], *arguments: Any) -> None:
    """Make the call on a thread that is left behind if it does not return in time."""
    outcome: Future[None] = Future()

    def run() -> None:
        try:
            call(*arguments)
            outcome.set_result(None)
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    try:
        outcome.result(seconds)
    except TimeoutError:
        raise KafkaException(KafkaError(KafkaError._TIMED_OUT)) from None


def _producer_settings(names: Names, layout: Layout, delivery: Delivery) -> dict[str, Any]:
    limits = list(filter(None, [layout.max_output_bytes, layout.max_dead_bytes, layout.max_delete_bytes]))
    settings = {
        "enable.idempotence": True,
        "partitioner": "murmur2",  # as the Java client does
        "compression.type": delivery.compression,
        "linger.ms": 2,
        "retry.backoff.ms": 10,  # a transaction often has to wait a moment for the one before
        "message.max.bytes": max(limits),
        "batch.size": min(min(limits) - FRAMING_BYTES, 1 << 20),
        # The worker commits, and so empties this queue, by its size in bytes.
        "queue.buffering.max.messages": 2**31 - 1,
        "queue.buffering.max.kbytes": 2**31 - 1,
    }
    if not delivery.exactly_once:
        # Without the second, records sent after a rejected one could overtake it.
        return settings | {"message.timeout.ms": 0, "enable.gapless.guarantee": True}
    return settings | {
        "transactional.id": f"{names.group}-{uuid.uuid4()}",
        # Readers, and the next owner of its partitions, wait this long for a dead worker's transaction.
        "transaction.timeout.ms": int(delivery.session_timeout * 1000),
    }
