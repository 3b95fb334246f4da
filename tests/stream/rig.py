"""Real workers in their own processes, and plain Kafka clients that share no code with them."""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
import urllib.request
import uuid
from collections import Counter
from pathlib import Path

import orjson
from confluent_kafka import (
    OFFSET_BEGINNING,
    Consumer,
    IsolationLevel,
    KafkaError,
    KafkaException,
    Producer,
    TopicPartition,
)
from confluent_kafka.admin import (
    AdminClient,
    AlterConfigOpType,
    ConfigEntry,
    ConfigResource,
    NewTopic,
    OffsetSpec,
)
from prometheus_client.parser import text_string_to_metric_families

TWEETNORM = [str(Path(sys.executable).with_name("tweetnorm"))]
PATIENCE = 120  # for a busy machine: nothing waits this long when all is well
TEXTS = ["thx ppl", "pls dont go", "a plain sentence", "u goin home", "thx for the help"]


def post(number):
    return orjson.dumps({"id": str(number), "lang": "en", "text": TEXTS[number % len(TEXTS)]})


def edits_by_rule(records):
    return Counter(edit["rule"] for record in records for edit in record["edits"])


def wait_until(condition, what, patience=PATIENCE):
    deadline = time.monotonic() + patience
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting until {what}")
        time.sleep(0.1)
    return result


def finish(futures):
    return [future.result() for future in futures.values()]


class Worker(subprocess.Popen):
    def __init__(self, command, **options):
        self.log_file = tempfile.NamedTemporaryFile()  # noqa: SIM115
        super().__init__(command, stdout=self.log_file, stderr=self.log_file, **options)

    @property
    def log(self):
        return Path(self.log_file.name).read_text()

    def events(self, start):
        lines = map(json.loads, re.findall(r'\{".*\}(?=\n)', self.log))  # Faust's command writes between them
        return [line for line in lines if line["event"].startswith(start)]

    def wait_for(self, start, times=1):
        wait_until(
            lambda: self.poll() is not None or len(self.events(start)) >= times, f"the log says {start}"
        )
        assert len(self.events(start)) >= times, self.log
        return self.events(start)[-1]

    def stop(self):
        self.send_signal(signal.SIGTERM)
        assert self.wait(PATIENCE) == 0, self.log

    def failure(self):
        assert self.wait(PATIENCE) > 0
        assert "Traceback" not in self.log, self.log
        return self.log

    def metric(self, name, prefix="tweetnorm_", **labels):
        """The sum of the samples that match."""
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(self.wait_for("started")["web"] + "/metrics") as page:
            families = text_string_to_metric_families(page.read().decode())
            samples = [s for family in families for s in family.samples if s.name == prefix + name]
        return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())


