"""Offset resets, crashes and frozen workers: what is repeated, and that nothing is counted twice."""

import shutil
import signal

import orjson
import pytest

from tests.stream.kafka import Kafka
from tests.stream.patched import dies_before_offsets, freezes_before_commit, patched
from tests.stream.rig import Stream, finish, wait_until

GUARANTEES = pytest.mark.parametrize("guarantee", ["at-least-once", "exactly-once"])
SHORT_SESSION = ("--session-timeout", "6")


def reset(kafka, stream, *where):
    arguments = ["--group", stream.group, "--all-topics", "--reset-offsets", *where, "--execute"]
    assert stream.input in kafka.tool("consumer.group.ConsumerGroupCommand", *arguments)


@GUARANTEES
def test_resets_with_kafkas_own_tool_are_followed_and_count_nothing_twice(real, kafka, guarantee):
    real.send_posts(range(100))
    real.work("--guarantee", guarantee)

    reset(kafka, real, "--to-offset", "15")
    real.send_posts(range(100, 120))
    real.work("--guarantee", guarantee)
    repeated = sorted([*range(120), *range(60, 100)])
    assert real.numbers() == repeated
    real.assert_counters_match_distinct_outputs()

    real.send_posts(range(120, 200))
    reset(kafka, real, "--to-latest")
    real.send_posts(range(200, 220))
    real.work("--guarantee", guarantee)
    assert real.numbers() == [*repeated, *range(200, 220)]
    real.assert_counters_match_distinct_outputs()


def test_a_group_whose_offsets_are_gone_resumes_at_its_rows(real):
    real.send_posts(range(100))
    real.work()
    finish(real.admin.delete_consumer_groups([real.group]))
    real.send_posts(range(100, 120))
    real.work()
    assert real.numbers() == list(range(120))
    real.assert_counters_match_distinct_outputs()


@GUARANTEES
def test_a_crash_between_row_and_offset_counts_nothing_twice(real, guarantee):
    flags = "--guarantee", guarantee, *SHORT_SESSION
    real.send_posts(range(20))
    real.work(*flags)
    real.send_posts(range(20, 100))
    worker = real.worker(*flags, command=patched(dies_before_offsets))
    assert worker.wait(60) == 9
    real.work(*flags)

    outputs = real.outputs()
    assert len({orjson.dumps(record["source"]) for record in outputs}) == 100
    assert (len(outputs) == 100) == (guarantee == "exactly-once")
    real.assert_counters_match_distinct_outputs()


@GUARANTEES
def test_a_frozen_worker_that_wakes_changes_no_count(real, guarantee):
    flags = "--guarantee", guarantee, *SHORT_SESSION
    frozen = real.worker(*flags, command=patched(freezes_before_commit))
    frozen.wait_for("reading")
    real.send_posts(range(100))
    frozen.wait_for("freezing")
    real.send_posts(range(100, 200))
    real.catch_up(real.worker(*flags))

    frozen.send_signal(signal.SIGCONT)
    frozen.wait_for("reading", times=2)
    real.assert_counters_match_distinct_outputs()
    assert (real.numbers() == list(range(200))) == (guarantee == "exactly-once")

    def last_rows_are_current():
        rows = {message.key(): orjson.loads(message.value()) for message in real.scan(real.changelog)}
        return [row["next"] for row in rows.values()] == [50] * 4

    wait_until(last_rows_are_current, "the stale rows are written over")


def test_a_log_that_lost_its_end_stops_the_worker_until_an_operator_chooses(java, tmp_path):
    with Kafka(tmp_path) as kafka, Stream(kafka.address) as stream:
        stream.create(stream.input, 1)
        stream.send_posts(range(50))
        (segment,) = (tmp_path / "data-0" / f"{stream.input}-0").glob("*.log")
        shutil.copy(segment, tmp_path / "backup")
        stream.send_posts(range(50, 100))
        worker = stream.worker()
        stream.catch_up(worker)

        kafka.kill(0)
        shutil.copy(tmp_path / "backup", segment)
        kafka.start(0)
        assert "has lost records from its end" in worker.failure()
        assert "--reset-offsets" in stream.worker().failure()

        reset(kafka, stream, "--to-offset", "50")
        stream.send_posts(range(100, 120))
        stream.work()
        assert stream.numbers() == list(range(120))
        stream.assert_counters_match_distinct_outputs()


def test_a_refused_commit_stops_the_worker_with_the_cause(java, tmp_path):
    with (
        Kafka(tmp_path, properties={"offset.metadata.max.bytes": 20}) as kafka,
        Stream(kafka.address) as stream,
    ):
        stream.create(stream.input)
        stream.send_posts(range(20))
        assert "Kafka refused to commit the group's offsets" in stream.worker().failure()
