"""Publishing records for `feed`, `dead --resend` and `demo`."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from confluent_kafka import KafkaError, KafkaException, Message, Producer

from worker.stream.cluster import Cluster
from worker.stream.errors import CLIENT_ERRORS, StreamError, error_of

DEFAULT_MESSAGE_LIMIT = 1_048_588
PATIENCE_MS = 30_000


class TooLarge(Exception):
    """The topic would not take one record. Others can still be sent."""


class Feeder:
    def __init__(self, cluster: Cluster, topic: str, limit: int | None = None) -> None:
        self.topic = topic
        self.partitions = len(cluster.partitions(topic))
        self.limit = limit or int(
            cluster.topic_settings(topic).get("max.message.bytes", DEFAULT_MESSAGE_LIMIT)
        )
        self._failures: list[KafkaError] = []
        self._sent = 0
        settings = {
            "enable.idempotence": True,
            "message.timeout.ms": PATIENCE_MS,
            # The client's limit leaves out the framing of a batch, which the broker counts.
            "message.max.bytes": min(max(1000, self.limit - 64), 10**9),
            "on_delivery": self._on_failure,
            "delivery.report.only.error": True,
        }
        self._producer = cluster.client(Producer, settings)

    def send(self, value: bytes | None, partition: int, **envelope: Any) -> None:
        """`envelope` is the key, headers and timestamp. Waits while the queue is full."""
        while True:
            try:
                self._producer.produce(self.topic, value, partition=partition % self.partitions, **envelope)
                break
            except BufferError:
                self._serve(self._producer.poll, 0.05)
            except KafkaException as exception:
                if (error := error_of(exception)).code() == KafkaError.MSG_SIZE_TOO_LARGE:
                    size = len(value or b"")
                    raise TooLarge(
                        f"{size:,} bytes do not fit in {self.topic}, whose limit is {self.limit:,}"
                    ) from None
                self._failures.append(error)
                self._check()
        self._sent += 1
        self._serve(self._producer.poll, 0)

    def flush(self) -> int:
        """Return how many records Kafka has acknowledged in all, or raise if any is missing."""
        while self._serve(self._producer.flush, 0.2):
            pass
        return self._sent

    def _serve(self, wait: Callable[[float], int], seconds: float) -> int:
        result = 0
        try:
            result = wait(seconds)
        except CLIENT_ERRORS as exception:
            self._failures.append(error_of(exception))
        self._check()
        return result

    def _on_failure(self, error: KafkaError | None, _: Message) -> None:
        if error:
            self._failures.append(error)

    def _check(self) -> None:
        if self._failures:
            cause = self._failures[0].str()
            with suppress(*CLIENT_ERRORS):  # else the client complains of its queue as we exit
                self._producer.purge()
                self._producer.flush(1)
            raise StreamError(
                f"Cannot publish to {self.topic}: {cause}. Some earlier records may have arrived."
            )
