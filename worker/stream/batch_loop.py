"""Fetches batches, offers each to the agent, and commits. It runs beside Faust's own transport.

Faust's drivers pay for every record, commit past a send that failed, and replay a whole changelog at each
rebalance, so our posts do not go through them.
"""

import asyncio
import os
import threading
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import NamedTuple

import structlog

from worker.pipeline import Outcome, config_of
from worker.stream.batches import Batch
from worker.stream.counters import Mark
from worker.stream.errors import Unavailable
from worker.stream.ground import Ground
from worker.stream.membership import Member
from worker.stream.metrics import Metrics
from worker.stream.processing import Processor
from worker.stream.progress import WorkingRows
from worker.stream.reloading import reload_if_asked

log = structlog.get_logger()

STOP_SECONDS = 9
RETRY_SECONDS = 1


class Offer(NamedTuple):
    batch: Batch
    done: asyncio.Future[None]


class BatchLoop:
    def __init__(self, ground: Ground, put: Callable[[Offer], Awaitable[None]]) -> None:
        self._normalizer = ground.normalizer
        self._normalizer.preload()
        self._put, self._rows, self._deadline = put, WorkingRows(), Deadline()
        self._processor = Processor(ground.normalizer, ground.read_options, ground.layout, ground.registry)
        self._metrics = Metrics(ground.normalizer.model_id, ground.pulses)

        def config() -> str:
            """A worker without the topic for deletes would drop its share of them."""
            parts = config_of(ground.normalizer, ground.read_options), ground.names.deletes_topic
            return " ".join(filter(None, parts))

        self._member = Member(
            ground.cluster, ground.names, ground.layout, ground.delivery, self._rows, self._metrics, config
        )
        self._pulses, self._is_stopping = ground.pulses, False

    def stop(self) -> None:
        """Safe in a signal's handler, so the time to stop counts from the signal even during a batch."""
        if not self._is_stopping:
            self._is_stopping = True
            self._deadline.begin()

    async def run(self) -> None:
        """Until told to stop, and then commit. After an error nothing more is committed."""
        loop, member = asyncio.get_running_loop(), self._member
        self._deadline.start()
        with ThreadPoolExecutor(1, "kafka") as thread:
            try:
                member.join()
                while not self._is_stopping:
                    batch = await loop.run_in_executor(thread, member.fetch)
                    reload_if_asked(self._normalizer)
                    if batch:
                        await self._offer(Offer(batch, loop.create_future()))
                await loop.run_in_executor(thread, member.drain)
            finally:
                self.stop()
                await loop.run_in_executor(thread, member.leave)
                self._deadline.cancel()

    async def _offer(self, offer: Offer) -> None:
        """A batch that has to wait is not acknowledged, and so is fetched again."""
        await self._put(offer)
        try:
            await offer.done
        except Unavailable as error:
            if not self._pulses.waiting_as:
                log.warning("waiting to read a record", cause=str(error))
            self._pulses.waiting_as = str(error)
            await asyncio.sleep(RETRY_SECONDS)

    def take(self, offer: Offer) -> None:
        """The agent's work. An error goes back to the loop, as Faust would restart the agent and go on."""
        try:
            self._member.acknowledge(self._publish(offer.batch) if offer.batch.offsets else offer.batch)
        except Exception as error:
            offer.done.set_exception(error)
        else:
            offer.done.set_result(None)

    def _publish(self, batch: Batch) -> Batch:
        """Return the part that was done."""
        started = time.perf_counter()
        batch, outcome = self._processor.process(batch)
        self._pulses.waiting_as = None
        self._member.publisher.send(batch, outcome)
        self._count(batch, outcome)
        self._metrics.note_batch(batch, outcome, time.perf_counter() - started)
        return batch

    def _count(self, batch: Batch, outcome: Outcome) -> None:
        for share in batch.shares:
            if share.places:
                row, counts = self._rows[share.partition], outcome.counts(share.places)
                self._metrics.note_counts(counts)
                if new := batch.from_offset(share, row.next):
                    counts, last = counts if new == share.places else outcome.counts(new), new[-1]
                    mark = Mark.of(batch.timestamps[last], batch.values[last])
                    self._rows.update(share.partition, row.advanced(batch.offsets[last] + 1, mark, counts))


class Deadline(threading.Thread):
    """A call to a broker that is down cannot be interrupted, so the process is ended around it."""

    def __init__(self) -> None:
        super().__init__(name="deadline", daemon=True)
        self._calls: SimpleQueue[None] = SimpleQueue()  # unlike an Event, safe in a signal's handler

    def begin(self) -> None:
        self._calls.put(None)

    cancel = begin  # the second call

    def run(self) -> None:
        self._calls.get()
        with suppress(Empty):
            return self._calls.get(timeout=STOP_SECONDS)
        log.error("Kafka did not answer before the stop; posts since the last commit will be read again")
        os._exit(1)