class Stream:
    """A group and its topics, under names that nothing else uses."""

    def __init__(self, broker):
        self.broker, self.group = broker, f"t{uuid.uuid4().hex[:8]}"
        self.input, self.output, self.dead = (
            f"{self.group}.{name}" for name in ("raw", "normalized", "dead")
        )
        self.changelog = f"{self.group}-counters-changelog"
        self.client = {"bootstrap.servers": broker, "log_level": 0, "reconnect.backoff.max.ms": 500}
        self.admin = AdminClient(self.client | {"allow.auto.create.topics": False})
        self.onlooker = Consumer(
            self.client | {"group.id": self.group, "isolation.level": "read_uncommitted"}
        )
        self.workers = []
        self.environment = {name: value for name, value in os.environ.items() if "TWEETNORM" not in name} | {
            "TWEETNORM_BROKER": broker,
            "TWEETNORM_GROUP": self.group,
            "TWEETNORM_INPUT_TOPIC": self.input,
            "TWEETNORM_OUTPUT_TOPIC": self.output,
            "TWEETNORM_DEAD_TOPIC": self.dead,
            "TWEETNORM_PARTITIONS": "4",
            "TWEETNORM_WEB_PORT": "0",
        }

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for worker in self.workers:
            worker.kill()
            worker.wait()
        self.onlooker.close()

    def worker(self, *flags, command=TWEETNORM, **options):
        self.workers.append(Worker([*command, "worker", *flags], env=self.environment, **options))
        return self.workers[-1]

    def work(self, *flags, **options):
        """Run one worker until it has read everything."""
        worker = self.worker(*flags, **options)
        worker.wait_for("reading")
        self.catch_up(worker)
        worker.stop()
        return worker

    def run(self, *arguments, status=0, command=TWEETNORM, **options):
        command = [*command, *map(str, arguments)]
        done = subprocess.run(
            command, env=self.environment, capture_output=True, text=True, timeout=PATIENCE, **options
        )
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    def stats(self):
        return json.loads(self.run("stats", "--json").stdout)

    def create(self, topic, partitions=4, settings=None):
        finish(self.admin.create_topics([NewTopic(topic, partitions, config=settings or {})]))
        wait_until(lambda: len(self.partitions(topic)) == partitions, f"{topic} exists")

    def delete(self, topic):
        finish(self.admin.delete_topics([topic]))
        wait_until(lambda: not self.partitions(topic), f"{topic} is gone")

    def configure(self, topic, name, value):
        entry = ConfigEntry(name, value, incremental_operation=AlterConfigOpType.SET)
        finish(
            self.admin.incremental_alter_configs(
                [ConfigResource("topic", topic, incremental_configs=[entry])]
            )
        )

    def settings(self, topic):
        (entries,) = finish(self.admin.describe_configs([ConfigResource("topic", topic)]))
        return {name: entry.value for name, entry in entries.items()}

    def partitions(self, topic):
        return self.admin.list_topics(topic, timeout=PATIENCE).topics[topic].partitions

    def producer(self, settings=None):
        defaults = {
            "enable.idempotence": True,
            "message.max.bytes": 50 << 20,
            "queue.buffering.max.messages": 10**7,
        }
        return Producer(self.client | defaults | (settings or {}))

    def send(self, records, settings=None, topic=None):
        """Each record is a value, or the arguments of `produce`. They go round the partitions."""
        topic, producer, errors = topic or self.input, self.producer(settings), []
        count = len(self.partitions(topic))
        for number, record in enumerate(records):
            fields = {"partition": number % count} | (
                record if isinstance(record, dict) else {"value": record}
            )
            producer.produce(topic, on_delivery=lambda error, _: error and errors.append(error), **fields)
        assert producer.flush(PATIENCE) == 0
        assert not errors

    def send_posts(self, numbers, settings=None):
        self.send(map(post, numbers), settings)

    def ends(self, topic):
        wanted = {
            TopicPartition(topic, partition): OffsetSpec.latest() for partition in self.partitions(topic)
        }
        answers = self.admin.list_offsets(
            wanted, isolation_level=IsolationLevel.READ_UNCOMMITTED, request_timeout=3
        )
        return {place.partition: answer.result().offset for place, answer in answers.items()}

    def commits(self):
        places = [TopicPartition(self.input, partition) for partition in self.partitions(self.input)]
        return {commit.partition: max(0, commit.offset) for commit in self.onlooker.committed(places, 5)}

    def has_reached(self, ends=None):
        """Whether the group has committed these offsets, or by default all of the input."""
        try:
            commits = self.commits()
            return all(commits.get(p, 0) >= end for p, end in (ends or self.ends(self.input)).items())
        except KafkaException, ValueError:  # the cluster is in the middle of a fault
            return False

    def catch_up(self, worker):
        wait_until(lambda: worker.poll() is not None or self.has_reached(), "the lag is 0")
        assert worker.poll() is None, worker.log

    def scan(self, topic, positions=None):
        """Every committed record, waiting out open transactions. `positions` is read and updated."""
        positions, ends = {} if positions is None else positions, self.ends(topic)
        settings = {"group.id": "checker", "enable.auto.commit": False, "enable.partition.eof": True}
        consumer = Consumer(self.client | settings | {"fetch.wait.max.ms": 20, "fetch.queue.backoff.ms": 10})
        consumer.assign([TopicPartition(topic, p, positions.get(p, OFFSET_BEGINNING)) for p in ends])
        deadline = time.monotonic() + PATIENCE
        while any(positions.get(partition, 0) < end for partition, end in ends.items()):
            assert time.monotonic() < deadline, f"could not read {topic} to its end"
            for message in consumer.consume(5000, 0.02):
                if not message.error():
                    positions[message.partition()] = message.offset() + 1
                    yield message
                elif message.error().code() == KafkaError._PARTITION_EOF:
                    positions[message.partition()] = message.offset()
        consumer.close()

    def outputs(self):
        return [orjson.loads(message.value()) for message in self.scan(self.output) if message.value()]

    def numbers(self):
        return sorted(int(record["id"]) for record in self.outputs())

    def letters(self):
        return [orjson.loads(message.value()) for message in self.scan(self.dead)]

    def assert_counters_match_distinct_outputs(self):
        distinct = {record["id"]: record for record in self.outputs()}
        stats = self.stats()
        assert stats["rules"] == edits_by_rule(distinct.values()) != {}
        assert sum(stats["posts"].values()) == len(distinct)
        assert stats["lag"] == 0
