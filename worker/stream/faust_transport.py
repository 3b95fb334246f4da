"""Faust's own Kafka transport, for user code: with our connection, and reading only committed records.

This is the only module that touches Faust's private members.
"""

import math
import ssl
import tempfile
from pathlib import Path
from typing import Any

import faust
from faust.transport import drivers
from faust.transport.drivers import aiokafka
from faust.types import TP

from worker.logs import FAUST_LOG
from worker.stream.errors import StreamError
from worker.stream.settings import PASSWORD_MECHANISMS, Connection, Pem

SCHEME = "kafka-committed"


class CommittedThread(aiokafka.AIOKafkaConsumerThread):
    logger = FAUST_LOG

    def _create_consumer(self, loop: Any) -> Any:
        consumer = super()._create_consumer(loop)
        consumer._isolation_level = "read_committed"
        return consumer


class CommittedConsumer(aiokafka.Consumer):
    """Transactions leave gaps in the offsets, at which Faust's commits would fall behind for good."""

    logger = FAUST_LOG

    def _new_consumer_thread(self) -> CommittedThread:
        return CommittedThread(self, loop=self.loop, beacon=self.beacon)

    async def _add_gap(self, tp: TP, offset_from: int, offset_to: int) -> None:
        """Streams take records in order, so `_new_offset` has no need to know of gaps."""

    def _new_offset(self, tp: TP) -> int | None:
        busy = (
            message.offset for message in self._unacked_messages if message.tp == tp and not message.acked
        )
        first_busy, acked = min(busy, default=math.inf), self._acked[tp]
        done = [offset for offset in acked if offset < first_busy]
        acked[:] = [offset for offset in acked if offset >= first_busy]
        self._acked_index[tp].difference_update(done)
        return max(done) + 1 if done else None


class CommittedTransport(aiokafka.Transport):
    Consumer = CommittedConsumer


drivers.TRANSPORTS.aliases[SCHEME] = f"{__name__}:CommittedTransport"


def check_transport(connection: Connection) -> None:
    """Raise if Faust would connect with less security, or another login, than our own client."""
    unknown = [name for name in connection.properties if name.startswith(("ssl.", "sasl.", "enable.sasl."))]
    if connection.mechanism not in (None, *PASSWORD_MECHANISMS):
        unknown = [f"a login by {connection.mechanism}"]
    if unknown:
        raise StreamError(
            f"Faust's own transport, which your agents need, cannot be given {unknown[0]}. "
            "Run them with other settings, or in an app of their own beside `tweetnorm worker`."
        )


def transport_settings(connection: Connection) -> dict[str, Any]:
    """For `faust.App`. What `check_transport` refuses is left out."""
    context = _tls_context(connection) if connection.uses_tls else None
    credentials: Any = context and faust.SSLCredentials(context)
    if connection.mechanism in PASSWORD_MECHANISMS:
        credentials = faust.SASLCredentials(
            username=connection.sasl_username,
            password=connection.sasl_password,
            mechanism=connection.mechanism,
            ssl_context=context,
        )
    brokers = [f"{SCHEME}://{address}" for address in connection.broker.split(",")]
    return {"broker": brokers, "broker_credentials": credentials}


def _tls_context(connection: Connection) -> ssl.SSLContext:
    try:
        if isinstance(authority := connection.tls_ca, Path) and authority.is_dir():
            context = ssl.create_default_context(capath=authority)
        else:
            context = ssl.create_default_context(cadata=_text(authority) if authority else None)
        context.check_hostname = connection.tls_check_host
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT  # which would refuse what our own client accepts
        if connection.tls_cert and connection.tls_key:
            with tempfile.NamedTemporaryFile("w") as chain:  # ssl reads keys only from files
                chain.write(f"{_text(connection.tls_cert)}\n{_text(connection.tls_key)}")
                chain.flush()
                context.load_cert_chain(chain.name, password=connection.tls_key_password or "")
    except (OSError, ValueError) as error:
        raise StreamError(f"Faust cannot use the TLS settings: {error}") from None
    return context


def _text(pem: Pem) -> str:
    """Python's ssl takes only ASCII, and bundles have other letters in their comments."""
    return pem.read_text("ascii", "ignore") if isinstance(pem, Path) else pem
