"""Spreads batches over processes, keeping their order and holding only a few at a time."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool

from worker.files.convert import Converter
from worker.files.records import Batch, Converted, FileError
from worker.portions import TooHeavy

BATCHES_PER_PROCESS = 3
# A batch that gives more is left to the parent, which can write as it goes.
MAX_RETURNED_BYTES = 8 << 20

_converter: Converter  # in a child only


def convert_in_parallel(
    converter: Converter, work: Iterable[tuple[Batch, str]], processes: int
) -> Generator[Converted]:
    """The children are forked, so they share the loaded model."""
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("fork"), start_child, (converter,))
    running: deque[tuple[Future[list[Converted]], tuple[Batch, str]]] = deque()

    def oldest() -> Iterable[Converted]:
        answer, job = running.popleft()
        return answer.result() or converter(*job)

    try:
        for job in work:
            running.append((pool.submit(convert, *job), job))
            if len(running) >= processes * BATCHES_PER_PROCESS:
                yield from oldest()
        while running:
            yield from oldest()
    except BrokenProcessPool:
        raise FileError("A process was killed, perhaps for want of memory. Try --jobs 1.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def start_child(converter: Converter) -> None:
    global _converter
    _converter = converter
    converter.give_up_above(MAX_RETURNED_BYTES)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C for all
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=end_with_parent, daemon=True).start()


def end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def convert(batch: Batch, source_format: str) -> list[Converted]:
    blocks, size = [], 0
    try:
        for block in _converter(batch, source_format):
            if (size := size + len(block.output)) > MAX_RETURNED_BYTES:
                raise TooHeavy
            blocks.append(block)
    except TooHeavy:
        return []
    return blocks
