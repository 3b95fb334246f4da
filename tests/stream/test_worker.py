"""What the worker promises on any broker."""

import json
import subprocess
import time

import jsonschema
import orjson

from normalizer import Normalizer
from schemas import DeadLetter, json_schema
from tests.stream.patched import agent_bug, dies_while_resending, normalizer_bug, patched
from tests.stream.rig import TWEETNORM, post, wait_until

CODECS = ("gzip", "snappy", "lz4", "zstd")


def test_posts_come_out_once_in_order_and_counted_across_a_restart(stream, tmp_path):
    for at, codec in enumerate(CODECS):
        stream.send_posts(range(at * 500, at * 500 + 500), {"compression.type": codec, "linger.ms": 100})
    worker = stream.work("--batch-size", "300", cwd=tmp_path)
    stream.send_posts(range(2000, 2100))
    stream.work("--compression", "zstd")

    messages = list(stream.scan(stream.output))
    records = [orjson.loads(message.value()) for message in messages]
    assert sorted(int(record["id"]) for record in records) == list(range(2100))
    for partition in range(4):
        sources = [r["source"] for r, m in zip(records, messages, strict=True) if m.partition() == partition]
        assert [(s["partition"], s["offset"]) for s in sources] == [(partition, n) for n in range(525)]
    stream.assert_counters_match_distinct_outputs()
    assert {event["event"] for event in worker.events("")} <= {
        "created a topic",
        "started",
        "reading",
        "stopped",
    }
    assert not list(tmp_path.iterdir())


def test_library_file_command_and_worker_agree(stream, tmp_path):
    texts = ["thx ppl, dont go 😍", "all is well", "pls come \x1b[2J"]
    path = tmp_path / "posts.csv"
    path.write_text("id,body\n" + "".join(f'{n},"{text}"\n' for n, text in enumerate(texts)))
    assert "Published 3 records" in stream.run("feed", path, "--text-field", "body").stderr
    stream.work()

    tailed = map(json.loads, stream.run("tail", "--no-follow", "--json").stdout.splitlines())
    from_worker = sorted(tailed, key=lambda record: record["id"])
    from_file = map(json.loads, stream.run("normalize", path, "--text-field", "body").stdout.splitlines())
    for streamed, filed, text in zip(from_worker, from_file, texts, strict=True):
        jsonschema.validate(streamed, json_schema("output"))
        own = {"source": None, "config": None}  # the worker was given no --text-field
        assert streamed | own == filed | own
        assert streamed["normalized"] == Normalizer().normalize(text).normalized

    shown = stream.run("tail", "--from-beginning", "-n", "3").stdout
    assert "- thx ppl, dont go 😍\n+ thanks people, don't go 😍" in shown
    assert r"\x1b[2J" in shown
    assert "abbreviation" in stream.run("stats").stdout


def test_key_headers_timestamp_and_tombstone_carry_over(stream):
    headers, stamp = [("trace", b"\xff1"), ("trace", b""), ("empty", None)], int(time.time() * 1000) - 5000
    envelope = {"key": b"\x00k", "headers": headers, "timestamp": stamp, "partition": 2}
    stream.send([envelope | {"value": b"thx ppl"}, envelope | {"value": None}])
    stream.work()

    first, second = stream.scan(stream.output)
    for message in first, second:
        assert (message.key(), message.headers(), message.timestamp()[1]) == (b"\x00k", headers, stamp)
        assert message.partition() == 2
    assert orjson.loads(first.value())["normalized"] == "thanks people"
    assert second.value() is None
    assert stream.stats()["tombstones"] == 1


def test_bad_records_become_dead_letters_that_can_be_sent_back_once(stream):
    bad = {
        b'{"text": "secret words': "bad_json",
        b'{"text": 5}': "wrong_type",
        b"secret \xff\xfe words": "bad_encoding",
        b'{"text": "x", "deep": ' + b"[" * 5000 + b"]" * 5000 + b"}": "too_deep",
        b"secret " * 20_000: "too_large",
        b"thx secret boom": "internal_error",
    }
    values = [value for number, record in enumerate(bad) for value in (post(number), record)]
    stream.send([{"value": value, "key": b"k", "partition": 1} for value in values])
    worker = stream.work(command=patched(normalizer_bug))

    assert stream.numbers() == list(range(len(bad)))
    letters = [json.loads(line) for line in stream.run("dead", "--json").stdout.splitlines()]
    assert letters == stream.letters()
    for at, (letter, reason) in enumerate(zip(letters, bad.values(), strict=True)):
        jsonschema.validate(letter, json_schema("dead-letter"))
        assert letter["reason"] == reason
        assert letter["source"] == {"topic": stream.input, "partition": 1, "offset": 2 * at + 1}
    assert stream.stats()["dead"] == dict.fromkeys(bad.values(), 1)
    assert "dead letters" in worker.log
    assert "secret" not in worker.log

    assert "Sent 6 records" in stream.run("dead", "--resend").stderr
    assert "Sent 0 records" in stream.run("dead", "--resend").stderr
    resent = list(stream.scan(stream.input))[len(values) :]
    assert [(m.value(), m.key(), m.partition()) for m in resent] == [(value, b"k", 1) for value in bad]
    assert stream.run("dead").stdout == ""
    assert stream.run("dead", "--all").stdout.count("\n") == len(bad)


