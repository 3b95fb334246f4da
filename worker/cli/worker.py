"""`tweetnorm worker`"""

import os
import sys
from contextlib import ExitStack

import click
import structlog

from normalizer import Normalizer
from schemas import ReadOptions
from worker.cli.model_options import model_options, setting
from worker.cli.read_options import read_options
from worker.cli.stream_options import (
    connection_options,
    creation_options,
    flags_given,
    gathered,
    name_options,
    stream_command,
)
from worker.logs import FORMATS, LEVELS, configure_logs, show_client_logs
from worker.stream.cluster import Cluster
from worker.stream.errors import StreamError
from worker.stream.processes import FOLDER_VARIABLE, parents_folder, require_posix, shared_folder, supervise
from worker.stream.pulse import Board, Pulses
from worker.stream.settings import Connection, Creation, Delivery, Names
from worker.stream.topics import SMALLEST_MESSAGE_LIMIT, prepare
from worker.web.server import DEFAULT_PORT
from worker.web.site import STALL_TIMEOUT, Web, open_site

log = structlog.get_logger()

delivery_options = gathered(
    "delivery",
    Delivery,
    setting(
        "--guarantee",
        default="at-least-once",
        type=click.Choice(["at-least-once", "exactly-once"]),
        help="Counters are exact under both.",
    ),
    setting(
        "--commit-interval",
        type=click.FloatRange(0.01, 2),
        help="Seconds between commits: 1, or 0.1 under exactly-once.",
    ),
    setting(
        "--session-timeout",
        default=10,
        type=click.FloatRange(3, 900),
        help="Seconds of silence before the group replaces a worker.",
    ),
    setting(
        "--batch-size", default=1000, type=click.IntRange(1, 100_000), help="The most records in a batch."
    ),
    setting(
        "--compression",
        default="none",
        type=click.Choice(["none", "gzip", "snappy", "lz4", "zstd"]),
        help="For what the worker writes. It reads them all.",
    ),
    setting(
        "--max-message-bytes",
        default=1_000_000,
        type=click.IntRange(SMALLEST_MESSAGE_LIMIT, 10**9),
        help="The largest record to write. A topic's own limit holds if it is lower.",
    ),
)
web_host_option = setting(
    "--web-host", default="127.0.0.1", metavar="HOST", help="0.0.0.0 lets other machines in."
)
web_port_option = setting(
    "--web-port", type=click.IntRange(0, 65535), help=f"{DEFAULT_PORT}, or a free port if that is taken."
)


@click.command()
@stream_command
@connection_options
@name_options
@creation_options
@delivery_options
@setting("--processes", default=1, type=click.IntRange(1), help="Worker processes, each using a core.")
@setting("--web/--no-web", default=True, help="Serve the status page, /healthz, /readyz and /metrics.")
@web_host_option
@web_port_option
@setting("--show-posts/--no-show-posts", default=False, help="Show the latest posts on the status page.")
@setting(
    "--stall-timeout",
    default=STALL_TIMEOUT,
    type=click.FloatRange(3),
    help="/healthz fails after this many seconds with lag and no progress, or half as many of silence.",
)
@setting(
    "--log-level", default="info", type=click.Choice(LEVELS, case_sensitive=False), help="The least to log."
)
@setting(
    "--log-format", default="auto", type=click.Choice(FORMATS), help="auto is JSON except on a terminal."
)
@click.option("--supervised", is_flag=True, hidden=True)
@read_options
@model_options
def worker(
    connection: Connection,
    names: Names,
    creation: Creation,
    delivery: Delivery,
    processes: int,
    web: bool,
    web_host: str,
    web_port: int | None,
    show_posts: bool,
    stall_timeout: float,
    log_level: str,
    log_format: str,
    supervised: bool,
    read_options: ReadOptions,
    normalizer: Normalizer,
) -> None:
    """Normalize a Kafka topic of posts, until SIGTERM or Ctrl-C.

    Start as many as you need: workers of one group share the input's partitions.

    \b
    Example:
      tweetnorm worker --broker localhost:9092 --processes 2
    """
    require_posix()
    configure_logs(log_level, log_format)
    with ExitStack() as stack:
        folder = stack.enter_context(shared_folder()) if processes > 1 else None
        board = Board(parents_folder() if supervised else folder)
        site = Web(web_host, web_port, show_posts, stall_timeout)
        address, observer = open_site(site, names, normalizer, board, processes) if web else (None, None)
        cluster = Cluster(connection)
        layout = prepare(cluster, names, creation, delivery.max_message_bytes)
        if observer:
            stack.enter_context(observer.watching(cluster))
        if not supervised:
            facts = {"group": names.group, "guarantee": delivery.guarantee, "model": normalizer.model_id}
            log.info("started", broker=connection.broker, processes=processes, web=address, **facts)
        try:
            if folder:
                flags = flags_given(click.get_current_context().params)
                supervise(processes, flags, os.environ | {FOLDER_VARIABLE: folder})
            else:
                # Faust is slow to import, and --help has no use for it.
                from worker.stream.app import run_worker

                show_client_logs(True)
                pulses = Pulses(board, show_posts)
                run_worker(cluster, names, layout, delivery, normalizer, read_options, pulses, supervised)
        except StreamError as error:
            log.error(str(error))
            sys.exit(1)
        except Exception:
            log.exception("a bug stopped the worker; posts since the last commit will be read again")
            sys.exit(1)
    if not supervised:
        log.info("stopped")
