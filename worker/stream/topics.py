"""Making the topics, and checking that they are and stay what the worker needs."""

import shlex
import time
from dataclasses import dataclass

import structlog
from confluent_kafka import KafkaError, KafkaException
from confluent_kafka.admin import NewTopic  # type: ignore[attr-defined]

from worker.stream.cluster import TIMEOUT, Cluster, Unreachable
from worker.stream.errors import StreamError, error_of
from worker.stream.settings import Creation, Names

log = structlog.get_logger()

DAY_MS = 86_400_000
# Only closed segments are compacted, and the default one of a gigabyte would take months to fill.
CHANGELOG_SETTINGS = {"cleanup.policy": "compact", "segment.bytes": str(8 << 20)}
DEAD_SETTINGS = {"retention.ms": str(30 * DAY_MS)}
NEEDED_SETTINGS = ("cleanup.policy",)  # managed services refuse the others, each in its own way
SMALLEST_MESSAGE_LIMIT = 8192


@dataclass(frozen=True)
class Layout:
    """The topics as the worker found them at its start."""

    input_id: str | None
    input_partitions: int
    output_partitions: int
    dead_partitions: int
    max_output_bytes: int
    max_dead_bytes: int
    max_delete_bytes: int | None  # None without a topic for deletes
    output_needs_keys: bool
    max_past_ms: int  # how far from the broker's clock the output topic lets a timestamp be
    max_future_ms: int


def ensure_input(cluster: Cluster, names: Names, creation: Creation) -> int:
    """Return the number of its partitions."""
    _ensure(cluster, creation.create_topics, creation.partitions, {names.input_topic: {}})
    return cluster.partition_count(names.input_topic)


def prepare(cluster: Cluster, names: Names, creation: Creation, max_message_bytes: int) -> Layout:
    """Make the worker's missing topics, and check them all."""
    special = {names.dead_topic: DEAD_SETTINGS, names.changelog: CHANGELOG_SETTINGS}
    wanted = {topic: special.get(topic, {}) for topic in names.topics}
    partitions = cluster.partition_count(names.input_topic) or creation.partitions
    _ensure(cluster, creation.create_topics, partitions, wanted)
    partitions = cluster.partition_count(names.input_topic)
    _check_changelog(cluster, names, partitions)
    output = cluster.topic_settings(names.output_topic)
    dead = cluster.topic_settings(names.dead_topic)
    _check_policy(cluster, names.dead_topic, dead, "delete")
    _check_policy(cluster, names.changelog, cluster.topic_settings(names.changelog), "compact")
    max_delete_bytes = None
    if topic := names.deletes_topic:
        max_delete_bytes = _message_limit(topic, cluster.topic_settings(topic), max_message_bytes)
    return Layout(
        input_id=cluster.topic_id(names.input_topic),
        input_partitions=partitions,
        output_partitions=cluster.partition_count(names.output_topic),
        dead_partitions=cluster.partition_count(names.dead_topic),
        max_output_bytes=_message_limit(names.output_topic, output, max_message_bytes),
        max_dead_bytes=_message_limit(names.dead_topic, dead, max_message_bytes),
        max_delete_bytes=max_delete_bytes,
        output_needs_keys="compact" in output.get("cleanup.policy", ""),
        max_past_ms=int(output.get("message.timestamp.before.max.ms", 2**63 - 1)),
        max_future_ms=int(output.get("message.timestamp.after.max.ms", 3_600_000)),
    )


def check_unchanged(cluster: Cluster, names: Names, layout: Layout) -> None:
    """Raise if the topics no longer match the layout that the worker runs on."""
    counts = {topic: _settled_count(cluster, topic) for topic in names.topics}
    for topic, count in counts.items():
        if not count:
            raise StreamError(f"The topic {topic} was deleted. Create it, or start the worker again.")
    if layout.input_id and cluster.topic_id(names.input_topic) not in (None, layout.input_id):
        raise StreamError(
            f"The topic {names.input_topic} has a new id: it was deleted and made anew, or restored. "
            "Start the worker again, and it will work out where to go on."
        )
    _check_changelog(cluster, names, counts[names.input_topic])
    for topic, before in (
        (names.input_topic, layout.input_partitions),
        (names.output_topic, layout.output_partitions),
    ):
        if counts[topic] > before:
            raise StreamError(
                f"{topic} grew from {before} to {counts[topic]} partitions. Start the worker again."
            )


