"""The Faust table of counters, as user code sees it: the whole group's rows, as they are committed."""

import asyncio
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import faust
import structlog

from worker.logs import FAUST_LOG
from worker.stream.cluster import TIMEOUT, Cluster, Unreachable
from worker.stream.counters import Row, group_rows, newest, row_of
from worker.stream.errors import StreamError
from worker.stream.reading import TopicReader
from worker.stream.settings import Names

log = structlog.get_logger()


class CounterTable(faust.Table[int, dict[str, Any]]):
    """We fill it, and not Faust's recovery, which would let a frozen worker's late row undo a newer one."""

    logger = FAUST_LOG

    def __init__(self, app: faust.App, names: Names) -> None:
        description = "What each input partition has given: records, posts, dead letters and edits by rule."
        super().__init__(
            app,
            name="counters",
            store="memory://",
            help=description,
            changelog_topic=app.topic(names.changelog),
        )
        self._names = names
        self._rows: dict[int, Row] = {}

    def rule_counts(self) -> dict[str, int]:
        """The whole group's edits, by rule."""
        return dict(sum((row.counts.rules for row in self._rows.values()), Counter[str]()))

    def on_key_set(self, key: int, *_: object) -> None:
        raise TypeError("The counters can only be read. Keep counts of your own in an app.Table.")

    on_key_del = on_key_set

    @contextmanager
    def following(self, cluster: Cluster, loop: asyncio.AbstractEventLoop) -> Iterator[None]:
        """Rows change only on the loop, so user code sees none change between two awaits."""
        stopping = threading.Event()
        ends = self._load(cluster, loop)
        thread = threading.Thread(target=self._follow, args=[cluster, loop, ends, stopping], daemon=True)
        thread.start()
        try:
            yield
        finally:
            stopping.set()
            thread.join(1)

    def _load(self, cluster: Cluster, loop: asyncio.AbstractEventLoop) -> dict[int, int]:
        """Return where to follow the changelog from."""
        topic, deadline = self._names.changelog, time.monotonic() + TIMEOUT
        while True:
            try:
                ends = cluster.stable_ends(topic, cluster.partitions(topic))
                loop.call_soon_threadsafe(self._note, list(group_rows(cluster, self._names)[0].items()))
                return ends
            except Unreachable:  # a topic that was just made has no leaders yet
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.2)

    def _follow(
        self,
        cluster: Cluster,
        loop: asyncio.AbstractEventLoop,
        ends: dict[int, int],
        stopping: threading.Event,
    ) -> None:
        while not stopping.is_set():
            try:
                with TopicReader(cluster, self._names.changelog, ends or self._load(cluster, loop)) as reader:
                    while not stopping.is_set():
                        if rows := [(each.partition() or 0, row_of(each)) for each in reader.read(0.2)]:
                            loop.call_soon_threadsafe(self._note, rows)
            except StreamError as error:
                log.warning("the table of counters is behind", cause=str(error))
                ends = {}
                stopping.wait(5)

    def _note(self, rows: list[tuple[int, Row]]) -> None:
        for partition, row in rows:
            if newest([row, self._rows.get(partition)]) is row:
                self._rows[partition], self.data[partition] = row, row.to_dict()
