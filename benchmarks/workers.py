"""Starts workers, ours or a peer's, on Apache Kafka, and reads their clocks from outside."""

import signal
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from confluent_kafka import ConsumerGroupState, KafkaException

from benchmarks import texts
from benchmarks.bench import OTHER_CORE, TIMED_CORE, Bench, BenchError, Spent, expect, peers_python, pinned
from benchmarks.report import proc_field
from tests.stream.rig import TWEETNORM, Stream, finish

PARTITIONS = 12  # the worker's default
PATIENCE = 600
OURS, EXACTLY_ONCE, QUIX, FAUST = "at-least-once", "exactly-once", "Quix Streams", "stock Faust"
BARE = "confluent-kafka and orjson alone"


@contextmanager
def topics(bench: Bench, settings: dict[str, str] | None = None) -> Iterator[Stream]:
    with Stream(bench.kafka.address) as stream:
        names = {name: value for name, value in stream.environment.items() if name.startswith("TWEETNORM_")}
        stream.environment = bench.environment | names | {"TWEETNORM_PARTITIONS": str(PARTITIONS)}
        for topic in stream.input, stream.output:
            stream.create(topic, PARTITIONS, settings)
        yield stream


def start(bench: Bench, stream: Stream, kind: str, count: int = 1) -> None:
    """Return when the workers hold their partitions. Ours have then seen no post, so nothing is warm."""
    if kind == QUIX:
        command = [str(peers_python()), "-m", "benchmarks.peers.quix_app"]
    elif kind in (FAUST, BARE):
        command = [sys.executable, "-m", "benchmarks.peers." + ("faust_app" if kind == FAUST else "bare_app")]
    else:
        command, stream.environment["TWEETNORM_GUARANTEE"] = TWEETNORM, kind
    for core in (TIMED_CORE, OTHER_CORE)[:count]:
        stream.worker(command=pinned(command, [core]), cwd=bench.scratch)
    if kind in (QUIX, FAUST, BARE):
        # Peers do not say when they are ready, so they answer an empty post on each partition.
        stream.send(texts.flat_records([""] * PARTITIONS))
        wait_for_outputs(stream, PARTITIONS)
    else:
        wait(stream, lambda: all(worker.events("reading") for worker in stream.workers))
        wait(stream, lambda: _members(stream) == count)
    time.sleep(0.3)


def _members(stream: Stream) -> int:
    try:
        (group,) = finish(stream.admin.describe_consumer_groups([stream.group]))
    except KafkaException:
        return 0
    stable = group.state == ConsumerGroupState.STABLE
    return sum(bool(stable and member.assignment.topic_partitions) for member in group.members)


def wait(stream: Stream, condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        for worker in stream.workers:
            if worker.poll() is not None or "dead letters" in worker.log or time.monotonic() > deadline:
                raise BenchError(f"A worker ended, stalled or refused posts:\n{worker.log[-3000:]}")
        time.sleep(0.02)


def wait_for_outputs(stream: Stream, count: int) -> None:
    wait(stream, lambda: written(stream) >= count)


def written(stream: Stream) -> int:
    return sum(stream.ends(stream.output).values())


def clocks(stream: Stream) -> Spent:
    """The workers' CPU so far, in all their threads. The clock's id is what clock_getcpuclockid(3) gives."""
    cpu = sum(time.clock_gettime(~worker.pid << 3 | 2) for worker in stream.workers)
    return Spent(cpu, time.perf_counter())


def since(stream: Stream, before: Spent) -> Spent:
    now = clocks(stream)
    return Spent(now.cpu - before.cpu, now.wall - before.wall)


def megabytes(stream: Stream, field: str) -> float:
    """VmRSS is the resident memory now, and VmHWM its peak."""
    return int(proc_field(f"{stream.workers[0].pid}/status", field).split()[0]) * 1024 / 1e6


def drain(bench: Bench, kind: str, records: Sequence[bytes], posts: int, count: int = 1) -> Spent:
    """From the first post of a backlog to the last output. Workers are paused while it is written."""
    with topics(bench) as stream:
        start(bench, stream, kind, count)
        outputs = written(stream) + posts
        for worker in stream.workers:
            worker.send_signal(signal.SIGSTOP)
        stream.send(records)
        before = clocks(stream)
        for worker in stream.workers:
            worker.send_signal(signal.SIGCONT)
        wait_for_outputs(stream, outputs)
        if kind == EXACTLY_ONCE:  # markers take offsets too, and an output counts once it is committed
            wait(stream, stream.has_reached)
        spent = since(stream, before)
        expect(sum(1 for _ in stream.scan(stream.output)), outputs, f"outputs from {kind}")
        return spent
