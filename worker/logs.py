"""One stream of logs on standard error, for us, Faust and the Kafka client."""

import logging
import re
import sys
import time

import structlog
from structlog.typing import Processor

LEVELS = ("debug", "info", "warning", "error")
FORMATS = ("auto", "json", "console")
# For our subclasses of its services, or Faust would log their every step under the names of our modules.
FAUST_LOG = logging.getLogger("faust.tweetnorm")


class Repeats(logging.Filter):
    """Lets a message through once in a while: in an outage, the Kafka client repeats itself endlessly."""

    def __init__(self, seconds: float) -> None:
        super().__init__()
        self._seconds, self._since = seconds, time.monotonic()
        self._seen: set[str] = set()

    def filter(self, record: logging.LogRecord) -> bool:
        if time.monotonic() - self._since > self._seconds:
            self._since, self._seen = time.monotonic(), set()
        gist = re.sub(r"\d+ ?ms|#\w+-\d+", "", record.getMessage())
        is_new = gist not in self._seen
        self._seen.add(gist)
        return is_new


def is_news(record: logging.LogRecord) -> bool:
    """The Kafka client calls one setting of ours experimental, and each of its kinds gets every property."""
    return not re.search(
        r"gapless.guarantee is experimental|property and will be ignored", record.getMessage()
    )


def configure_logs(level: str = "info", form: str = "auto", only_ours: bool = False) -> None:
    """`auto` is readable lines on a terminal and JSON elsewhere. No format shows local variables.

    With `only_ours`, the logs of Faust and of user code are left to Faust.
    """
    terminal = sys.stderr.isatty()
    stamps: list[Processor] = [
        structlog.stdlib.add_log_level,
        structlog.stdlib.add_logger_name,
        structlog.processors.TimeStamper(fmt="iso"),
        structlog.processors.CallsiteParameterAdder([structlog.processors.CallsiteParameter.PROCESS]),
    ]
    renderers: list[Processor]
    if form == "console" or (form == "auto" and terminal):
        plain = structlog.dev.plain_traceback
        renderers = [structlog.dev.ConsoleRenderer(colors=terminal, exception_formatter=plain)]
    else:
        renderers = [structlog.processors.format_exc_info, structlog.processors.JSONRenderer()]
    formatter = structlog.stdlib.ProcessorFormatter
    structlog.configure(
        [structlog.stdlib.filter_by_level, *stamps, formatter.wrap_for_formatter],
        logger_factory=structlog.stdlib.LoggerFactory(),
    )
    handler = logging.StreamHandler()
    handler.setFormatter(
        formatter(processors=[formatter.remove_processors_meta, *renderers], foreign_pre_chain=stamps)
    )
    # Libraries speak only of trouble, unless we are debugging.
    libraries = level.upper() if level in ("debug", "error") else "WARNING"
    if only_ours:
        for logger in map(logging.getLogger, ("worker", "librdkafka")):
            logger.handlers, logger.propagate = [handler], False
    else:
        logging.basicConfig(handlers=[handler], level=libraries, force=True)
        logging.captureWarnings(True)
    logging.getLogger("worker").setLevel(level.upper())
    logging.getLogger("librdkafka").setLevel(libraries)
    logging.getLogger("librdkafka").filters = [] if level == "debug" else [is_news, Repeats(30)]
    show_client_logs(level == "debug")


def show_client_logs(shown: bool) -> None:
    """The Kafka client reports every attempt to connect, which would bury the one line of a failed start."""
    logging.getLogger("librdkafka").disabled = not shown
