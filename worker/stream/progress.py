"""How far each partition is done, and how much of that Kafka has been told."""

import time
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from confluent_kafka import Consumer, KafkaError, KafkaException, TopicPartition

from worker.stream.batches import Batch
from worker.stream.committing import accepted, commit_offsets, commit_transaction, save_in_order
from worker.stream.counters import Row
from worker.stream.errors import error_of
from worker.stream.peers import signed
from worker.stream.publishing import Publisher

UNKNOWN_EPOCH = -1
# Saving ends when nothing at all awaits Kafka's answer. If the broker is far away, a steady stream can put
# that off for good, so after this long the stream waits.
SAVING_PATIENCE = 0.1


class WorkingRows:
    """The rows of our partitions. One that has changed reaches the changelog with the next commit.

    A Faust table would send it at once, ahead of the outputs that it counts.
    """

    def __init__(self) -> None:
        self.load({})

    def load(self, rows: dict[int, Row]) -> None:
        self._rows = rows
        self.unsaved: set[int] = set()

    def __getitem__(self, partition: int) -> Row:
        return self._rows[partition]

    def update(self, partition: int, row: Row) -> None:
        self._rows[partition] = row
        self.unsaved.add(partition)


class Position(NamedTuple):
    offset: int  # the next to read
    leader_epoch: int | None

    def at(self, topic: str, partition: int, **metadata: str) -> TopicPartition:
        epoch = UNKNOWN_EPOCH if self.leader_epoch is None else self.leader_epoch
        return TopicPartition(topic, partition, self.offset, leader_epoch=epoch, **metadata)


class Saving(NamedTuple):
    """Outputs and rows that await Kafka's answer, and the offsets to commit after it."""

    answer: Future[None]
    offsets: list[TopicPartition]
    started: float


class Progress:
    """One commit is under way at a time. Methods that commit raise `Undelivered` if a write was lost.

    Only the waiting for the producer has a thread. A call to the consumer from there would deadlock with a
    rebalance, as the client lets in one thread at a time.
    """

    def __init__(
        self, topic: str, table: WorkingRows, publisher: Publisher, consumer: Consumer, exactly_once: bool
    ) -> None:
        self._topic, self._table, self._exactly_once = topic, table, exactly_once
        self._publisher, self._consumer = publisher, consumer
        self.done: dict[int, Position] = {}
        self.uncommitted: set[int] = set()
        self.failures_in_a_row = 0
        self._thread = ThreadPoolExecutor(1, "saving")
        self._saving: Saving | None = None

    def advance(self, batch: Batch) -> None:
        for share in batch.shares:
            if share.end > self.done[share.partition].offset:
                self.done[share.partition] = Position(share.end, share.leader_epoch)
                self.uncommitted.add(share.partition)

    def commit(self, wait: bool, config: str) -> None:
        """Without `wait`, an at-least-once commit is only begun, and `carry_on` completes it."""
        self._end_saving(wait=False)
        self.uncommitted |= self._table.unsaved
        if not self.uncommitted:
            return
        rows = {partition: self._table[partition] for partition in self._table.unsaved}
        offsets = [
            self.done[partition].at(self._topic, partition, metadata=signed(self._table[partition], config))
            for partition in self.uncommitted
        ]
        self._table.unsaved.clear()
        self._publisher.uncommitted_bytes = 0
        if self._exactly_once:
            commit_transaction(self._publisher, self._consumer, rows, offsets)
            self.failures_in_a_row, self.uncommitted = 0, set()
        else:
            answer = self._thread.submit(save_in_order, self._publisher, rows)
            self._saving = Saving(answer, offsets, time.monotonic())
            if wait:
                self._end_saving(wait=True)

    def carry_on(self) -> None:
        saving = self._saving
        if saving and (saving.answer.done() or time.monotonic() - saving.started > SAVING_PATIENCE):
            self._end_saving(wait=False)

    def _end_saving(self, wait: bool) -> None:
        if saving := self._saving:
            self._saving = None
            saving.answer.result()
            self.failures_in_a_row = 0
            try:
                if answer := commit_offsets(self._consumer, saving.offsets, wait):
                    self.note_commit(None, answer)
            except KafkaException as exception:
                self.note_commit(error_of(exception), [])

    def note_commit(self, error: KafkaError | None, offsets: list[TopicPartition]) -> None:
        """Take Kafka's answer to a commit of offsets."""
        for place in accepted(error, offsets):
            if place.partition in self.done and self.done[place.partition].offset == place.offset:
                self.uncommitted.discard(place.partition)

    def forget(self) -> None:
        """A commit that is under way goes no further, but must be through with the producer."""
        if saving := self._saving:
            self._saving = None
            saving.answer.exception()
        self.done, self.uncommitted = {}, set()
        self._table.load({})