def _settled_count(cluster: Cluster, topic: str, patience: float = 1.0) -> int:
    """News of a topic takes a moment to reach every broker."""
    deadline = time.monotonic() + patience
    while not (count := cluster.partition_count(topic)) and time.monotonic() < deadline:
        time.sleep(0.1)
    return count


def _ensure(cluster: Cluster, create: bool, partitions: int, wanted: dict[str, dict[str, str]]) -> None:
    missing = {topic: settings for topic, settings in wanted.items() if not cluster.partition_count(topic)}
    if not missing:
        return
    needed = {
        topic: {name: value for name, value in settings.items() if name in NEEDED_SETTINGS}
        for topic, settings in missing.items()
    }
    refusals = dict.fromkeys(missing, "--no-create-topics is set")
    if create:
        refusals = _create(cluster, partitions, missing)
        if plainer := {topic: needed[topic] for topic in refusals if needed[topic] != missing[topic]}:
            again = _create(cluster, partitions, plainer)
            for topic in plainer.keys() - again.keys():
                log.warning("the topic has the cluster's own limits", topic=topic, cause=refusals.pop(topic))
            refusals |= again
    if refusals:
        commands = " && ".join(
            _command(
                cluster, "kafka-topics.sh", "--create", "--topic", topic, "--partitions", str(partitions)
            )
            + "".join(f" --config {name}={value}" for name, value in needed[topic].items())
            for topic in refusals
        )
        cause = next(iter(refusals.values()))
        raise StreamError(f"Cannot create {', '.join(refusals)} ({cause}). Run: {commands}")
    for topic in missing:
        if not _settled_count(cluster, topic, TIMEOUT):
            raise Unreachable(f"The topic {topic} was created but has not appeared. Try again.")


def _create(cluster: Cluster, partitions: int, topics: dict[str, dict[str, str]]) -> dict[str, str]:
    """Return the reason for each that the cluster refuses. The replication factor is the broker's."""
    requests = [NewTopic(topic, partitions, config=settings) for topic, settings in topics.items()]
    refusals = {}
    for topic, answer in cluster.admin.create_topics(requests, request_timeout=TIMEOUT).items():
        with cluster.asking(f"create the topic {topic}"):
            try:
                answer.result()
                log.info("created a topic", topic=topic, partitions=partitions)
            except KafkaException as exception:
                error = error_of(exception)
                if error.code() == KafkaError._TIMED_OUT and cluster.has_controller:
                    raise
                if error.code() != KafkaError.TOPIC_ALREADY_EXISTS:  # another worker was quicker
                    refusals[topic] = error.str().rstrip(".")
    return refusals


def _check_changelog(cluster: Cluster, names: Names, needed: int) -> None:
    if (found := cluster.partition_count(names.changelog)) < needed:
        alter = _command(
            cluster, "kafka-topics.sh", "--alter", "--topic", names.changelog, "--partitions", str(needed)
        )
        raise StreamError(
            f"{names.input_topic} has {needed} partitions but {names.changelog} has {found}, and each needs "
            f"its row of counters. Run this, then start the worker again: {alter}"
        )


def _check_policy(cluster: Cluster, topic: str, settings: dict[str, str], needed: str) -> None:
    if (found := settings.get("cleanup.policy", needed)).lower() != needed:
        alter = _command(
            cluster,
            "kafka-configs.sh",
            "--alter",
            "--topic",
            topic,
            "--add-config",
            f"cleanup.policy={needed}",
        )
        raise StreamError(f"{topic} has cleanup.policy={found}, which would lose its records. Run: {alter}")


def _message_limit(topic: str, settings: dict[str, str], ours: int) -> int:
    limit = min(ours, int(settings.get("max.message.bytes", ours)))
    if limit < SMALLEST_MESSAGE_LIMIT:
        raise StreamError(
            f"{topic} has max.message.bytes={limit}. Raise it to {SMALLEST_MESSAGE_LIMIT} or more."
        )
    return limit


def _command(cluster: Cluster, tool: str, *arguments: str) -> str:
    return shlex.join([tool, "--bootstrap-server", cluster.connection.broker, *arguments])
