"""The Faust app: our agent and table, and Faust's own transport if there is user code to need it."""

import asyncio
import gc
import sys
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, ExitStack, suppress
from typing import Any

import faust
from faust.app.base import BootStrategy as StockBootStrategy
from mode import ServiceT
from mode.utils.queues import FlowControlEvent, ThrowableQueue

from worker.logs import FAUST_LOG
from worker.stream import reloading
from worker.stream.batch_loop import BatchLoop, Offer
from worker.stream.counter_table import CounterTable
from worker.stream.faust_transport import check_transport
from worker.stream.ground import Ground, log_failure
from worker.stream.settings import Connection, Names

FROM_OUR_TOPICS = 0  # stands for a setting of Faust's that the user has not chosen
ENV_PREFIX = "FAUST_"  # or another program's BROKER_URL would take the place of our broker
PAGES_PORT = 6067  # beside our own


class Inbox(faust.Channel[Offer]):
    """Faust halts and empties its channels at each of its rebalances, which are nothing to our batches."""

    def __init__(self, app: faust.App, **options: Any) -> None:
        root, always = options.get("root"), FlowControlEvent(initially_suspended=False)
        options["queue"] = root.queue if root else ThrowableQueue(flow_control=always)
        super().__init__(app, **options)


class App(faust.App):
    """Faust's consumer cannot share a group with ours, so the app's id is GROUP-faust."""

    logger = FAUST_LOG

    class BootStrategy(StockBootStrategy):
        app: App

        def server(self) -> Iterable[ServiceT]:
            app = self.app
            del app.tables[app.counters.name]  # or Faust would recover it
            self.enable_web = app.has_pages and app.conf.web_enabled
            app.has_user_code |= len(app.agents) > 1 or bool(app.tables)
            return [Groundwork(app), *(super().server() if app.has_user_code else [app.agents]), Batches(app)]

    ground: Ground
    batch_loop: BatchLoop
    running: asyncio.Task[None] | None = None

    def __init__(
        self,
        connection: Connection,
        names: Names,
        open_ground: Callable[[], AbstractContextManager[Ground]],
        **settings: Any,
    ) -> None:
        self.connection, self.open_ground = connection, open_ground
        self.has_user_code = self.has_pages = False
        unchosen: dict[str, Any] = dict.fromkeys(
            ["topic_partitions", "topic_replication_factor"], FROM_OUR_TOPICS
        )
        super().__init__(
            f"{names.group}-faust", web_port=PAGES_PORT, env_prefix=ENV_PREFIX, **unchosen, **settings
        )
        self.counters = CounterTable(self, names)
        self.tables[self.counters.name] = self.counters
        self.inbox = Inbox(self)

        @self.agent(self.inbox, name="normalize")
        async def normalize(offers: Any) -> None:
            """Normalizes, publishes and counts batches of posts."""
            async for offer in offers:
                self.batch_loop.take(offer)

    # Timers and crontabs are tasks too.
    def task(self, *arguments: Any, **options: Any) -> Any:  # type: ignore[override]
        self.has_user_code = True
        return super().task(*arguments, **options)

    def service(self, cls: Any) -> Any:
        self.has_user_code = True
        return super().service(cls)

    def page(self, *arguments: Any, **options: Any) -> Any:
        add = super().page(*arguments, **options)

        def note_and_add(view: Any) -> Any:
            if not view.__module__.startswith("faust.web."):  # it adds some of its own
                self.has_user_code = self.has_pages = True
            return add(view)

        return note_and_add

    def web_server(self, cls: Any) -> Any:
        self.has_user_code = self.has_pages = True
        return super().web_server(cls)

    async def on_stop(self) -> None:
        """Ours first, as Faust waits without end for the user's agents."""
        if self.running:
            self.batch_loop.stop()
            with suppress(Exception):  # whoever watches the task reports it
                await self.running
        await super().on_stop()

    async def on_first_start(self) -> None:
        """Faust makes a folder for its tables. Our state is all in Kafka."""
        if self.has_user_code:
            await super().on_first_start()


class Groundwork(faust.Service):
    """Starts before Faust's transport, so that our topics are there and the counters can be read."""

    logger = FAUST_LOG

    def __init__(self, app: App) -> None:
        super().__init__()
        self._app, self._opened = app, ExitStack()

    async def on_start(self) -> None:
        try:
            await asyncio.to_thread(self._open, self.loop)
        except Exception as error:
            log_failure(error)
            sys.exit(1)

    def _open(self, loop: asyncio.AbstractEventLoop) -> None:
        app, conf = self._app, self._app.conf
        app.ground = ground = self._opened.enter_context(app.open_ground())
        if app.has_user_code:
            check_transport(app.connection)
            self._opened.enter_context(app.counters.following(ground.cluster, loop))
            # A table needs as many partitions as the topic that feeds it.
            conf.topic_partitions = conf.topic_partitions or ground.layout.output_partitions
            replicas = ground.cluster.replicas(ground.names.output_topic)
            conf.topic_replication_factor = conf.topic_replication_factor or replicas

    async def on_stop(self) -> None:
        self._opened.close()


class Batches(faust.Service):
    """Starts our batch loop, once the agent is there."""

    logger = FAUST_LOG

    def __init__(self, app: App) -> None:
        super().__init__()
        self._app = app

    async def on_start(self) -> None:
        app = self._app
        app.batch_loop = BatchLoop(app.ground, app.inbox.queue.put)
        gc.freeze()  # a scan of the model would find nothing, and hold up the stream
        app.running = asyncio.create_task(app.batch_loop.run())
        if app.in_worker:
            reloading.listen()
            app.running.add_done_callback(self._end_if_failed)

    def _end_if_failed(self, running: asyncio.Task[None]) -> None:
        """Faust's worker then stops the rest in good order."""
        if not running.cancelled() and (error := running.exception()):
            log_failure(error)
            sys.exit(1)
