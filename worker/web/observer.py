"""Watching the workers from beside the stream, with a Kafka client of its own."""

import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from confluent_kafka import OFFSET_END, Consumer, TopicPartition

from worker.stream.cluster import TIMEOUT, Cluster
from worker.stream.counters import group_totals
from worker.stream.errors import CLIENT_ERRORS, StreamError
from worker.stream.pulse import Board
from worker.stream.settings import Names
from worker.web.health import Judge, Verdict

INTERVAL = 1.0
HISTORY = 60
COUNTERS_SECONDS = 2.0


class Observer:
    """A thread of its own asks Kafka, so a probe never waits for that or for the stream."""

    def __init__(self, names: Names, board: Board, judge: Judge) -> None:
        self.names, self.board, self._judge = names, board, judge
        self._judging = threading.Lock()
        self._has_asked = False
        self._input_ends: dict[int, int] | None = None
        self.history: deque[float] = deque(maxlen=HISTORY)  # of posts a second
        self._cluster: Cluster | None = None
        self._counting = threading.Lock()
        self._counters: dict[str, Any] = {"error": "The counters have not been read yet."}
        self._counters_due = 0.0

    def verdict(self) -> Verdict:
        if not self._has_asked:
            return Verdict()
        with self._judging:
            return self._judge.judge(self.board.read(), self._input_ends, time.monotonic())

    def other_configs(self) -> list[str]:
        return sorted({config for pulse in self.board.read() for config in pulse.other_configs})

    @contextmanager
    def watching(self, cluster: Cluster) -> Iterator[None]:
        self._cluster, stopping = cluster, threading.Event()
        thread = threading.Thread(target=self._watch, args=[cluster, stopping], name="observer", daemon=True)
        thread.start()
        try:
            yield
        finally:
            stopping.set()
            thread.join(0.3)  # a broker that is down must not hold up the stop

    def _watch(self, cluster: Cluster, stopping: threading.Event) -> None:
        # It never joins the group. Read-committed, as posts behind an open transaction are not yet lag.
        own = {"group.id": self.names.group, "isolation.level": "read_committed", "log_level": 0}
        with closing(cluster.client(Consumer, own | {"enable.auto.commit": False})) as consumer:
            while not stopping.wait(INTERVAL):
                # One that stands by asks all the same, to learn whether Kafka answers.
                held = {place.partition for pulse in self.board.read() for place in pulse.places} or {0}
                self._input_ends, self._has_asked = self._ends(consumer, held), True
                self.history.append(self.verdict().posts_per_second)

    def _ends(self, consumer: Consumer, partitions: set[int]) -> dict[int, int] | None:
        wanted = [TopicPartition(self.names.input_topic, partition, OFFSET_END) for partition in partitions]
        try:
            consumer.poll(0)  # or its errors would pile up
            return {end.partition: end.offset for end in consumer.offsets_for_times(wanted, TIMEOUT / 2)}
        except CLIENT_ERRORS:
            return None

    def group_counters(self) -> dict[str, Any]:
        """Read only while someone looks, and by one request at a time: the others get the last answer."""
        if self._cluster and time.monotonic() > self._counters_due and self._counting.acquire(blocking=False):
            try:
                counts, lag = group_totals(self._cluster, self.names)
                self._counters = counts.to_dict() | {"lag": lag}
            except StreamError as error:
                self._counters = {"error": str(error)}
            finally:
                self._counters_due = time.monotonic() + COUNTERS_SECONDS
                self._counting.release()
        return self._counters
