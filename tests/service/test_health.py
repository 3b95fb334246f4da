"""The verdict, with the time handed in; and a real worker that hangs."""

import sys
import time
from collections import Counter

from tests.service.tools import ask, ask_json
from tests.stream.rig import wait_until
from worker.counts import Counts
from worker.stream.pulse import Board, Place, Pulse, Pulses
from worker.web.health import Judge

HANGING = """
import threading
from normalizer import Normalizer
from worker.cli import main

usual = Normalizer.changes
Normalizer.changes = lambda self, texts, langs=None: (
    threading.Event().wait() if "hang" in texts else usual(self, texts, langs)
)
main()
"""


def pulse(at, offset, pid=1, joined=True):
    return Pulse(pid, at, joined, [Place(0, offset, 0)], 5.0, [])


def problems(moments):
    """Each moment is the time, the worker's offset and the input's end."""
    judge = Judge(1, stall_timeout=30)
    return [
        judge.judge([pulse(now, offset)], end and {0: end}, now).unhealthy for now, offset, end in moments
    ]


def test_lag_without_progress_fails_after_the_timeout_until_there_is_progress():
    found = problems([(0, 5, 9), (29, 5, 9), (31, 5, 9), (32, 6, 9)])
    assert found == [None, None, "process 1 has lag, and no progress in 31 s", None]


def test_a_long_backlog_a_quiet_topic_and_the_first_post_after_it_are_healthy():
    assert not any(problems([(0, 1, 999), (40, 2, 999), (80, 999, 999), (900, 999, 999), (901, 999, 1000)]))


def test_an_outage_of_kafka_is_not_held_against_the_worker_but_makes_it_unready():
    assert not any(problems([(0, 5, 9), (20, 5, None), (500, 5, None), (501, 5, 9)]))
    assert Judge(1, 30).judge([pulse(0, 5)], None, 0).unready == "Kafka does not answer"


def test_ready_means_that_every_process_has_joined_and_reports():
    def unready(*pulses):
        return Judge(2, 30).judge(pulses, {0: 5}, 100).unready

    assert unready(pulse(100, 5), pulse(100, 5, pid=2)) is None
    assert unready(pulse(100, 5)) == "joining the group"
    assert unready(pulse(100, 5), pulse(100, 5, pid=2, joined=False)) == "joining the group"
    assert unready(pulse(100, 5), pulse(88, 5, pid=2)) == "process 2 is not reporting"


def test_silence_is_unhealthy_even_with_no_lag_but_counts_only_while_kafka_answers():
    judge = Judge(1, stall_timeout=30)
    moments = [(114, {0: 5}), (116, {0: 5}), (117, None), (131, {0: 5}), (133, {0: 5})]
    found = [judge.judge([pulse(100, 5)], ends, now).unhealthy for now, ends in moments]
    assert found == [
        None,
        "process 1 has been silent for 16 s",
        None,
        None,
        "process 1 has been silent for 33 s",
    ]


def test_a_partition_belongs_to_the_process_that_claimed_it_last():
    verdict = Judge(2, 30).judge([pulse(100, 9, pid=1), pulse(70, 5, pid=2)], {0: 9}, 100)
    assert verdict.places == {1: [Place(0, 9, 0)], 2: []}


def test_the_dead_ratio_is_of_recent_records_and_the_warning_lasts_until_good_ones_come():
    board, start = Board(), time.monotonic()
    pulses, judge = Pulses(board, show_posts=False), Judge(1, 30)

    def after(seconds, counts):
        pulses.beat(True, [Place(0, 5, 0)], counts, start + seconds)
        verdict = judge.judge(board.read(), {0: 5}, start + seconds)
        return verdict.dead_ratio, verdict.dead_reason

    assert after(0, Counts(records=1, dead=Counter(bad_json=1))) == (1, None)
    assert after(1, Counts(records=7, dead=Counter(no_text=7))) == (1, "no_text")
    assert after(60, Counts()) == (0, "no_text")
    assert after(61, Counts(records=4, dead=Counter(no_text=1))) == (0.25, None)
    assert after(72, Counts()) == (0, None)


def test_a_worker_whose_very_first_batch_hangs_fails_healthz(embedded):
    embedded.send([b"hang"])
    worker = embedded.worker("--stall-timeout", "3", command=[sys.executable, "-c", HANGING])
    address = worker.wait_for("started")["web"]
    wait_until(lambda: "has lag, and no progress" in ask(address, "/healthz")[1], "it is unhealthy")


def test_a_worker_that_hangs_with_no_lag_of_its_own_knowing_fails_healthz(embedded):
    worker = embedded.worker("--stall-timeout", "3", command=[sys.executable, "-c", HANGING])
    address = worker.wait_for("started")["web"]
    assert address.startswith("http://127.0.0.1:")
    wait_until(lambda: ask(address, "/readyz") == (200, "ok\n"), "it is ready")
    assert ask(address, "/healthz") == (200, "ok\n")

    embedded.send([b"hang"])
    wait_until(lambda: ask(address, "/healthz")[0] == 503, "it is unhealthy")

    assert worker.poll() is None
    assert f"process {worker.pid} has lag" in ask(address, "/healthz")[1]
    assert (ask(address, "/readyz")[0], worker.metric("ready")) == (503, 0)
    assert worker.metric("stalled_seconds") > 3
    assert [held["lag"] for held in ask_json(address, "/status.json")["partitions"]] == [1, 0, 0, 0]
