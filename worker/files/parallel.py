"""Spreads batches over processes, keeping their order and holding only a few at a time."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool

from worker.files.convert import Converted, Converter
from worker.files.records import Batch, FileError

BATCHES_PER_PROCESS = 3

_converter: Converter  # in a child only


def convert_in_parallel(
    converter: Converter, work: Iterable[tuple[Batch, str]], processes: int
) -> Generator[Converted]:
    """The children are forked, so they share the loaded model."""
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("fork"), start_child, (converter,))
    running: deque[Future[Converted]] = deque()
    try:
        for batch, source_format in work:
            running.append(pool.submit(convert, batch, source_format))
            if len(running) >= processes * BATCHES_PER_PROCESS:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    except BrokenProcessPool:
        raise FileError("A process was killed, perhaps for want of memory. Try --jobs 1.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def start_child(converter: Converter) -> None:
    global _converter
    _converter = converter
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C for all
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=end_with_parent, daemon=True).start()


def end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def convert(batch: Batch, source_format: str) -> Converted:
    return _converter(batch, source_format)
