"""Takes records from the client a fetch at a time, and hands them out in batches."""

import time
from collections.abc import Callable

from confluent_kafka import Consumer, KafkaError, Message

from worker.stream.batches import Batch, into_batch

IDLE_WAIT, BACKLOG_WAIT = 0.2, 0.02  # the end of a backlog is worth a prompt commit
# The least time between two fetches. A little latency buys larger batches, and so less CPU a post. Each
# partition of a batch is also a request to the broker, so the wait grows with their number.
MIN_FETCH_INTERVAL, MAX_FETCH_INTERVAL, INTERVAL_A_PARTITION = 0.004, 0.012, 0.001
MOST_IN_A_FETCH = 50_000
BACKLOG_BYTES = 200_000  # a fetch that brings this much has probably left more behind
SLOW_SECONDS = 2.0


class Intake:
    """The client fetches ahead only while its queue is all but empty, so a fetch takes all that is there."""

    def __init__(
        self, consumer: Consumer, topic: str, batch_size: int, on_error: Callable[[KafkaError, Message], None]
    ) -> None:
        self._consumer, self._topic, self._batch_size, self._on_error = consumer, topic, batch_size, on_error
        self._fetched: Batch | None = None
        self._done = 0  # of its records
        self._polled_at = self._next_fetch = 0.0
        self.is_behind = False

    @property
    def is_empty(self) -> bool:
        return self._fetched is None

    @property
    def is_slow(self) -> bool:
        """Whether what is left would keep the group waiting for our next poll."""
        return not self.is_empty and time.monotonic() - self._polled_at > SLOW_SECONDS

    def fetch(self) -> None:
        consume, early = self._consumer.consume, 0 if self.is_behind else self._next_fetch - time.monotonic()
        messages = consume(MOST_IN_A_FETCH, max(early, 0))
        if not messages and (messages := consume(1, BACKLOG_WAIT if self.is_behind else IDLE_WAIT)):
            messages += consume(MOST_IN_A_FETCH, 0)
        fetched = into_batch(self._topic, messages, self._on_error)
        self._fetched, self._done = fetched if fetched.shares else None, 0
        self.is_behind = (
            len(messages) >= self._batch_size or sum(map(len, filter(None, fetched.values))) > BACKLOG_BYTES
        )
        self._polled_at = time.monotonic()
        interval = len(fetched.shares) * INTERVAL_A_PARTITION
        self._next_fetch = self._polled_at + min(max(interval, MIN_FETCH_INTERVAL), MAX_FETCH_INTERVAL)

    def hear_the_group(self) -> None:
        """For when nothing is assigned, so that no record can come."""
        into_batch(self._topic, self._consumer.consume(MOST_IN_A_FETCH, 0), self._on_error)

    def batch(self) -> Batch | None:
        return self._fetched and self._fetched.part(self._done, self._done + self._batch_size)

    def advance(self, records: int) -> None:
        assert self._fetched
        self._done += records
        if self._done == len(self._fetched.offsets):
            self.clear()

    def clear(self) -> None:
        self._fetched = None
