"""Starting, stopping, and several processes."""

import os
import signal
import socket
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.stream.kafka import free_ports
from tests.stream.rig import Stream, edits_by_rule, wait_until
from worker.cli.worker import worker as worker_command
from worker.stream.embedded import embedded_broker


def children_at_work(parent):
    """The process ids, once each child's latest assignment is half of the partitions."""
    held = {event["process"]: len(event["offsets"]) for event in parent.events("reading")}
    return list(held) if list(held.values()) == [2, 2] else None


def test_processes_share_the_partitions_and_their_metrics_add_up(real, tmp_path):
    (tmp_path / "worker.py").write_text("raise SystemExit('imported by mistake')")
    parent = real.worker("--processes", "2", "--keep", "pls", "--guarantee", "exactly-once", cwd=tmp_path)
    wait_until(lambda: children_at_work(parent), "both children have partitions")
    real.send_posts(range(1000))
    real.catch_up(parent)
    wait_until(lambda: parent.metric("posts_total") == 1000 and parent.metric("lag") == 0, "all is reported")

    outputs = real.outputs()
    for rule, count in edits_by_rule(outputs).items():
        assert parent.metric("edits_total", rule=rule) == count
    assert parent.metric("partitions") == 4
    assert parent.metric("model_info", model=outputs[0]["model"]) == 1
    assert parent.metric("batch_seconds_count") == parent.metric("latency_seconds_count") >= 2
    assert "pls don't go" in {record["normalized"] for record in outputs}
    parent.stop()


def test_one_childs_death_stops_them_all_and_is_named(real):
    parent = real.worker("--processes", "2")
    victim, other = wait_until(lambda: children_at_work(parent), "both children have partitions")
    os.kill(victim, signal.SIGKILL)
    assert f"Worker process {victim} was killed by signal 9" in parent.failure()
    with pytest.raises(ProcessLookupError):
        os.kill(other, 0)


def test_sigterm_in_a_backlog_commits_what_was_published(real):
    real.send_posts(range(60_000))
    worker = real.worker("--commit-interval", "2", "--batch-size", "5")
    worker.wait_for("reading")
    wait_until(lambda: sum(real.ends(real.output).values()), "there is output")
    worker.stop()  # it would have given up with status 1 after 9 s
    assert 0 < len(real.numbers()) == sum(real.commits().values()) < 60_000
    assert real.stats()["records"] == len(real.numbers())


def test_an_outage_is_waited_out_but_does_not_hold_up_a_stop():
    with ExitStack() as broker, Stream(broker.enter_context(embedded_broker())) as stream:
        for topic in stream.input, stream.output, stream.dead, stream.changelog:
            stream.producer().list_topics(topic, timeout=30)
        worker = stream.worker()
        worker.wait_for("reading")
        broker.close()
        worker.wait_for("waiting for Kafka")
        worker.terminate()
        assert worker.wait(30) in (0, 1)
        assert "Traceback" not in worker.log
        assert len(worker.events("FAIL")) < 20


def test_every_setting_is_in_the_manual():
    page = (Path(__file__).parents[2] / "docs" / "settings.md").read_text()
    flags = [option.opts[0] for option in worker_command.params if option.envvar]
    assert [flag for flag in flags if f"`{flag}`" not in page] == []


def test_a_wrong_address_is_one_line():
    (port,) = free_ports(1)
    with Stream(f"127.0.0.1:{port}") as stream:
        message = stream.worker().failure()
    assert message.count("\n") == 1
    assert f"Cannot reach Kafka at 127.0.0.1:{port}" in message
    assert "Connection refused" in message


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--broker", "http://127.0.0.1:1"], "--broker takes host:port"),
        (["--broker", "me:hunter2@127.0.0.1:1"], "--sasl-password"),
        (["--input-topic", "raw tweets"], "--input-topic takes letters"),
        (["--input-topic", "a", "--output-topic", "a"], "must differ"),
        (["--sasl-username", "me"], "--sasl-password"),
        (["--tls-cert", __file__], "--tls-key"),
        (["--tls-ca", __file__], "ssl.ca.location"),
    ],
)
def test_a_wrong_setting_is_one_line(embedded, flags, cause):
    message = embedded.worker(*flags).failure()
    assert message.count("\n") == 1
    assert cause in message
    assert "hunter2" not in message


def test_a_web_port_in_use_is_named(embedded):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--web-port" in embedded.worker("--web-port", str(taken.getsockname()[1])).failure()


def test_a_session_timeout_that_the_broker_refuses_is_fatal(real):
    assert "session timeout" in real.worker("--session-timeout", "3").failure()


@pytest.mark.parametrize("command", ["tail", "stats", "dead"])
def test_a_missing_topic_is_named_and_not_made(bare, command):
    assert "has no topic" in bare.run(command, status=1).stderr
    assert not any(map(bare.partitions, [bare.output, bare.dead, bare.changelog]))


@pytest.mark.parametrize(("processes", "listeners"), [(1, 1), (2, 3)])
def test_sighup_reloads_the_lists_in_every_process_unless_a_file_is_broken(
    real, tmp_path, processes, listeners
):
    keep, replacements = tmp_path / "keep.txt", tmp_path / "ours.tsv"
    keep.write_text("thx")
    replacements.write_text("zorp\tmeeting")
    worker = real.worker("--keep-file", keep, "--replacements", replacements, "--processes", str(processes))
    worker.wait_for("reading", times=processes)
    for text, event in ("zorp\tparty", "reloaded the lists"), ("zorp", "kept the old lists"):
        keep.write_text("ppl")
        replacements.write_text(text)
        worker.send_signal(signal.SIGHUP)
        worker.wait_for(event, times=listeners)
        real.send([b"thx ppl for the zorp"] * 4)
        real.catch_up(worker)
    worker.stop()
    assert [record["normalized"] for record in real.outputs()] == ["thanks ppl for the party"] * 8
    assert "ours.tsv" in worker.events("kept the old lists")[0]["cause"]
