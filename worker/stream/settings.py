"""What the stream commands are told. The flags, with their defaults, are in cli/stream_options.py."""

import re
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from worker.stream.errors import StreamError

# Platforms and consoles put a scheme before an address. It may turn TLS on, and never off.
ADDRESS = re.compile(
    r"(?:(?P<secure>kafka\+ssl|(?:sasl_)?ssl)://|(?:kafka|(?:sasl_)?plaintext)://)?"
    r"(?P<place>[^/\s]+:(?P<port>[0-9]{1,5}))/?",
    re.IGNORECASE,
)

PRIVATE_URL = re.compile(r"https://|http://(localhost|127(\.\d+){3}|\[::1\])(:\d+)?(/|$)", re.IGNORECASE)
PASSWORD_MECHANISMS, OAUTH = ("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"), "OAUTHBEARER"
OTHER_WAYS_TO_A_TOKEN = {"sasl.oauthbearer.grant.type", "sasl.oauthbearer.metadata.authentication.type"}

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
    oauth_token_url: str | None = None
    oauth_client_id: str | None = None
    oauth_client_secret: str | None = field(default=None, repr=False)
    oauth_scope: str | None = None
    wants_login: bool | None = None  # by the property security.protocol
    properties: dict[str, str] = field(default_factory=dict, repr=False)  # the user's own, for every client

    def __post_init__(self) -> None:
        if "@" in self.broker:  # may hold a password, so it is not repeated
            raise StreamError("--broker takes host:port. Use --sasl-username and --sasl-password to log in.")
        addresses = [_address(text) for text in self.broker.split(",")]
        object.__setattr__(self, "broker", ",".join(address["place"] for address in addresses))
        if any(address["secure"] for address in addresses):
            if self.tls is False:
                raise StreamError("--no-tls contradicts the scheme in --broker. Leave one out.")
            object.__setattr__(self, "tls", True)
        self._check_login()
        if bool(self.tls_cert) != bool(self.tls_key):
            raise StreamError("Mutual TLS needs both --tls-cert and --tls-key.")
        if not (self.tls_check_host or self.tls_ca):
            raise StreamError("--no-tls-check-host needs --tls-ca, or any site's certificate would pass.")
        if self.tls is False and (self.tls_ca or self.tls_cert):
            raise StreamError("--no-tls contradicts --tls-ca and --tls-cert. Leave one out.")

    def _check_login(self) -> None:
        if self.wants_login not in (None, bool(self.mechanism)):
            login = "there is no login" if self.wants_login else "a login is given"
            raise StreamError(
                f"The client property security.protocol does not fit, as {login}. Change either."
            )
        if self.mechanism in PASSWORD_MECHANISMS and not (self.sasl_username and self.sasl_password):
            raise StreamError("SASL needs both --sasl-username and --sasl-password.")
        # The client has other ways to get a token, which only its own properties choose.
        has_other_way = self.properties.keys() & OTHER_WAYS_TO_A_TOKEN
        has_client = self.oauth_token_url and self.oauth_client_id and self.oauth_client_secret
        if self.mechanism == OAUTH and not (has_client or has_other_way):
            raise StreamError("OAuth needs --oauth-token-url, --oauth-client-id and --oauth-client-secret.")
        if self.oauth_token_url and self.mechanism != OAUTH:
            raise StreamError("--oauth-token-url contradicts --sasl-mechanism. Leave one out.")
        if self.oauth_token_url and not PRIVATE_URL.match(self.oauth_token_url) and self.tls is not False:
            raise StreamError("--oauth-token-url must be https://, or the secret would travel in the clear.")

    @property
    def mechanism(self) -> str | None:
        """Of SASL, if there is a login."""
        if self.sasl_mechanism:
            return self.sasl_mechanism.upper()
        if self.oauth_token_url or self.oauth_client_id or self.oauth_client_secret:
            return OAUTH
        return "PLAIN" if self.sasl_username or self.sasl_password else None

    @property
    def uses_tls(self) -> bool:
        """A password travels in the clear only when --no-tls says so."""
        return bool(self.mechanism or self.tls_ca or self.tls_cert) if self.tls is None else self.tls

    def client_settings(self) -> dict[str, Any]:
        """What every librdkafka client of ours starts from."""
        transport = "ssl" if self.uses_tls else "plaintext"
        settings: dict[str, Any] = {
            "bootstrap.servers": self.broker,
            "client.id": "tweetnorm",
            "security.protocol": f"sasl_{transport}" if self.mechanism else transport,
            "ssl.key.password": self.tls_key_password,
            "ssl.endpoint.identification.algorithm": "https" if self.tls_check_host else "none",
            "sasl.mechanism": self.mechanism,
            "sasl.username": self.sasl_username,
            "sasl.password": self.sasl_password,
            "sasl.oauthbearer.method": self.oauth_token_url and "oidc",
            "sasl.oauthbearer.token.endpoint.url": self.oauth_token_url,
            "sasl.oauthbearer.client.id": self.oauth_client_id,
            "sasl.oauthbearer.client.secret": self.oauth_client_secret,
            "sasl.oauthbearer.scope": self.oauth_scope,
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
class Registry:
    schema_registry: str | None = None
    schema_registry_login: str | None = field(default=None, repr=False)
    schema_registry_ca: Path | None = None

    def __post_init__(self) -> None:
        if not (url := self.schema_registry):
            return
        if "@" in url or not url.lower().startswith(("http://", "https://")):
            raise StreamError("--schema-registry takes an http:// or https:// address, with no login in it.")
        if self.schema_registry_login and not PRIVATE_URL.match(url):
            raise StreamError("--schema-registry must be https://, or its login would travel in the clear.")
        if self.schema_registry_login and ":" not in self.schema_registry_login:
            raise StreamError("--schema-registry-login takes USER:PASSWORD.")
        if not find_spec("fastavro"):
            raise StreamError("--schema-registry needs an extra: pip install 'tweetnorm[avro]'.")

    def client_settings(self) -> dict[str, Any]:
        settings = {
            "url": self.schema_registry,
            "basic.auth.user.info": self.schema_registry_login,
            "ssl.ca.location": self.schema_registry_ca and str(self.schema_registry_ca),
        }
        return {name: value for name, value in settings.items() if value}


@dataclass(frozen=True)
class Names:
    """The consumer group and its topics."""

    group: str
    input_topic: str
    output_topic: str
    dead_topic: str
    deletes_topic: str | None = None

    def __post_init__(self) -> None:
        if len(set(self.topics)) < len(self.topics):
            raise StreamError(
                f"The input, output, dead, deletes and counter topics must differ: {', '.join(self.topics)}."
            )

    @property
    def changelog(self) -> str:
        """Where Faust keeps the table `counters` of an app named as the group."""
        return f"{self.group}-counters-changelog"

    @property
    def topics(self) -> tuple[str, ...]:
        named = self.input_topic, self.output_topic, self.dead_topic, self.changelog, self.deletes_topic
        return tuple(filter(None, named))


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
