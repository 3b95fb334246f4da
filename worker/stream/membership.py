"""One member of the consumer group: the partitions that it holds, fetching them, and committing."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import structlog
from confluent_kafka import Consumer, KafkaError, KafkaException, Message, TopicPartition

from worker.stream.batches import Batch
from worker.stream.cluster import TIMEOUT, Cluster, Unreachable, committed_offsets
from worker.stream.errors import StreamError, error_of
from worker.stream.intake import Intake
from worker.stream.metrics import Metrics
from worker.stream.peers import Comparison, Signatures
from worker.stream.phases import Phase
from worker.stream.progress import Position, Progress, WorkingRows
from worker.stream.publishing import Publisher, Undelivered
from worker.stream.pulse import INTERVAL, Place
from worker.stream.reading import FETCHING, is_fatal
from worker.stream.resuming import find_start, survey, truncated
from worker.stream.settings import Delivery, Names
from worker.stream.topics import Layout
from worker.stream.watching import Watch

log = structlog.get_logger()

BACKLOG_COMMIT_INTERVAL = 1.0  # behind a backlog, speed matters more than prompt commits
MAX_UNCOMMITTED_BYTES = 16 << 20
MAX_FAILURES_IN_A_ROW = 10
SETTLING_SECONDS = 120  # past its timeout, for a transaction to be aborted


class Member:
    """Its methods block, and none but `acknowledge` may be called while a batch is with the agent.

    So a rebalance or a commit never meets a batch that is half done. The client fetches ahead, and
    sends behind, on threads of its own.
    """

    def __init__(
        self,
        cluster: Cluster,
        names: Names,
        layout: Layout,
        delivery: Delivery,
        table: WorkingRows,
        metrics: Metrics,
        config: Callable[[], str],
    ) -> None:
        self._cluster, self._names, self._layout, self._delivery = cluster, names, layout, delivery
        self._table, self._metrics, self._config = table, metrics, config
        self._signatures, self._comparison = Signatures(cluster, names, layout.input_partitions), Comparison()
        self._watch = Watch(cluster, names, layout)
        self.publisher = Publisher(cluster, names, layout, delivery, self._watch.check)
        settings = _group_settings(names, delivery) | {"on_commit": self._on_commit}
        self._consumer = cluster.client(Consumer, FETCHING | settings)
        self._intake = Intake(self._consumer, names.input_topic, delivery.batch_size, self._on_error)
        self._progress = Progress(
            names.input_topic, table, self.publisher, self._consumer, delivery.exactly_once
        )
        self._phase = Phase.JOINING
        self._partitions: list[int] = []
        self._committed_at = self._reported_at = 0.0
        self._unsettled = 0
        self._callback_error: Exception | None = None

    def join(self) -> None:
        self._watch.start()
        self._signatures.start()
        self._consumer.subscribe([self._names.input_topic], self._on_assign, self._on_revoke, self._on_lost)

    def fetch(self) -> Batch | None:
        """Do whatever is due, then return what has arrived, which may be nothing."""
        self._do_what_is_due()
        if self._phase is Phase.RESUMING:
            self._resume()
        elif self._phase is Phase.READING and self._intake.is_slow:
            self._pause()
        elif self._phase is Phase.PAUSED and self._intake.is_empty:
            self._read_on()
        self._report()

        if self._phase is Phase.PAUSED:
            self._intake.hear_the_group()
        elif self._intake.is_empty:
            self._intake.fetch()
        if self._callback_error:
            raise self._callback_error
        if not self._phase.knows_its_place:
            self._intake.clear()  # they will be fetched again, by us or by their new owner
        return self._intake.batch()

    def acknowledge(self, batch: Batch) -> None:
        """The agent has published these records, the first of those it was given, and counted them."""
        self._progress.advance(batch)
        self._intake.advance(len(batch.offsets))

    def drain(self) -> None:
        self._metrics.report([], joined=False, last=True)
        if not self._commit():
            raise StreamError(
                "Could not commit before stopping. The posts since the last commit will be read again."
            )

    def leave(self) -> None:
        """Commits nothing. Leaving lets the others take over at once, not after the session timeout."""
        self._enter(Phase.LEAVING)
        self.publisher.abort()
        self.publisher.discard()
        self._consumer.close()
        self._watch.stop()
        self._signatures.stop()

    def _enter(self, phase: Phase) -> None:
        self._phase, self._reported_at = self._phase.then(phase), 0.0
        if not phase.knows_its_place:
            self._progress.forget()
            self._intake.clear()

    def _do_what_is_due(self) -> None:
        self._watch.check()
        if self._signatures.news:
            signatures, held = self._signatures.news.pop(), self._progress.done
            self._progress.uncommitted |= self._comparison.note(signatures, self._config(), held)
            self._metrics.note_other_configs(self._comparison.others)
        if self._commit_is_due():
            # Behind a backlog, new outputs would keep the commit waiting, and nobody needs them sooner.
            self._commit(wait=self._intake.is_behind or self.publisher.failed or self._holds_too_much)
            self._committed_at = time.monotonic()
        with self._going_back_if_undelivered():
            self._progress.carry_on()

    def _report(self) -> None:
        if time.monotonic() - self._reported_at >= INTERVAL:
            self._reported_at = time.monotonic()
            joined = self._phase.knows_its_place or self._phase is Phase.STANDING_BY
            self._metrics.report(self._places(), joined)

    def _pause(self) -> None:
        """To poll would bring more records, and not to poll would hold up every rebalance."""
        self._commit()  # if one has begun, the client takes the next call as our consent
        if self._phase is Phase.READING:
            self._consumer.assign([])
            self._enter(Phase.PAUSED)

    def _read_on(self) -> None:
        topic, done = self._names.input_topic, self._progress.done
        self._consumer.assign([position.at(topic, partition) for partition, position in done.items()])
        self._enter(Phase.READING)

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

    @property
    def _holds_too_much(self) -> bool:
        return self.publisher.uncommitted_bytes > MAX_UNCOMMITTED_BYTES

    def _commit_is_due(self) -> bool:
        if self.publisher.failed or self._holds_too_much:
            return True
        least = BACKLOG_COMMIT_INTERVAL if self._intake.is_behind else 0
        return time.monotonic() - self._committed_at >= max(self._delivery.seconds_between_commits, least)

    def _commit(self, wait: bool = True) -> bool:
        """Return whether all that was acknowledged is now committed."""
        with self._going_back_if_undelivered():
            self._progress.commit(wait, self._config())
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
        names, input_id = self._names, self._layout.input_id
        try:
            self.publisher.open()
            self._watch.look()
            # This waits for a former owner's transaction to end, so it comes before the rows.
            commits = self._settled_commits()
            partitions = survey(self._cluster, names, input_id, self._partitions, commits)
        except (Unreachable, Undelivered) as error:
            log.warning("waiting to resume", cause=str(error))
            self.publisher.discard()
            return
        starts = {each.number: find_start(names, input_id, each) for each in partitions}
        self._table.load({number: start.row for number, start in starts.items()})
        for partition, (number, start) in zip(partitions, starts.items(), strict=True):
            self._progress.done[number] = Position(start.offset, start.leader_epoch)
            self._metrics.note_deleted(start.deleted)
            if partition.tail[-1:] != [start.row]:
                self._table.unsaved.add(number)
            if not partition.commit or partition.commit.offset != start.offset:
                self._progress.uncommitted.add(number)
        if all(partition.owner for partition in partitions):
            self._read_on()
            offsets = {number: start.offset for number, start in starts.items()}
            log.info("reading", topic=names.input_topic, offsets=offsets)
        else:
            # A worker on another topic may be claiming the same rows, so we write ours and look again.
            self._commit()
            self._enter(Phase.RESUMING)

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
        if self._phase.knows_its_place or self._phase is Phase.RESUMING:
            self._enter(Phase.RESUMING)

    def _abandon(self) -> None:
        self.publisher.abort()
        self.publisher.discard()
        self._rewind()

    def _on_commit(self, error: KafkaError | None, offsets: list[TopicPartition]) -> None:
        if self._phase is not Phase.LEAVING:
            with self._in_callback():
                self._progress.note_commit(error, offsets)

    def _on_assign(self, _: Consumer, assigned: list[TopicPartition]) -> None:
        self._consumer.assign([])  # until we know where to start
        if self._phase is not Phase.LEAVING:
            self._partitions = sorted(place.partition for place in assigned)
            self._enter(Phase.JOINING)
            self._enter(Phase.RESUMING if assigned else Phase.STANDING_BY)
            if not assigned:
                log.info("standing by, as every partition has a worker")

    def _on_revoke(self, *_: object) -> None:
        if self._phase is not Phase.LEAVING:
            with self._in_callback():
                self._commit()
            self._enter(Phase.JOINING)
        self._consumer.unassign()  # tells the client that the rebalance may go on

    def _on_lost(self, *_: object) -> None:
        if self._phase is not Phase.LEAVING:
            log.warning("the group went on without this worker", partitions=self._partitions)
            self._abandon()
            self._enter(Phase.JOINING)
        self._consumer.unassign()

    @contextmanager
    def _in_callback(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # raised through the client, it would come out mangled
            self._callback_error = error


def _group_settings(names: Names, delivery: Delivery) -> dict[str, Any]:
    session_ms = int(delivery.session_timeout * 1000)
    return {
        "group.id": names.group,
        "group.protocol": "classic",  # the newer one moves partitions a few at a time
        # Eager, so that every rebalance starts with a commit of everything and ends with a fresh start.
        "partition.assignment.strategy": "roundrobin",
        "session.timeout.ms": session_ms,
        "heartbeat.interval.ms": min(1000, session_ms // 3),
        "max.poll.interval.ms": max(60_000, session_ms),
    }
