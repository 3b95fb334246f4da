"""What the short and the long run do."""

import subprocess
import tempfile
import time
from contextlib import contextmanager

from tests.stream.faults import catalog
from tests.stream.faults.scene import Scale, Scene
from tests.stream.kafka import Kafka
from tests.stream.rig import TEXTS, Stream, post

GUARANTEES = ("at-least-once", "exactly-once")
# Nine faults, so each guarantee sees over a million posts. All timeouts are the defaults.
LONG = Scale(posts=112_000, rate=10_000, rounds=2, session_timeout=10, backlog=10_000_000)
SHORT = Scale(
    posts=2000,
    rate=1000,
    rounds=1,
    session_timeout=4,
    backlog=600_000,
    broker_properties={
        "group.min.session.timeout.ms": 3000,
        "transaction.abort.timed.out.transaction.cleanup.interval.ms": 500,
        "broker.session.timeout.ms": 4000,
        "broker.heartbeat.interval.ms": 500,
    },
)
ONE_BROKER_FAULTS = (
    catalog.repeated_kill,
    catalog.joining_and_leaving,
    catalog.frozen_worker,
    catalog.broker_restart,
    catalog.rejected_produce,
    catalog.slow_broker,
    catalog.transactional_input,
)


@contextmanager
def cluster(scale, nodes=1):
    with (
        tempfile.TemporaryDirectory(prefix="tweetnorm-faults-") as folder,
        Kafka(folder, nodes, properties=scale.broker_properties) as kafka,
    ):
        yield kafka


def one_broker_findings(kafka, scale, guarantee, seed):
    """The faults follow one another on one stream, so each also meets what the last left behind."""
    with Scene(kafka, scale, guarantee, seed) as scene:
        for fault in ONE_BROKER_FAULTS:
            yield scene.endure(fault, transactional=fault is catalog.transactional_input)
    with Scene(kafka, scale, guarantee, seed) as scene:
        yield scene.finding(catalog.compacted_input, catalog.compacted_input(scene))


def leader_loss_finding(kafka, scale, guarantee, seed):
    with Scene(kafka, scale, guarantee, seed) as scene:
        return scene.endure(catalog.leader_loss)


def memory_behind_backlog(kafka, posts):
    """One worker's peak resident MiB in each quarter of a backlog."""
    with Stream(kafka.address) as stream:
        stream.create(stream.input, 12)
        values = [post(number) for number in range(len(TEXTS) * 200)]
        producer = stream.producer({"compression.type": "lz4", "linger.ms": 100})
        for number in range(posts):
            producer.produce(stream.input, values[number % len(values)], None, number % 12)
            if number % 50_000 == 0:
                producer.flush()
        producer.flush()
        assert sum(stream.ends(stream.input).values()) == posts

        worker, peaks = stream.worker("--compression", "lz4"), [0.0] * 4
        worker.wait_for("reading")
        while (done := sum(stream.ends(stream.output).values())) < posts:
            assert worker.poll() is None, worker.log
            kilobytes = int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(worker.pid)]))
            peaks[4 * done // posts] = max(peaks[4 * done // posts], kilobytes / 1024)
            time.sleep(0.2)
        worker.stop()
        assert stream.stats()["records"] == posts
        return peaks


def is_flat(peaks):
    """The first quarter fills the buffers, and the rest may add little to it."""
    return all(peaks) and max(peaks[1:]) <= peaks[0] + 25
