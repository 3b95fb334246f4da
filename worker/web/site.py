"""All of the web port, put together for `worker` and for `demo --serve`."""

from dataclasses import dataclass

from normalizer import Normalizer
from worker.stream.pulse import Board
from worker.stream.settings import Names
from worker.web.health import Judge
from worker.web.monitoring import monitoring_pages
from worker.web.observer import Observer
from worker.web.server import serve
from worker.web.status import StatusPage

STALL_TIMEOUT = 30.0


@dataclass(frozen=True)
class Web:
    web_host: str
    web_port: int | None
    show_posts: bool
    stall_timeout: float = STALL_TIMEOUT
    web: bool = True


def open_site(
    web: Web, names: Names, normalizer: Normalizer, board: Board, processes: int
) -> tuple[str, Observer]:
    """Return the address, and the observer. The site says "starting" until that is set watching."""
    observer = Observer(names, board, Judge(processes, web.stall_timeout))
    status = StatusPage(observer, normalizer, web.web_host, web.show_posts)
    pages = monitoring_pages(observer, board.folder) | status.pages()
    return serve(web.web_host, web.web_port, pages), observer
