"""Topics: making them, their limits, and changes to them under a running worker."""

import asyncio
import re
import shlex
import time
from collections import defaultdict

import orjson
from aiokafka import AIOKafkaProducer
from aiokafka.record.util import calc_crc32c
from confluent_kafka import TopicPartition
from confluent_kafka.admin import NewPartitions

from tests.stream.patched import managed_service, patched
from tests.stream.rig import finish, post


def follow_advice(kafka, message):
    """Run the kafka-topics.sh commands in a message, as an operator would."""
    commands = re.findall(r"kafka-topics.sh --bootstrap-server \S+ ([^&\"\n]+)", message)
    assert commands, message
    for command in commands:
        kafka.tool("TopicCommand", *shlex.split(command))


async def send_with_a_header_name_that_is_not_utf8(stream, value):
    """No Python client will write one, so the batch is altered once built."""
    async with AIOKafkaProducer(bootstrap_servers=stream.broker) as producer:
        batch = producer.create_batch()
        batch.append(key=b"k", value=value, timestamp=None, headers=[("????", b""), ("fine", b"")])
        data = batch._build()
        data[:] = data.replace(b"????", b"\xff" * 4)
        data[17:21] = calc_crc32c(bytes(data[21:])).to_bytes(4)
        await (await producer.send_batch(batch, stream.input, partition=0))


def test_missing_topics_are_made_to_match_the_input(bare):
    bare.create(bare.input, 3)
    bare.work()
    assert [len(bare.partitions(topic)) for topic in (bare.output, bare.dead, bare.changelog)] == [3, 3, 3]
    assert bare.settings(bare.changelog)["cleanup.policy"] == "compact"


def test_without_creation_the_worker_says_what_to_create(real, kafka):
    real.create(real.output)
    real.create(real.dead)
    message = real.worker("--no-create-topics").failure()
    assert message.count("\n") == 1
    assert not real.partitions(real.changelog)

    follow_advice(kafka, message)
    real.work("--no-create-topics")


def test_a_changelog_that_would_expire_is_refused(real):
    real.create(real.changelog)
    assert "--add-config cleanup.policy=compact" in real.worker().failure()


def test_added_partitions_stop_the_worker_with_the_step_to_take(real, kafka):
    real.send_posts(range(40))
    worker = real.worker()
    real.catch_up(worker)
    finish(real.admin.create_partitions([NewPartitions(real.input, 6)]))
    follow_advice(kafka, worker.failure())

    real.send_posts(range(40, 100))
    real.work()
    assert real.numbers() == list(range(100))
    real.assert_counters_match_distinct_outputs()


def test_a_key_keeps_to_one_partition_when_the_counts_differ(real):
    real.create(real.output, 3)
    real.send({"value": post(number), "key": f"user{number % 25}"} for number in range(500))
    real.send_posts(range(500, 600))
    real.work()

    homes, offsets = defaultdict(set), defaultdict(list)
    for message in real.scan(real.output):
        source = orjson.loads(message.value())["source"]
        homes[message.key() or source["partition"]].add(message.partition())
        offsets[source["partition"], message.partition()].append(source["offset"])
    assert [len(partitions) for partitions in homes.values()] == [1] * (25 + 4)
    assert set.union(*homes.values()) == {0, 1, 2}
    assert all(seen == sorted(seen) for seen in offsets.values())


def test_what_is_too_large_to_write_is_cut_and_goes_back_from_its_source(bare):
    bare.create(bare.input, 1, {"max.message.bytes": str(30 << 20)})
    for topic in bare.output, bare.dead:
        bare.create(topic, 1, {"max.message.bytes": "20000"})
    wide = orjson.dumps({"id": "1000", "text": "thx", "padding": "x" * 30_000})
    heavy = {"value": orjson.dumps({"id": "1001", "text": "thx " * 50}), "headers": [("h", b"x" * 17_000)]}
    fitting = {"value": post(1002), "headers": [("h", b"x" * 17_000)]}
    tombstone = {"value": None, "key": b"k" * 25_000}
    bare.send([wide, heavy, fitting, tombstone, *map(post, range(1000))])
    bare.work()
    assert bare.numbers() == [*range(1000), 1002]
    assert [(letter["reason"], letter["cut"]) for letter in bare.letters()] == [
        ("output_too_large", True)
    ] * 3

    bare.configure(bare.output, "max.message.bytes", "1000000")
    bare.run("dead", "--resend")
    bare.send([b"x" * (17 << 20)])
    bare.work()
    assert bare.numbers() == list(range(1003))
    assert bare.stats()["tombstones"] == 1
    assert bare.letters()[-1]["reason"] == "too_large"

    finish(bare.admin.delete_records([TopicPartition(bare.input, 0, bare.ends(bare.input)[0])]))
    assert "no longer holds the whole record" in bare.run("dead", "--resend", status=1).stderr


