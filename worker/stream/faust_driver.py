"""A Faust transport that hands an agent one event for each batch, and the table that goes with it.

Faust's own drivers pay for every record, commit past a send that failed, and replay a whole changelog
at each rebalance. Here Faust routes events, runs the agent and holds the table, while a `Member` speaks
to Kafka. This is the only module that touches Faust's private members.
"""

import asyncio
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import faust
import mode
from faust.app.base import BootStrategy as StockBootStrategy
from faust.serializers.schemas import Schema
from faust.tables import TableManager
from faust.transport import base
from faust.types import TP
from faust.types.tuples import ConsumerMessage, Message

from worker.stream.batches import Batch
from worker.stream.counters import Row
from worker.stream.membership import Member

ACK_WAIT = 30


class CounterTable(faust.Table[int, Row]):
    """One row for each input partition. A changed row reaches the changelog with the next commit.

    Faust would send it at once, ahead of the outputs that it counts.
    """

    def __init__(self, app: faust.App) -> None:
        super().__init__(app, name="counters")
        self.unsaved: set[int] = set()

    def on_key_set(self, key: int, value: Row) -> None:
        self.unsaved.add(key)

    def load(self, rows: dict[int, Row]) -> None:
        self.data.clear()
        self.data.update(rows)
        self.unsaved.clear()


class BatchSchema(Schema[Any, Any]):
    """The value is already a batch."""

    def loads_key(self, app: Any, message: Message, **kwargs: Any) -> None:
        return None

    def loads_value(self, app: Any, message: Message, **kwargs: Any) -> Any:
        return message.value


class BatchConsumer(mode.Service):
    """Has the members of a Faust consumer that streams and the conductor use."""

    def __init__(self, transport: base.Transport, callback: Any, beacon: Any, **_: Any) -> None:
        super().__init__(beacon=beacon)
        self.app, self._deliver = transport.app, callback
        self.unacked = self._unacked_messages = set[Message]()
        self._topic: asyncio.Future[str] = self.loop.create_future()
        self._acked: asyncio.Future[None] = self.loop.create_future()

    async def subscribe(self, topics: Iterable[str]) -> None:
        (topic,) = topics
        self._topic.set_result(topic)

    def assignment(self) -> set[TP]:
        """Faust asks as it stops, to drain them; by then the member has left the group."""
        return set()

    def on_buffer_full(self, tp: TP) -> None:
        """Only one event is ever on its way."""

    on_buffer_drop = on_buffer_full

    def ack(self, message: Message) -> bool:
        message.acked = True
        self.unacked.discard(message)
        self._acked.set_result(None)
        return True

    def fail(self, error: BaseException) -> None:
        self._acked.set_exception(error)

    async def consume(self, member: Member, stopping: asyncio.Event) -> None:
        """Feed the agent until told to stop, then commit. After an error nothing more is committed."""
        route = TP(await self._topic, 0)  # one event holds all the partitions of its batch
        await self.app.topics.on_partitions_assigned({route})
        self.app.flow_control.resume()
        with ThreadPoolExecutor(1, "kafka") as thread:
            try:
                member.join()
                while not stopping.is_set():
                    if batch := await self.loop.run_in_executor(thread, member.fetch):
                        await self._hand_over(route, batch)
                await self.loop.run_in_executor(thread, member.drain)
            finally:
                stopping.set()
                await self.loop.run_in_executor(thread, member.leave)

    async def _hand_over(self, route: TP, batch: Batch) -> None:
        value: Any = batch
        generation = self.app.consumer_generation_id
        self._acked = self.loop.create_future()
        await self._deliver(
            ConsumerMessage(*route, 0, 0.0, 0, None, None, value, None, 0, 0, route, generation_id=generation)
        )
        for _ in range(2):  # the first wait may end only because the process was frozen
            await asyncio.wait([self._acked], timeout=ACK_WAIT)
            if self._acked.done():
                return self._acked.result()
        raise RuntimeError("Faust did not give a batch to the agent")


class BatchTransport(base.Transport):
    Consumer = BatchConsumer  # type: ignore[assignment]
    driver_version = "tweetnorm"


class LoadedTables(TableManager):
    """The member loads the rows, so Faust neither subscribes to the changelog nor recovers from it."""

    async def on_start(self) -> None:
        self._tables_registered.set()

    async def on_stop(self) -> None:
        """Nothing was started."""


class BatchApp(faust.App):
    class BootStrategy(StockBootStrategy):
        def server(self) -> list[mode.ServiceT]:
            return [self.app.agents, self.app.topics, self.app.tables]

    def __init__(self, name: str) -> None:
        super().__init__(name, store="memory://", web_enabled=False, TableManager=LoadedTables)

    @property
    def batch_consumer(self) -> BatchConsumer:
        consumer: Any = self.consumer
        assert isinstance(consumer, BatchConsumer)
        return consumer

    def _new_transport(self) -> BatchTransport:
        return BatchTransport(self.conf.broker, self)

    _new_producer_transport = _new_transport

    async def _on_agent_error(self, agent: object, exc: BaseException) -> None:
        """End the worker. Faust would restart the agent and go on past the unfinished batch."""
        self.batch_consumer.fail(exc)

    def _create_directories(self) -> None:
        """All state is in Kafka, so the worker needs no folder to write in."""
