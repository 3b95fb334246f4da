"""A small HTTP server on threads of its own, which answers even when the stream is stuck."""

import socket
from collections.abc import Callable, Iterable, Mapping
from http import HTTPStatus
from socketserver import ThreadingMixIn
from threading import Thread
from typing import Any, NamedTuple
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer
from wsgiref.types import StartResponse, WSGIEnvironment

import structlog

from worker.stream.errors import StreamError

log = structlog.get_logger()

DEFAULT_PORT = 6066
HEADERS = [
    # Should a post ever be taken for markup, the browser would still run and fetch nothing for it.
    (
        "Content-Security-Policy",
        "default-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    ("X-Content-Type-Options", "nosniff"),
    ("Cache-Control", "no-store"),
]


class Reply(NamedTuple):
    body: bytes
    content_type: str
    status: HTTPStatus = HTTPStatus.OK


Page = Callable[[WSGIEnvironment], Reply]


def plain(text: str, status: HTTPStatus = HTTPStatus.OK) -> Reply:
    return Reply(f"{text}\n".encode(), "text/plain; charset=utf-8", status)


def in_address(host: str) -> str:
    """A host as it is written before a port."""
    return f"[{host.strip('[]')}]" if ":" in host else host


class Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, host: str, port: int) -> None:
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        super().__init__((host.strip("[]"), port), QuietHandler)

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A client that goes quiet or hangs up would print a traceback among the JSON logs."""
        log.debug("a web request broke off", exc_info=True)


class QuietHandler(WSGIRequestHandler):
    timeout = 10

    def log_message(self, format: str, *args: Any) -> None:
        """A scrape is no news."""


def serve(host: str, port: int | None, pages: Mapping[str, Page]) -> str:
    """Serve in the background and return the address. With no port given, any will do if ours is taken."""

    def route(request: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        page = pages.get(request["PATH_INFO"])
        try:
            reply = (
                page(request)
                if page
                else plain("Try /, /healthz, /readyz or /metrics.", HTTPStatus.NOT_FOUND)
            )
        except Exception:
            log.exception("a bug broke a web request", path=request["PATH_INFO"])
            reply = plain("A bug in tweetnorm. The worker's log has more.", HTTPStatus.INTERNAL_SERVER_ERROR)
        own = [("Content-Type", reply.content_type), ("Content-Length", str(len(reply.body)))]
        start_response(f"{reply.status.value} {reply.status.phrase}", own + HEADERS)
        return [] if request["REQUEST_METHOD"] == "HEAD" else [reply.body]

    for candidate in [DEFAULT_PORT, 0] if port is None else [port]:
        try:
            server = Server(host, candidate)
        except (OSError, TypeError) as error:  # a host name that cannot be encoded gives the latter
            cause = getattr(error, "strerror", error)
            problem = (
                f"Cannot listen on {in_address(host)}:{candidate}: {cause}. Change --web-host or --web-port."
            )
        else:
            server.set_app(route)
            Thread(target=server.serve_forever, args=[60], name="web", daemon=True).start()
            return f"http://{in_address(host)}:{server.server_port}"
    raise StreamError(problem)
