"""The Faust app: one agent that normalizes, publishes and counts, and the life of its process."""

import asyncio
import gc
import os
import signal
import sys
import threading
import time
from queue import SimpleQueue
from typing import Any

import structlog

from normalizer import Normalizer
from schemas import ReadOptions
from worker.pipeline import Outcome
from worker.stream.batches import Batch
from worker.stream.cluster import Cluster
from worker.stream.counters import Mark
from worker.stream.faust_driver import BatchApp, BatchSchema, CounterTable
from worker.stream.membership import Member
from worker.stream.metrics import Metrics
from worker.stream.processing import Processor
from worker.stream.pulse import Pulses
from worker.stream.settings import Delivery, Names
from worker.stream.topics import Layout

log = structlog.get_logger()

STOP_SECONDS = 9


def build_app(
    cluster: Cluster, names: Names, layout: Layout, delivery: Delivery, processor: Processor, metrics: Metrics
) -> tuple[BatchApp, Member]:
    app = BatchApp(names.group)
    counters = CounterTable(app)
    app.tables.add(counters)
    member = Member(cluster, names, layout, delivery, counters, metrics)
    raw_posts = app.topic(names.input_topic, schema=BatchSchema())

    def count(batch: Batch, outcome: Outcome) -> None:
        for share in batch.shares:
            if share.places:
                row, counts = counters[share.partition], outcome.counts(share.places)
                metrics.note_counts(counts)
                if new := batch.from_offset(share, row.next):
                    counts = counts if new == share.places else outcome.counts(new)
                    last = new[-1]
                    mark = Mark.of(batch.timestamps[last], batch.values[last])
                    counters[share.partition] = row.advanced(batch.offsets[last] + 1, mark, counts)

    @app.agent(raw_posts, name="normalize")
    async def normalize(stream: Any) -> None:
        async for event in stream.noack().events():
            batch: Batch = event.value
            if batch.offsets:
                started = time.perf_counter()
                batch, outcome = processor.process(batch)
                member.publisher.send(batch, outcome)
                count(batch, outcome)
                metrics.note_batch(batch, outcome, time.perf_counter() - started)
            member.acknowledge(batch)
            event.ack()

    return app, member


def run_worker(
    cluster: Cluster,
    names: Names,
    layout: Layout,
    delivery: Delivery,
    normalizer: Normalizer,
    read_options: ReadOptions,
    pulses: Pulses,
    supervised: bool,
) -> None:
    """Run until SIGTERM or SIGINT, or until the supervisor, which holds our standard input, is gone."""

    async def main() -> None:
        loop, stopping = asyncio.get_running_loop(), asyncio.Event()

        def stop(*_: object) -> None:
            deadline.begin()
            loop.call_soon_threadsafe(stopping.set)

        def orphaned() -> None:
            loop.remove_reader(sys.stdin)
            stop()

        async def hurry_any_end() -> None:
            await stopping.wait()
            deadline.begin()

        for number in signal.SIGTERM, signal.SIGINT:
            signal.signal(number, stop)  # the loop's own handlers would wait for the end of the batch
        if supervised:
            loop.add_reader(sys.stdin, orphaned)
        hurrying = asyncio.create_task(hurry_any_end())

        normalizer.preload()
        processor = Processor(normalizer, read_options, layout)
        metrics = Metrics(normalizer.model_id, pulses)
        app, member = build_app(cluster, names, layout, delivery, processor, metrics)
        await app.start()
        gc.freeze()  # a scan of the model would find nothing, and hold up the stream
        try:
            await app.batch_consumer.consume(member, stopping)
        finally:
            await app.stop()
            hurrying.cancel()
            for number in signal.SIGTERM, signal.SIGINT:
                signal.signal(number, signal.SIG_IGN)

    deadline = Deadline()
    deadline.start()
    asyncio.run(main())


class Deadline(threading.Thread):
    """A call to a broker that is down cannot be interrupted, so the process is ended around it."""

    def __init__(self) -> None:
        super().__init__(name="deadline", daemon=True)
        self._begun: SimpleQueue[None] = SimpleQueue()  # unlike an Event, safe in a signal's handler

    def begin(self) -> None:
        self._begun.put(None)

    def run(self) -> None:
        self._begun.get()
        time.sleep(STOP_SECONDS)
        log.error("Kafka did not answer before the stop; posts since the last commit will be read again")
        os._exit(1)
