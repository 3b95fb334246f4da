"""The costliest records, through a worker and through the file command."""

import os
import random
import re
import subprocess
import tempfile
import time
from contextlib import suppress
from itertools import batched, cycle, islice
from pathlib import Path
from typing import NamedTuple

from confluent_kafka import OFFSET_END, TopicPartition

from tests import costly
from tests.stream.rig import TWEETNORM, Stream, finish, post, wait_until

MOST_MEGABYTES, MOST_SECONDS = 512, 2
CPU = "process_cpu_seconds_total"
DISTINCT = 25  # of each kind: more words than any cache holds
AT_ONCE = 250  # and then Kafka's disk is cleared
# Each kind as large as Kafka takes. Those that are refused for it also come as large as is accepted.
RECORDS = [
    *((kind, costly.KAFKAS_LIMIT) for kind in costly.VALUES + costly.ENVELOPES),
    (costly.stretched, 120_000),
    (costly.misspelled, 180_000),
    (costly.fan_out, 255_000),
    (costly.shared_envelope, 37_000),
]


class Finding(NamedTuple):
    kind: str
    size: int
    outputs: int
    dead: int
    seconds: float  # of CPU, for each record
    megabytes: float  # at the peak
    is_whole: bool  # every record is accounted for, and ordinary posts came out after them

    @property
    def is_sound(self):
        return self.is_whole and self.megabytes < MOST_MEGABYTES


def records_of(kind, size, count):
    chance = random.Random(1)
    return islice(cycle(kind(chance, size) for _ in range(DISTINCT)), count)


def worker_findings(kafka, each):
    """One worker meets every kind in turn, so the peak is that of all so far."""
    with Stream(kafka.address) as stream:
        stream.create(stream.input)
        worker = stream.worker("--compression", "lz4")
        worker.wait_for("reading")
        totals, busy = [0] * 5, worker.metric(CPU, prefix="")
        for kind, size in RECORDS:
            ordinary = 0
            for records in batched(records_of(kind, size, each), AT_ONCE, strict=False):
                stream.send(records)
                stream.send_posts(range(4))
                ordinary += 4
                wait_until(lambda: worker.poll() is not None or stream.has_reached(), "all are read", 3600)
                assert worker.poll() is None, worker.log
                clear(stream)
            before, totals = totals, totals_of(stream)
            read, posts, dead, outputs, letters = (
                now - then for now, then in zip(totals, before, strict=True)
            )
            was_busy, busy = busy, worker.metric(CPU, prefix="")
            is_whole = (read, posts, dead) == (each + ordinary, outputs, letters) and outputs >= read - dead
            has_stayed = len(worker.events("reading")) == 1
            seconds, peak = (busy - was_busy) / each, megabytes(worker.pid, "status", "VmHWM")
            yield Finding(
                kind.__name__, size, outputs - ordinary, dead, seconds, peak, is_whole and has_stayed
            )
        worker.stop()


def totals_of(stream):
    """What the counters say, and what the topics hold."""
    stats = stream.stats()
    counted = stats["records"] - stats["skipped"], sum(stats["posts"].values()), sum(stats["dead"].values())
    return *counted, *(sum(stream.ends(topic).values()) for topic in (stream.output, stream.dead))


def clear(stream):
    topics = stream.input, stream.output, stream.dead
    ends = [TopicPartition(topic, partition, OFFSET_END) for topic in topics for partition in range(4)]
    finish(stream.admin.delete_records(ends))


def file_findings(each, scale=1):
    start = normalize([])[1]
    for kind, size in RECORDS:
        if kind in costly.VALUES:
            summary, seconds, peak = normalize(records_of(kind, int(size * scale), each))
            counts = re.search(r"(\d+) records .*: (\d+) posts? .* (\d+) broken", summary.replace(",", ""))
            read, posts, dead = map(int, counts.groups())
            is_whole = read == each + 1 and posts >= read - dead
            yield Finding(
                kind.__name__, int(size * scale), posts - 1, dead, (seconds - start) / each, peak, is_whole
            )


def normalize(values):
    """The command's summary, and the CPU seconds and peak memory of all its processes."""
    with tempfile.NamedTemporaryFile() as posts, tempfile.TemporaryFile("w+") as errors:
        posts.writelines(value + b"\n" for value in values)
        posts.write(post(0))
        posts.flush()
        command = [*TWEETNORM, "normalize", posts.name, "--from", "jsonl", "-o", os.devnull]
        process, peak = subprocess.Popen(command, stderr=errors), 0
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            with suppress(OSError, TypeError):  # a process has just ended
                children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
                peak = max(
                    peak, sum(megabytes(pid, "smaps_rollup", "Pss") for pid in [process.pid, *children])
                )
            time.sleep(0.05)
        process.returncode = os.waitstatus_to_exitcode(ended[1])
        errors.seek(0)
        return errors.read(), ended[2].ru_utime + ended[2].ru_stime, peak


def megabytes(pid, file, name):
    return int(re.search(rf"{name}:\s*(\d+)", Path(f"/proc/{pid}/{file}").read_text())[1]) * 1024 / 1e6
