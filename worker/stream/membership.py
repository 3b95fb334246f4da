"""One member of the consumer group: the partitions that it holds, fetching them, and committing."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import structlog
from confluent_kafka import Consumer, KafkaError, KafkaException, Message, TopicPartition

from worker.stream.batches import Batch, into_batch
from worker.stream.cluster import TIMEOUT, Cluster, Unreachable, committed_offsets
from worker.stream.counters import last_rows
from worker.stream.errors import StreamError, error_of
from worker.stream.metrics import Metrics
from worker.stream.progress import Position, Progress, Table
from worker.stream.publishing import Publisher, Undelivered
from worker.stream.pulse import Place
from worker.stream.reading import FETCHING, is_fatal
from worker.stream.resuming import find_start, truncated
from worker.stream.settings import Delivery, Names
from worker.stream.topics import Layout
from worker.stream.watching import Watch

log = structlog.get_logger()

IDLE_WAIT = 0.2
# The least time between two fetches. A little latency buys larger batches, and so less CPU a post. Each
# partition of a batch is also a request to the broker, so the wait grows with their number.
MIN_FETCH_INTERVAL, MAX_FETCH_INTERVAL, INTERVAL_A_PARTITION = 0.004, 0.012, 0.001
BACKLOG_COMMIT_INTERVAL = 1.0  # behind a backlog, speed matters more than prompt commits
MAX_UNCOMMITTED_BYTES = 16 << 20
MAX_FAILURES_IN_A_ROW = 10
SETTLING_SECONDS = 120  # past its timeout, for a transaction to be aborted


class Member:
    """Its methods block, and none may be called while a fetch is with the agent.

    So a rebalance or a commit never meets a batch that is half done. The client fetches ahead, and
    sends behind, on threads of its own.
    """

    def __init__(
        self,
        cluster: Cluster,
        names: Names,
        layout: Layout,
        delivery: Delivery,
        table: Table,
        metrics: Metrics,
    ) -> None:
        self._cluster, self._names, self._layout, self._delivery = cluster, names, layout, delivery
        self._table, self._metrics = table, metrics
        self._watch = Watch(cluster, names, layout)
        self.publisher = Publisher(cluster, names, layout, delivery, self._watch.check)
        settings = _group_settings(names, delivery) | {"on_commit": self._on_commit}
        self._consumer = Consumer(cluster.settings | FETCHING | settings)
        self._partitions: list[int] = []
        # Empty until we have resumed.
        self._progress = Progress(
            names.input_topic, table, self.publisher, self._consumer, delivery.exactly_once
        )
        self._committed_at = self._next_fetch = 0.0
        self._unsettled = 0
        self._callback_error: Exception | None = None
        self._behind = self._rewound = self._leaving = self._standing_by = False

    def join(self) -> None:
        self._watch.start()
        self._consumer.subscribe([self._names.input_topic], self._on_assign, self._on_revoke, self._on_lost)

    def fetch(self) -> Batch | None:
        """Do whatever is due, then return what has arrived, which may be nothing."""
        self._do_what_is_due()
        return self._take()

    def _do_what_is_due(self) -> None:
        self._watch.check()
        if self._commit_is_due():
            # Behind a backlog, new outputs would keep the commit waiting, and nobody needs them sooner.
            self._commit(wait=self._behind or self.publisher.failed)
            self._committed_at = time.monotonic()
            self._metrics.report(self._places(), joined=bool(self._progress.done) or self._standing_by)
        with self._going_back_if_undelivered():
            self._progress.carry_on()
        if self._partitions and not self._progress.done:
            self._resume()

    def _take(self) -> Batch | None:
        self._rewound = False
        if not self._behind and (early := self._next_fetch - time.monotonic()) > 0:
            time.sleep(early)
        messages = self._consumer.consume(1, IDLE_WAIT)
        if messages and self._delivery.batch_size > 1:
            messages += self._consumer.consume(self._delivery.batch_size - 1, 0)
        self._behind = len(messages) == self._delivery.batch_size
        if self._callback_error:
            raise self._callback_error
        batch = into_batch(self._names.input_topic, messages, self._on_error)
        interval = min(max(len(batch.shares) * INTERVAL_A_PARTITION, MIN_FETCH_INTERVAL), MAX_FETCH_INTERVAL)
        self._next_fetch = time.monotonic() + interval
        # Records from before a rewind will be fetched again, by us or by their new owner.
        return batch if batch.shares and self._progress.done and not self._rewound else None

    def acknowledge(self, batch: Batch) -> None:
        """The agent has published these records and counted them in the table."""
        self._progress.advance(batch)

    def drain(self) -> None:
        self._metrics.report([], joined=False, last=True)
        if not self._commit():
            raise StreamError(
                "Could not commit before stopping. The posts since the last commit will be read again."
            )

    def leave(self) -> None:
        """Commits nothing. Leaving lets the others take over at once, not after the session timeout."""
        self._leaving = True
        self.publisher.abort()
        self.publisher.discard()
        self._progress.forget()
        self._consumer.close()
        self._watch.stop()

    def _on_error(self, error: KafkaError, message: Message) -> None:
        if error.code() == KafkaError._LOG_TRUNCATION:
            self._look()
            raise truncated(self._names, message.partition() or 0, error.str())
        if error.code() == KafkaError._AUTO_OFFSET_RESET:
            self._look()
            self._commit()
            self._rewind()  # resuming works out what became of the partition
        elif is_fatal(error):
            raise StreamError(
                f"Cannot read {self._names.input_topic} as the group {self._names.group}: {error.str()}."
            )
        else:
            log.warning("trouble reading the input", cause=error.str())
            self._look()

    def _look(self) -> None:
        try:
            self._watch.look()
        except Unreachable as error:
            log.warning("waiting for Kafka", cause=str(error))

    def _commit_is_due(self) -> bool:
        if self.publisher.failed or self.publisher.uncommitted_bytes > MAX_UNCOMMITTED_BYTES:
            return True
        interval = max(self._delivery.seconds_between_commits, BACKLOG_COMMIT_INTERVAL if self._behind else 0)
        return time.monotonic() - self._committed_at >= interval

    def _commit(self, wait: bool = True) -> bool:
        """Return whether all that was acknowledged is now committed."""
        with self._going_back_if_undelivered():
            self._progress.commit(wait)
            return not self._progress.uncommitted
        return False

    @contextmanager
    def _going_back_if_undelivered(self) -> Iterator[None]:
        try:
            yield
        except Undelivered as error:
            self._progress.failures_in_a_row += 1
            if self._progress.failures_in_a_row == MAX_FAILURES_IN_A_ROW:
                raise StreamError(
                    f"{MAX_FAILURES_IN_A_ROW} commits in a row have failed, the last with {error}."
                ) from None
            log.warning("going back to the last commit", cause=str(error))
            self._abandon()

    def _resume(self) -> None:
        """Load the rows of our partitions and start fetching them. Tried again until Kafka answers."""
        names, topic = self._names, self._names.input_topic
        try:
            self.publisher.open()
            self._watch.look()
            # This waits for a former owner's transaction to end, so it comes before the rows.
            commits = self._settled_commits()
            tails = last_rows(self._cluster, names.changelog, self._partitions)
            held = self._cluster.bounds(topic, self._partitions)
        except (Unreachable, Undelivered) as error:
            log.warning("waiting to resume", cause=str(error))
            self.publisher.discard()
            return
        starts = {
            p: find_start(names, self._layout.input_id, p, held[p], commits.get(p), tails[p]) for p in held
        }
        self._table.load({partition: start.row for partition, start in starts.items()})
        for partition, start in starts.items():
            self._progress.done[partition] = Position(start.offset, start.leader_epoch)
            self._metrics.note_deleted(start.deleted)
            if tails[partition][-1:] != [start.row]:
                self._table.unsaved.add(partition)
            if partition not in commits or commits[partition].offset != start.offset:
                self._progress.uncommitted.add(partition)
        self._consumer.assign(
            [position.at(topic, partition) for partition, position in self._progress.done.items()]
        )
        log.info(
            "reading", topic=topic, offsets={partition: start.offset for partition, start in starts.items()}
        )

    def _settled_commits(self) -> dict[int, TopicPartition]:
        try:
            commits = committed_offsets(self._consumer, self._names.input_topic, self._partitions)
        except KafkaException as exception:
            self._unsettled += 1
            cause = f"No offsets for the group {self._names.group}: {error_of(exception).str()}."
            if self._unsettled * TIMEOUT < self._delivery.session_timeout + SETTLING_SECONDS:
                raise Unreachable(cause) from None
            raise StreamError(
                f"{cause} If a broker's crash left a transaction open, find it with "
                "`kafka-transactions.sh find-hanging`, and abort it."
            ) from None
        self._unsettled = 0
        return commits

    def _places(self) -> list[Place]:
        places = []
        for partition, (offset, _) in self._progress.done.items():
            place = TopicPartition(self._names.input_topic, partition)
            end = self._consumer.get_watermark_offsets(place, cached=True)[1]
            places.append(Place(partition, offset, max(0, end - offset)))
        return places

    def _rewind(self) -> None:
        """Stop fetching and forget our place, which `_resume` will read back from Kafka."""
        self._consumer.assign([])
        self._progress.forget()
        self._rewound = True

    def _abandon(self) -> None:
        self.publisher.abort()
        self.publisher.discard()
        self._rewind()

    def _on_commit(self, error: KafkaError | None, offsets: list[TopicPartition]) -> None:
        if not self._leaving:
            with self._in_callback():
                self._progress.note_commit(error, offsets)

    def _on_assign(self, _: Consumer, assigned: list[TopicPartition]) -> None:
        self._partitions = sorted(place.partition for place in assigned)
        self._rewind()
        self._standing_by = not assigned
        if not assigned:
            log.info("standing by, as every partition has a worker")

    def _on_revoke(self, *_: object) -> None:
        if not self._leaving:
            with self._in_callback():
                self._commit()
            self._rewind()
        self._release()

    def _on_lost(self, *_: object) -> None:
        if not self._leaving:
            log.warning("the group went on without this worker", partitions=self._partitions)
            self._abandon()
        self._release()

    @contextmanager
    def _in_callback(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # raised through the client, it would come out mangled
            self._callback_error = error

    def _release(self) -> None:
        self._partitions, self._standing_by = [], False
        self._consumer.unassign()  # tells the client that the rebalance may go on


def _group_settings(names: Names, delivery: Delivery) -> dict[str, Any]:
    session_ms = int(delivery.session_timeout * 1000)
    return {
        "group.id": names.group,
        # Eager, so that every rebalance starts with a commit of everything and ends with a fresh start.
        "partition.assignment.strategy": "roundrobin",
        "session.timeout.ms": session_ms,
        "heartbeat.interval.ms": min(1000, session_ms // 3),
        "max.poll.interval.ms": max(60_000, session_ms),
    }
