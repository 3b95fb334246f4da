"""SIGHUP: reading the keep and replacements files again."""

import signal

import structlog

from normalizer import NormalizerError
from worker.lists import ListedNormalizer

log = structlog.get_logger()

_signals: list[int] = []  # that have come and are yet to be obeyed


def listen() -> None:
    """The signal only leaves a note, so that the lists change between two batches."""
    signal.signal(signal.SIGHUP, lambda number, _: _signals.append(number))


def reload_if_asked(normalizer: ListedNormalizer) -> bool:
    """Return whether it was."""
    if not _signals:
        return False
    _signals.clear()
    try:
        normalizer.reload()
    except (NormalizerError, OSError) as error:
        log.error("kept the old lists", cause=str(error))
    else:
        log.info("reloaded the lists")
    return True
