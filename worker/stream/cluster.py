"""Asking a Kafka cluster questions, and saying why when it does not answer."""

import logging
import re
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from typing import Any

from confluent_kafka import (
    Consumer,
    IsolationLevel,
    KafkaError,
    KafkaException,
    TopicCollection,
    TopicPartition,
)
from confluent_kafka.admin import (  # type: ignore[attr-defined]
    AdminClient,
    ConfigResource,
    OffsetSpec,
    ResourceType,
)

from worker.stream.errors import StreamError, error_of
from worker.stream.settings import OAUTH, Connection

# Long enough for a busy broker, and short enough to report a wrong address within 15 s.
TIMEOUT = 8.0
SILENCES = (KafkaError._TIMED_OUT, KafkaError._TRANSPORT)
ZERO_ID = "A" * 22  # in base 64: what a cluster that keeps no ids reports
CLIENT_LOG = logging.getLogger("librdkafka")  # silent but in a running worker: see logs.py


class Unreachable(StreamError):
    """The cluster did not answer. That ends a command which is starting; a running worker waits."""


class Cluster:
    """Connects when made."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self._connected = False
        self._last_error: KafkaError | None = None
        self._refused_login: KafkaError | None = None
        self.admin = self.client(AdminClient, {})
        self._connect()

    def client[Client](self, kind: Callable[[dict[str, Any]], Client], own: dict[str, Any]) -> Client:
        """The user's properties come last: none of them harms a guarantee."""
        base = self.connection.client_settings() | {"logger": CLIENT_LOG, "error_cb": self._note}
        try:
            return kind(base | own | self.connection.properties)
        except KafkaException as exception:
            raise StreamError(
                f"Cannot use the Kafka client's settings: {error_of(exception).str()}"
            ) from None

    def _connect(self) -> None:
        deadline = time.monotonic() + TIMEOUT
        while True:
            try:
                metadata = self.admin.list_topics(timeout=2)
                break
            except KafkaException:
                self.check_login()
                if time.monotonic() + 1 > deadline:
                    raise self._unreachable() from None
        self._connected, self._last_error = True, None
        # Topic ids, topic settings and creation are asked of the controller, which a cluster may not name.
        self.has_controller = metadata.controller_id in metadata.brokers

    def _note(self, error: KafkaError) -> None:
        # A connection that breaks during the login has the same code, but not the broker's words.
        if error.code() == KafkaError._AUTHENTICATION and re.search(
            'Authentication failed|Unsupported SASL mechanism|"status":', error.str()
        ):
            self._refused_login = error
        if error.code() != KafkaError._ALL_BROKERS_DOWN:
            self._last_error = error

    def check_login(self) -> None:
        """Raise if the cluster has refused any of our clients' credentials, which waiting will not mend."""
        self.admin.poll(0)
        if self._refused_login:
            login = (
                "the --oauth settings"
                if self.connection.mechanism == OAUTH
                else "--sasl-username, --sasl-password"
            )
            raise StreamError(
                f"Kafka at {self.connection.broker} refused the login: {_cause(self._refused_login)}. "
                f"Check {login} and --sasl-mechanism."
            )

    def _unreachable(self) -> Unreachable:
        cause = _cause(self._last_error) if self._last_error else "no answer in time"
        if "certificate verify failed" in cause:
            advice = "Check --tls-ca, and that --broker has a host that the certificate names"
        elif self._connected or re.search("refused|resolve", cause):
            advice = "Check --broker, and the address that the broker advertises"
        elif self.connection.uses_tls:
            advice = "Check --broker, and whether its port wants --tls-cert, a SASL login, or --no-tls"
        else:
            advice = "Check --broker, and whether its port wants --tls or a SASL login"
        return Unreachable(f"Cannot reach Kafka at {self.connection.broker}: {cause}. {advice}.")

    @contextmanager
    def asking(self, purpose: str) -> Iterator[None]:
        """Turn a client's exception into a message. `purpose` completes "Kafka refused to ..."."""
        try:
            yield
        except KafkaException as exception:
            self.check_login()
            error = error_of(exception)
            if "AUTHORIZATION" in error.name():
                raise StreamError(
                    f"Kafka refused to {purpose}: {error.str()}. Grant this user the right."
                ) from None
            if error.code() in SILENCES:
                raise self._unreachable() from None
            raise Unreachable(f"Kafka could not {purpose}: {error.str()}.") from None

    def partition_count(self, topic: str) -> int:
        """0 for a topic that does not exist."""
        with self.asking(f"describe the topic {topic}"):
            metadata = self.admin.list_topics(topic, timeout=TIMEOUT).topics[topic]
            if metadata.error and metadata.error.code() != KafkaError.UNKNOWN_TOPIC_OR_PART:
                raise KafkaException(metadata.error)
        return len(metadata.partitions)

    def partitions(self, topic: str) -> range:
        if not (count := self.partition_count(topic)):
            raise StreamError(
                f"{self.connection.broker} has no topic {topic}. Check the name, or start a worker first."
            )
        return range(count)

    def replicas(self, topic: str) -> int:
        with self.asking(f"describe the topic {topic}"):
            return len(self.admin.list_topics(topic, timeout=TIMEOUT).topics[topic].partitions[0].replicas)

    def topic_id(self, topic: str) -> str | None:
        """What tells a topic from an earlier one of the same name, where the cluster keeps such a thing."""
        if not self.has_controller:
            return None
        with self.asking(f"describe the topic {topic}"), _unless_refused():
            answers = self.admin.describe_topics(TopicCollection([topic]), request_timeout=TIMEOUT)
            return known_id(str(answers[topic].result().topic_id))
        return None

    def topic_settings(self, topic: str) -> dict[str, str]:
        """Those that the cluster will show to this user, which may be none."""
        if not self.has_controller:
            return {}
        resource = ConfigResource(ResourceType.TOPIC, topic)
        with self.asking(f"describe the settings of {topic}"), _unless_refused():
            entries = self.admin.describe_configs([resource], request_timeout=TIMEOUT)[resource].result()
            return {name: entry.value for name, entry in entries.items() if entry.value}
        return {}

    def bounds(self, topic: str, partitions: Iterable[int]) -> dict[int, range]:
        """The offsets that each partition holds, those of open transactions included."""
        wanted = list(partitions)
        first = self._offsets(topic, wanted, OffsetSpec.earliest())  # type: ignore[no-untyped-call]
        end = self._offsets(topic, wanted, OffsetSpec.latest())  # type: ignore[no-untyped-call]
        return {partition: range(first[partition], end[partition]) for partition in wanted}

    def stable_ends(self, topic: str, partitions: Iterable[int]) -> dict[int, int]:
        """Where each partition's first open transaction begins, or else its end."""
        latest = OffsetSpec.latest()  # type: ignore[no-untyped-call]
        return self._offsets(topic, list(partitions), latest, IsolationLevel.READ_COMMITTED)

    def _offsets(
        self,
        topic: str,
        partitions: list[int],
        which: Any,
        isolation: IsolationLevel = IsolationLevel.READ_UNCOMMITTED,
    ) -> dict[int, int]:
        with self.asking(f"list the offsets of {topic}"):
            answers = self.admin.list_offsets(
                {TopicPartition(topic, partition): which for partition in partitions},
                isolation_level=isolation,
                request_timeout=TIMEOUT,
            )
            return {place.partition: answer.result().offset for place, answer in answers.items()}

    def commits(self, group: str, topic: str, partitions: Iterable[int]) -> dict[int, TopicPartition]:
        """The group's committed offsets, for the partitions that have one."""
        with self.asking(f"show the offsets of the group {group}"), self.onlooker(group) as consumer:
            return committed_offsets(consumer, topic, partitions)

    def commit(self, group: str, offsets: list[TopicPartition]) -> None:
        """For a group that has no members."""
        with self.asking(f"commit offsets for the group {group}"), self.onlooker(group) as consumer:
            consumer.commit(offsets=offsets, asynchronous=False)

    def onlooker(self, group: str) -> closing[Consumer]:
        # The admin client has these calls too, but can hang or abort the process when a broker restarts.
        own = {"group.id": group, "enable.auto.commit": False, "isolation.level": "read_uncommitted"}
        return closing(self.client(Consumer, own))


def committed_offsets(consumer: Consumer, topic: str, partitions: Iterable[int]) -> dict[int, TopicPartition]:
    found = consumer.committed([TopicPartition(topic, partition) for partition in partitions], TIMEOUT)
    if errors := [commit.error for commit in found if commit.error]:
        raise KafkaException(errors[0])
    return {commit.partition: commit for commit in found if commit.offset >= 0}


def known_id(topic_id: str | None) -> str | None:
    return None if topic_id == ZERO_ID else topic_id


@contextmanager
def _unless_refused() -> Iterator[None]:
    """For a question that some services do not take, and whose answer we can do without."""
    try:
        yield
    except KafkaException as exception:
        if error_of(exception).code() in SILENCES:
            raise


def _cause(error: KafkaError) -> str:
    """librdkafka's message without its protocol prefix and its timings."""
    return re.sub(r"^\w+://|\s*\(after \d+ms in state .*", "", " ".join(error.str().split())).rstrip(".")
