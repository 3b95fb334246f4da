"""From the moment that a post is due to be published until a reader has its output."""

import gc
import time
from collections.abc import Iterator
from typing import Any

import numpy as np
import orjson
from confluent_kafka import OFFSET_BEGINNING, Consumer, TopicPartition
from numpy.typing import NDArray

from benchmarks import texts, workers
from benchmarks.bench import Bench, BenchError, columns
from benchmarks.report import Row
from tests.stream.rig import Stream

RATE = 6000
TICK = 0.001


def latency(bench: Bench) -> Iterator[Row]:
    """Publish-to-output latency at 6,000 posts a second."""
    records = texts.flat_records(bench.posts, first=0)
    _broker_alone(bench, records, in_turn=True)  # so that the broker's code is compiled
    floor = "one pass through the broker"
    for in_turn in False, True:
        p99, median, load, memory, floor_p99, floor_median = columns(
            [
                (
                    *_through_worker(bench, records, in_turn),
                    *_broker_alone(bench, records[: 3 * RATE], in_turn),
                )
                for _ in range(bench.runs)
            ]
        )
        name = f"at {RATE:,} posts a second" + in_turn * ", sent to the partitions in turn"
        yield Row(f"latency {name}, p99", p99, "ms", floor, floor_p99, bar=50, aim=20)
        yield Row(f"latency {name}, median", median, "ms", floor, floor_median)
        yield Row(f"worker's CPU {name}", load, "% of a core")
        yield Row(f"worker's peak memory {name}", memory, "MB")


def _through_worker(bench: Bench, records: list[bytes], in_turn: bool) -> list[float]:
    with workers.topics(bench) as stream:
        workers.start(bench, stream, workers.OURS)
        delays, load = _delays(stream, records, stream.output, in_turn)
        return [*np.percentile(delays, [99, 50]).tolist(), load, workers.megabytes(stream, "VmHWM")]


def _broker_alone(bench: Bench, records: list[bytes], in_turn: bool) -> list[float]:
    with workers.topics(bench) as stream:
        return list(np.percentile(_delays(stream, records, stream.input, in_turn)[0], [99, 50]).tolist())


def _delays(
    stream: Stream, records: list[bytes], topic: str, in_turn: bool
) -> tuple[NDArray[np.float64], float]:
    """Each post's milliseconds, and the worker's load. A sender that runs late adds to the delay.

    By default the client fills one partition's batch at a time. `in_turn` makes twelve times the requests, as
    keys would, which is more than a broker on part of a core keeps up with.
    """
    producer = stream.producer()
    # A partition joins the reader's fetches only when the one under way has ended.
    settings = {"group.id": "latency", "enable.auto.commit": False, "fetch.wait.max.ms": 100}
    reader = Consumer(stream.client | settings)
    reader.assign([TopicPartition(topic, p, OFFSET_BEGINNING) for p in range(workers.PARTITIONS)])
    # Both clients connect, and the producer gets its id, before the clock starts.
    stream.create(greeting := f"{stream.group}.greeting", 1)
    producer.produce(greeting, b"")
    producer.flush(workers.PATIENCE)
    producer.list_topics(stream.input)
    reader.consume(1, 0.7)
    arrivals: list[tuple[float, Any]] = []
    sent = 0
    gc.disable()
    try:
        before = workers.clocks(stream)
        while len(arrivals) < len(records):
            elapsed = time.perf_counter() - before.wall
            if elapsed > len(records) / RATE + workers.PATIENCE:
                raise BenchError(f"Only {len(arrivals):,} of {len(records):,} posts came back.")
            while sent < len(records) and sent <= elapsed * RATE:
                producer.produce(
                    stream.input, records[sent], partition=sent % workers.PARTITIONS if in_turn else -1
                )
                sent += 1
            producer.poll(0)
            messages = reader.consume(10_000, 0)
            now = time.perf_counter() - before.wall
            arrivals += [(now, message.value()) for message in messages if not message.error()]
            time.sleep(TICK)
        spent = workers.since(stream, before)
    finally:
        gc.enable()
        reader.close()
    arrived = {int(orjson.loads(value)["id"]): moment for moment, value in arrivals}
    delays = np.array([1000 * (arrived[number] - number / RATE) for number in range(len(records))])
    return delays, 100 * spent.cpu / spent.wall
