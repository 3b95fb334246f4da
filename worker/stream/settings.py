"""What the stream commands are told. The flags, with their defaults, are in cli/stream_options.py."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from worker.stream.errors import StreamError

# Platforms and consoles put a scheme before an address. It may turn TLS on, and never off.
ADDRESS = re.compile(
    r"(?:(?P<secure>kafka\+ssl|(?:sasl_)?ssl)://|(?:kafka|(?:sasl_)?plaintext)://)?"
    r"(?P<place>[^/\s]+:(?P<port>[0-9]{1,5}))/?",
    re.IGNORECASE,
)

type Pem = Path | str  # a file, or the text itself


@dataclass(frozen=True)
class Connection:
    broker: str
    tls: bool | None = None
    tls_ca: Pem | None = None
    tls_cert: Pem | None = None
    tls_key: Pem | None = field(default=None, repr=False)
    tls_key_password: str | None = field(default=None, repr=False)
    tls_check_host: bool = True
    sasl_mechanism: str | None = None
    sasl_username: str | None = None
    sasl_password: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if "@" in self.broker:  # may hold a password, so it is not repeated
            raise StreamError("--broker takes host:port. Use --sasl-username and --sasl-password to log in.")
        addresses = [_address(text) for text in self.broker.split(",")]
        object.__setattr__(self, "broker", ",".join(address["place"] for address in addresses))
        if any(address["secure"] for address in addresses):
            if self.tls is False:
                raise StreamError("--no-tls contradicts the scheme in --broker. Leave one out.")
            object.__setattr__(self, "tls", True)
        if self.uses_sasl and not (self.sasl_username and self.sasl_password):
            raise StreamError("SASL needs both --sasl-username and --sasl-password.")
        if bool(self.tls_cert) != bool(self.tls_key):
            raise StreamError("Mutual TLS needs both --tls-cert and --tls-key.")
        if not (self.tls_check_host or self.tls_ca):
            raise StreamError("--no-tls-check-host needs --tls-ca, or any site's certificate would pass.")
        if self.tls is False and (self.tls_ca or self.tls_cert):
            raise StreamError("--no-tls contradicts --tls-ca and --tls-cert. Leave one out.")

    @property
    def uses_sasl(self) -> bool:
        return bool(self.sasl_mechanism or self.sasl_username or self.sasl_password)

    @property
    def uses_tls(self) -> bool:
        """A password travels in the clear only when --no-tls says so."""
        return bool(self.uses_sasl or self.tls_ca or self.tls_cert) if self.tls is None else self.tls

    def client_settings(self) -> dict[str, Any]:
        """What every librdkafka client of ours starts from."""
        transport = "ssl" if self.uses_tls else "plaintext"
        settings: dict[str, Any] = {
            "bootstrap.servers": self.broker,
            "client.id": "tweetnorm",
            "security.protocol": f"sasl_{transport}" if self.uses_sasl else transport,
            "ssl.key.password": self.tls_key_password,
            "ssl.endpoint.identification.algorithm": "https" if self.tls_check_host else "none",
            "sasl.mechanism": (self.sasl_mechanism or "PLAIN") if self.uses_sasl else None,
            "sasl.username": self.sasl_username,
            "sasl.password": self.sasl_password,
            # The broker would make them with its own defaults: one partition, and no compaction.
            "allow.auto.create.topics": False,
            "enable.metrics.push": False,
            "reconnect.backoff.max.ms": 2000,
            "socket.keepalive.enable": True,
        }
        for name, pem in ("ca", self.tls_ca), ("certificate", self.tls_cert), ("key", self.tls_key):
            settings[f"ssl.{name}.{'pem' if isinstance(pem, str) else 'location'}"] = pem and str(pem)
        return {name: value for name, value in settings.items() if value is not None}


def _address(text: str) -> re.Match[str]:
    if not (address := ADDRESS.fullmatch(text.strip())) or not 0 < int(address["port"]) < 65536:
        raise StreamError(f"--broker takes host:port, as in localhost:9092, not {text!r}.")
    return address


@dataclass(frozen=True)
class Names:
    """The consumer group and its topics."""

    group: str
    input_topic: str
    output_topic: str
    dead_topic: str

    def __post_init__(self) -> None:
        if len(set(self.topics)) < len(self.topics):
            raise StreamError(
                f"The input, output, dead and counter topics must differ: {', '.join(self.topics)}."
            )

    @property
    def changelog(self) -> str:
        """Where Faust keeps the table `counters` of an app named as the group."""
        return f"{self.group}-counters-changelog"

    @property
    def topics(self) -> tuple[str, ...]:
        return self.input_topic, self.output_topic, self.dead_topic, self.changelog


@dataclass(frozen=True)
class Creation:
    """Whether to make missing topics, and the partitions of a new input topic."""

    create_topics: bool
    partitions: int


@dataclass(frozen=True)
class Delivery:
    guarantee: str
    commit_interval: float | None
    session_timeout: float
    batch_size: int
    compression: str
    max_message_bytes: int

    @property
    def exactly_once(self) -> bool:
        return self.guarantee == "exactly-once"

    @property
    def seconds_between_commits(self) -> float:
        """Readers see a transaction's outputs only when it commits, so those come sooner."""
        return self.commit_interval or (0.1 if self.exactly_once else 1.0)


DEFAULT_NAMES = Names("tweetnorm", "tweets.raw", "tweets.normalized", "tweets.dead")
