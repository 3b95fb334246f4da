"""The verdict, with the time handed in; and a real worker that hangs."""

import sys

from tests.service.tools import ask, ask_json
from tests.stream.rig import wait_until
from worker.stream.pulse import Place, Pulse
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
    assert unready(pulse(100, 5), pulse(80, 5, pid=2)) == "process 2 is not reporting"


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
