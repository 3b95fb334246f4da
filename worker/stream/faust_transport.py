"""Faust's own Kafka transport, for user code: with our connection, and reading only committed records.

This is the only module that touches Faust's private members.
"""

import logging
import ssl
import tempfile
from collections import defaultdict, deque
from collections.abc import Awaitable
from pathlib import Path
from typing import Any, cast

import faust
from faust.transport import drivers
from faust.transport.drivers import aiokafka
from faust.types import TP, Message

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

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._delivered: dict[TP, deque[int]] = defaultdict(deque)  # the offsets not yet committed
        deliver = self.callback

        def note_and_deliver(message: Message) -> Awaitable[Any]:
            if self.app.topics.acks_enabled_for(message.topic):
                offsets = self._delivered[message.tp]
                while offsets and offsets[-1] >= message.offset:  # Faust has gone back
                    offsets.pop()
                offsets.append(message.offset)
            return deliver(message)

        self.callback = note_and_deliver

    def _new_consumer_thread(self) -> CommittedThread:
        return CommittedThread(self, loop=self.loop, beacon=self.beacon)

    async def _add_gap(self, tp: TP, offset_from: int, offset_to: int) -> None:
        """What was delivered says where the gaps are."""

    def _new_offset(self, tp: TP) -> int | None:
        """Past the last record that is acknowledged, with all that came before it."""
        offsets, acked, committed = (
            self._delivered[tp],
            self._acked_index[tp],
            self._committed_offset[tp] or 0,
        )
        end = 0
        while offsets and (offsets[0] in acked or offsets[0] < committed):
            end = offsets.popleft() + 1
        self._acked[tp][:] = [offset for offset in self._acked[tp] if offset >= max(end, committed)]
        acked.intersection_update(self._acked[tp])
        return end if end > committed else None


class CommittedTransport(aiokafka.Transport):
    Consumer = CommittedConsumer

    def create_producer(self, **options: Any) -> Any:
        """A script that only sends starts no worker, and must be refused all the same."""
        if not self.app.in_worker:
            check_transport(cast(Any, self.app).connection)
        return super().create_producer(**options)


logging.getLogger("aiokafka.conn").setLevel(logging.INFO)  # below that, it logs the password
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
