"""Noticing that the workers of a group differ. Each signs its offset commits with its `config`."""

import threading
from collections import deque
from collections.abc import Collection
from contextlib import suppress

import orjson
import structlog
from confluent_kafka import TopicPartition

from worker.stream.cluster import Cluster, committed_offsets
from worker.stream.counters import Row
from worker.stream.errors import CLIENT_ERRORS
from worker.stream.settings import Names

log = structlog.get_logger()

INTERVAL = 3.0
LOOKS_TO_BE_SURE = 4  # an owner needs a look and a commit to replace an earlier signature


def signed(row: Row, config: str) -> str:
    return orjson.dumps(row.to_dict() | {"config": config}).decode()


def signature_of(commit: TopicPartition) -> str | None:
    """An operator's commit has none, nor has that of an earlier release."""
    try:
        return str(orjson.loads(commit.metadata or "")["config"])
    except orjson.JSONDecodeError, KeyError, TypeError:
        return None


class Signatures(threading.Thread):
    """Reads them with a client of its own, so that the stream never waits for it."""

    def __init__(self, cluster: Cluster, names: Names, partitions: int) -> None:
        super().__init__(name="signatures", daemon=True)
        self._cluster, self._names, self._partitions = cluster, names, range(partitions)
        self._stopping = threading.Event()
        self.news: deque[dict[int, str]] = deque(maxlen=1)  # by partition

    def run(self) -> None:
        if self._stopping.wait(INTERVAL):
            return
        with self._cluster.onlooker(self._names.group) as consumer:
            while True:
                with suppress(*CLIENT_ERRORS):  # the worker's other clients report them
                    consumer.poll(0)  # or its errors would pile up
                    commits = committed_offsets(consumer, self._names.input_topic, self._partitions)
                    self.news.append({p: found for p, c in commits.items() if (found := signature_of(c))})
                if self._stopping.wait(INTERVAL):
                    return

    def stop(self) -> None:
        self._stopping.set()
        if self.is_alive():
            self.join(1)  # a broker that is down must not hold up the stop


class Comparison:
    def __init__(self) -> None:
        self._looks: deque[set[str]] = deque([set()], maxlen=LOOKS_TO_BE_SURE)
        self.others: list[str] = []

    def note(self, signatures: dict[int, str], ours: str, held: Collection[int]) -> set[int]:
        """Return those of our partitions that still bear another signature."""
        differing = {partition: found for partition, found in signatures.items() if found != ours}
        self._looks.append({found for partition, found in differing.items() if partition not in held})
        if (others := sorted(set.intersection(*self._looks))) != self.others:
            self.others = others
            if others:
                log.warning(
                    "the group's workers differ in their model or options", config=ours, others=others
                )
            else:
                log.info("the group's workers agree again", config=ours)
        return differing.keys() & held
