"""What every way of running a worker does first: the web port, the connection and the topics."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import structlog

from schemas import ReadOptions
from worker.lists import ListedNormalizer
from worker.logs import show_client_logs
from worker.pipeline import config_of
from worker.stream.cluster import Cluster
from worker.stream.ground import Ground
from worker.stream.processes import parents_folder, shared_folder
from worker.stream.pulse import Board, Pulses
from worker.stream.settings import Connection, Creation, Delivery, Names, Registry
from worker.stream.topics import prepare
from worker.web.site import Web, open_site

log = structlog.get_logger()


@dataclass(frozen=True)
class Setup:
    connection: Connection
    names: Names
    creation: Creation
    delivery: Delivery
    registry: Registry
    web: Web
    read_options: ReadOptions
    normalizer: ListedNormalizer
    processes: int
    supervised: bool
    log_level: str
    log_format: str

    @contextmanager
    def ground(self) -> Iterator[Ground]:
        names, delivery, normalizer, count = self.names, self.delivery, self.normalizer, self.processes
        with ExitStack() as stack:
            folder = stack.enter_context(shared_folder()) if count > 1 else None
            board = Board(parents_folder() if self.supervised else folder)
            address, observer = (
                open_site(self.web, names, normalizer, board, count) if self.web.web else (None, None)
            )
            cluster = Cluster(self.connection)
            layout = prepare(cluster, names, self.creation, delivery.max_message_bytes)
            if observer:
                stack.enter_context(observer.watching(cluster))
            if not self.supervised:
                facts = {"group": names.group, "guarantee": delivery.guarantee, "model": normalizer.model_id}
                facts["config"] = config_of(normalizer, self.read_options)
                log.info("started", broker=self.connection.broker, processes=count, web=address, **facts)
            if count == 1:
                show_client_logs(True)
            pulses = Pulses(board, self.web.show_posts)
            yield Ground(
                cluster, names, layout, delivery, normalizer, self.read_options, self.registry, pulses, folder
            )
