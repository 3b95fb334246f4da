"""`tweetnorm worker`"""

import os
import sys

import click
import structlog

from worker.cli.model_options import READABLE_FILE, model_options, setting
from worker.cli.read_options import omit_option, read_options
from worker.cli.stream_options import (
    connection_options,
    creation_options,
    flags_given,
    gathered,
    name_options,
    stream_command,
)
from worker.logs import FORMATS, LEVELS, configure_logs
from worker.starting import Setup
from worker.stream import reloading
from worker.stream.errors import StreamError
from worker.stream.ground import log_failure
from worker.stream.processes import FOLDER_VARIABLE, require_posix, supervise
from worker.stream.settings import Delivery, Registry
from worker.stream.topics import SMALLEST_MESSAGE_LIMIT
from worker.web.server import DEFAULT_PORT
from worker.web.site import STALL_TIMEOUT, Web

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


web_options = gathered(
    "web",
    Web,
    setting("--web/--no-web", default=True, help="Serve the status page, /healthz, /readyz and /metrics."),
    web_host_option,
    web_port_option,
    setting("--show-posts/--no-show-posts", default=False, help="Show the latest posts on the status page."),
    setting(
        "--stall-timeout",
        default=STALL_TIMEOUT,
        type=click.FloatRange(3),
        help="/healthz fails after this many seconds with lag and no progress, or half as many of silence.",
    ),
)
registry_options = gathered(
    "registry",
    Registry,
    setting("--schema-registry", metavar="URL", help="Read Avro values, with the schemas that this has."),
    setting("--schema-registry-login", metavar="USER:PASSWORD", help="Best given as the variable."),
    setting("--schema-registry-ca", type=READABLE_FILE, help="The authority to trust for it, as PEM."),
)
setup_options = gathered(
    "setup",
    Setup,
    connection_options,
    name_options,
    creation_options,
    delivery_options,
    registry_options,
    setting("--processes", default=1, type=click.IntRange(1), help="Worker processes, each using a core."),
    web_options,
    setting(
        "--log-level",
        default="info",
        type=click.Choice(LEVELS, case_sensitive=False),
        help="The least to log.",
    ),
    setting(
        "--log-format", default="auto", type=click.Choice(FORMATS), help="auto is JSON except on a terminal."
    ),
    click.option("--supervised", is_flag=True, hidden=True),
    read_options,
    omit_option,
    model_options,
)


@click.command()
@stream_command
@setup_options
def worker(setup: Setup) -> None:
    """Normalize a Kafka topic of posts, until SIGTERM or Ctrl-C.

    Start as many as you need: workers of one group share the input's partitions.

    \b
    Example:
      tweetnorm worker --broker localhost:9092 --processes 2
    """
    require_posix()
    reloading.listen()
    configure_logs(setup.log_level, setup.log_format)
    with setup.ground() as ground:
        try:
            if ground.childrens_folder:
                flags = flags_given(click.get_current_context().params)
                supervise(
                    setup.processes,
                    flags,
                    os.environ | {FOLDER_VARIABLE: ground.childrens_folder},
                    setup.normalizer,
                )
            else:
                # Faust is slow to import, and --help has no use for it.
                from worker.stream.alone import run_alone

                run_alone(ground, setup.supervised)
        except Exception as error:
            log_failure(error)
            sys.exit(1)
    if not setup.supervised:
        log.info("stopped")


def setup_from_environment() -> Setup:
    """What `tweetnorm worker` would be told with no flags. Raises `StreamError`."""

    @click.command()
    @setup_options
    def parse(setup: Setup) -> Setup:
        return setup

    try:
        setup: Setup = parse.main([], standalone_mode=False)
    except click.ClickException as error:
        raise StreamError(error.format_message()) from None
    if setup.processes > 1:
        raise StreamError(
            "TWEETNORM_PROCESSES is for `tweetnorm worker`. Start a Faust worker for each core."
        )
    configure_logs(setup.log_level, setup.log_format, only_ours=True)
    return setup
