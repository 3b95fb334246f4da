"""What a worker has in hand once it has started, and how it says why it ends."""

from dataclasses import dataclass

import structlog

from schemas import ReadOptions
from worker.lists import ListedNormalizer
from worker.stream.cluster import Cluster
from worker.stream.errors import StreamError
from worker.stream.pulse import Pulses
from worker.stream.settings import Delivery, Names, Registry
from worker.stream.topics import Layout

log = structlog.get_logger()


@dataclass(frozen=True)
class Ground:
    cluster: Cluster
    names: Names
    layout: Layout
    delivery: Delivery
    normalizer: ListedNormalizer
    read_options: ReadOptions
    registry: Registry
    pulses: Pulses
    childrens_folder: str | None  # only for a parent of several processes


def log_failure(error: BaseException) -> None:
    if isinstance(error, StreamError):
        log.error(str(error))
    else:
        log.error("a bug stopped the worker; posts since the last commit will be read again", exc_info=error)