def test_a_record_goes_back_once_after_a_replay_and_after_interruptions(stream):
    # Two are alike in every way, and are still two records.
    values = [b'{"text": %d}' % number for number in (0, 0, *range(1, 7))]
    stream.send(
        {"value": value, "partition": 0, "timestamp": int(time.time()) // 100 * 100_000} for value in values
    )
    stream.work()
    stream.send([{"value": m.value(), "partition": 0} for m in stream.scan(stream.dead)], topic=stream.dead)

    for _ in range(2):
        stream.run("dead", "--resend", command=patched(dies_while_resending), status=9)
    assert "Sent 2 records" in stream.run("dead", "--resend").stderr
    stream.send([{"value": next(stream.scan(stream.dead)).value(), "partition": 0}], topic=stream.dead)
    assert "Sent 0 records" in stream.run("dead", "--resend").stderr
    assert [message.value() for message in stream.scan(stream.input)] == values * 2


def test_letters_that_kafka_may_have_forgotten_sending_back_wait_for_a_choice(real):
    real.create(real.dead, 1)
    letters = [DeadLetter("no_text", "", real.input, 0, n, b"%d" % n, 1).to_bytes() for n in range(2)]
    real.send(
        [{"value": letters[0], "timestamp": int(time.time() - 8 * 86400) * 1000}, letters[1]], topic=real.dead
    )
    assert "--recent" in real.run("dead", "--resend", status=1).stderr
    real.run("dead", "--resend", "--recent")
    real.run("dead", "--resend")
    assert [message.value() for message in real.scan(real.input)] == [b"1"]


def test_a_schema_id_in_a_header_is_obeyed_and_not_passed_on(embedded):
    headers = [("__key_schema_id", b"\x01k"), ("__value_schema_id", b"\x01v")]
    avro = b"\x0ethx ppl"  # a record of one string, which is also good UTF-8
    embedded.send({"value": value, "headers": headers, "partition": 0} for value in (avro, post(0), None))
    embedded.work()

    assert [message.headers() for message in embedded.scan(embedded.output)] == [headers[:1]] * 2
    (letter,) = embedded.letters()
    assert (letter["reason"], len(letter["headers"])) == ("unsupported_format", 2)


def test_a_stream_of_dead_letters_is_plain_in_logs_and_metrics(embedded):
    embedded.send([b'{"unknown": "thx"}'] * 99 + [post(0)])
    worker = embedded.worker()
    event = worker.wait_for("most records are dead letters")
    embedded.catch_up(worker)

    assert event["level"] == "error"
    assert "no_text" in event["reasons"]
    wait_until(lambda: worker.metric("dead_letters_total", reason="no_text") == 99, "all are reported")
    wait_until(lambda: worker.metric("dead_ratio") > 0.9, "the ratio is high")
    assert worker.wait_for("started")["web"].startswith("http://127.0.0.1:")


def test_a_bug_in_the_agent_ends_the_worker_and_commits_nothing(stream):
    stream.send_posts(range(100))
    worker = stream.worker(command=patched(agent_bug))
    assert worker.wait(60) == 1
    assert "ZeroDivisionError" in worker.log
    assert sum(stream.commits().values()) == 0


def test_tail_follows_new_posts_only(embedded):
    embedded.send_posts([0])
    worker = embedded.worker()
    embedded.catch_up(worker)
    command = [*TWEETNORM, "tail", "-n", "1", "--json"]
    with subprocess.Popen(command, env=embedded.environment, stdout=subprocess.PIPE) as tail:
        wait_until(lambda: embedded.send_posts([1]) or tail.poll() is not None, "tail has seen a post")
        assert json.load(tail.stdout)["id"] == "1"


def test_feed_names_a_record_that_does_not_fit_and_publishes_the_rest(embedded):
    done = embedded.run("feed", "-", input=f"thx\n{'x' * 2_000_000}\npls\n", status=1)
    assert ":2: " in done.stderr
    assert "Published 2 records" in done.stderr
    assert len(list(embedded.scan(embedded.input))) == 2
