"""A member's states, the errors that end it, and work that is slow."""

import sys

import pytest
from confluent_kafka import KafkaError

from tests.stream.faults import costly
from tests.stream.patched import patched, slow_normalizer
from tests.stream.rig import wait_until
from worker.stream.batches import Batch, Share
from worker.stream.errors import StreamError
from worker.stream.phases import Phase
from worker.stream.processes import require_posix
from worker.stream.reading import is_fatal


@pytest.mark.parametrize(
    ("name", "fatal"),
    [
        ("REBALANCE_IN_PROGRESS", False),
        ("UNKNOWN_MEMBER_ID", False),
        ("KAFKA_STORAGE_ERROR", False),
        ("THROTTLING_QUOTA_EXCEEDED", False),
        ("UNKNOWN", False),
        ("_MAX_POLL_EXCEEDED", False),
        ("_TIMED_OUT_QUEUE", False),
        ("GROUP_AUTHORIZATION_FAILED", True),
        ("INVALID_SESSION_TIMEOUT", True),
        ("_BAD_COMPRESSION", True),
        ("_BAD_MSG", True),
        ("_FATAL", True),
    ],
)
def test_only_an_error_that_would_come_again_is_fatal(name, fatal):
    assert is_fatal(KafkaError(getattr(KafkaError, name))) == fatal


@pytest.mark.parametrize("phase", [Phase.JOINING, Phase.STANDING_BY, Phase.LEAVING])
def test_nothing_is_read_without_resuming_first(phase):
    with pytest.raises(RuntimeError):
        phase.then(Phase.READING)


def test_a_part_of_a_batch_claims_no_offset_past_its_own_records():
    shares = [Share(0, range(2), 9, None), Share(1, range(2, 4), 8, 3), Share(2, range(0), 5, None)]
    batch = Batch("in", [0, 0, 1, 1], [4, 6, 5, 7], *[[None] * 4] * 4, shares)
    assert batch.part(0, 1).shares == [Share(0, range(1), 5, None), shares[2]]
    assert batch.part(1, 3).shares == [Share(0, range(1), 9, None), Share(1, range(1, 2), 6, None)]
    assert batch.part(3, 9).shares == [Share(1, range(1), 8, 3)]


@pytest.mark.parametrize("guarantee", ["at-least-once", "exactly-once"])
def test_a_slow_fetch_holds_up_neither_a_rebalance_nor_a_stop(real, guarantee):
    flags = "--guarantee", guarantee, "--batch-size", "1"
    real.send(b'{"id": "%d", "text": "slow thx"}' % number for number in range(1000))
    slow = real.worker(*flags, command=patched(slow_normalizer))
    wait_until(lambda: sum(real.commits().values()) >= 4, "it has paused")

    quick = real.worker(*flags)
    quick.wait_for("reading")
    slow.wait_for("reading", times=2)
    slow.stop()  # which fails if the worker had to give up on its commit
    real.catch_up(quick)
    assert not slow.events("the group went on")
    assert real.numbers() == list(range(1000))
    real.assert_counters_match_distinct_outputs()


def test_a_worker_reads_on_after_a_slow_fetch(real):
    real.send(b'{"id": "%d", "text": "slow thx"}' % number for number in range(5))
    worker = real.worker("--batch-size", "1", command=patched(slow_normalizer))
    real.catch_up(worker)
    real.send_posts(range(5, 40))
    real.catch_up(worker)
    assert real.numbers() == list(range(40))
    assert len(worker.events("reading")) == 1


def test_the_costliest_records_leave_a_worker_in_its_group_and_its_memory(kafka):
    findings = list(costly.worker_findings(kafka, each=2))
    assert [finding for finding in findings if not finding.is_sound] == []


def test_and_leave_the_file_command_within_its_memory():
    assert [finding for finding in costly.file_findings(each=1) if not finding.is_sound] == []


def test_windows_is_told_at_once_what_is_supported(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(StreamError, match="need Linux or macOS"):
        require_posix()