def test_records_that_the_output_topic_would_refuse_do_not_stop_the_stream(bare):
    bare.create(bare.input, 1, {"message.timestamp.after.max.ms": str(10**12)})
    bare.create(bare.output, 1, {"cleanup.policy": "compact"})
    next_year = int(time.time() + 365 * 86400) * 1000
    bare.send(
        [{"value": post(0), "key": "a", "timestamp": next_year}, post(1), {"value": post(2), "key": "b"}]
    )
    asyncio.run(send_with_a_header_name_that_is_not_utf8(bare, post(3)))
    bare.send([{"value": post(4), "key": "d"}])
    bare.work()
    assert bare.numbers() == [0, 2, 4]
    assert [letter["reason"] for letter in bare.letters()] == ["no_id", "bad_encoding"]


def test_a_recreated_input_is_read_from_its_beginning(real):
    real.send_posts(range(100))
    worker = real.worker()
    real.catch_up(worker)
    real.delete(real.input)
    real.create(real.input)
    assert "was deleted" in worker.failure()

    real.send_posts(range(100, 300))
    assert real.work().events("the input topic is new")
    assert real.numbers() == list(range(300))
    real.assert_counters_match_distinct_outputs()


def copy_input(stream, keep_timestamps):
    """As a restore would: the same records at the same offsets, in a topic with another id."""
    records = [
        {"value": m.value(), "partition": m.partition(), "timestamp": m.timestamp()[1] * keep_timestamps}
        for m in stream.scan(stream.input)
    ]
    stream.delete(stream.input)
    stream.create(stream.input)
    stream.send(records)


def test_a_restored_input_is_taken_up_where_it_was_and_a_doubtful_one_waits_for_an_operator(real, kafka):
    real.send_posts(range(100))
    real.work()
    copy_input(real, keep_timestamps=True)
    real.send_posts(range(100, 120))
    real.work()
    assert real.numbers() == list(range(120))

    copy_input(real, keep_timestamps=False)
    real.send_posts(range(120, 140))
    advice = re.search(r"Cannot tell .* HOST:PORT (.*--execute)", real.worker().failure())[1]
    kafka.tool("consumer.group.ConsumerGroupCommand", *advice.split(), "--to-offset", "30")
    real.work()
    assert real.numbers() == list(range(140))
    real.assert_counters_match_distinct_outputs()


def test_of_two_input_topics_in_one_group_only_one_is_read(real):
    other = f"{real.group}.other"
    real.create(other)
    real.send_posts(range(40))
    real.send(map(post, range(40)), topic=other)
    assert (
        "--group of its own"
        in real.run("worker", "--input-topic", other, "--input-topic", real.input, status=2).stderr
    )

    real.work("--processes", "2", "--input-topic", real.input)
    assert f"keeps the counters of {real.input}" in real.worker("--input-topic", other).failure()
    assert real.numbers() == list(range(40))
    real.assert_counters_match_distinct_outputs()


def test_a_service_that_refuses_optional_settings_and_shows_none_does_not_stop_a_start(real):
    real.send_posts(range(20))
    worker = real.work(command=patched(managed_service))
    assert {event["topic"] for event in worker.events("the topic has the cluster's own limits")} == {
        real.dead,
        real.changelog,
    }
    assert real.settings(real.changelog)["cleanup.policy"] == "compact"
    assert real.numbers() == list(range(20))


def test_input_deleted_before_it_was_read_is_reported(real):
    real.send_posts(range(40))
    real.work()
    real.send_posts(range(40, 120))
    finish(real.admin.delete_records([TopicPartition(real.input, 0, 25)]))
    worker = real.worker()
    real.catch_up(worker)

    (event,) = worker.events("input was deleted before it was read")
    assert (event["level"], event["partition"], event["first"], event["last"]) == ("error", 0, 10, 24)
    assert worker.metric("deleted_unread_total") == 15
    assert len(real.numbers()) == 120 - 15
