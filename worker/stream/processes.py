"""Workers as child processes, for `worker --processes` and the demo."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from worker.lists import ListedNormalizer
from worker.stream import reloading
from worker.stream.errors import StreamError

STOP_SECONDS = 9.7  # a little more than a worker allows itself
FOLDER_VARIABLE = "PROMETHEUS_MULTIPROC_DIR"


def require_posix() -> None:
    """Workers are stopped by signals, and children by the end of a pipe, in ways that Windows lacks."""
    if sys.platform == "win32":
        raise StreamError(
            "Workers and the demo need Linux or macOS; on Windows, use WSL or the container image. "
            "The library and `tweetnorm normalize` need no worker."
        )


def shared_folder() -> tempfile.TemporaryDirectory[str]:
    """Where children leave their metrics and pulses for the parent to serve. Only our user can read it."""
    try:
        return tempfile.TemporaryDirectory(prefix="tweetnorm-", ignore_cleanup_errors=True)
    except OSError as error:
        raise StreamError(f"Cannot make a temporary folder: {error.strerror}. Set TMPDIR.") from None


def parents_folder() -> str | None:
    return os.environ.get(FOLDER_VARIABLE)


@contextmanager
def child_workers(
    count: int, arguments: Sequence[str], environment: Mapping[str, str]
) -> Iterator[list[subprocess.Popen[bytes]]]:
    """A child stops when its standard input closes, so none outlives us, however we end."""
    # -P keeps the current folder off the path, where a user may have a worker.py or schemas.py.
    command = [sys.executable, "-P", "-m", "worker", "worker", *arguments]
    command += ["--processes", "1", "--no-web", "--supervised"]
    children = []
    try:
        for _ in range(count):
            # In a session of its own, a child is spared the terminal's Ctrl-C.
            children.append(
                subprocess.Popen(command, stdin=subprocess.PIPE, env=environment, start_new_session=True)
            )
        yield children
    finally:
        deadline = time.monotonic() + STOP_SECONDS
        for child in children:
            assert child.stdin
            child.stdin.close()
        for child in children:
            try:
                child.wait(max(0, deadline - time.monotonic()))
            except subprocess.TimeoutExpired:
                child.kill()
                child.wait()


def supervise(
    count: int, arguments: Sequence[str], environment: Mapping[str, str], normalizer: ListedNormalizer
) -> None:
    """Run until a signal. If one child ends, all do: restarts are for a supervisor that can back off."""
    stopping = threading.Event()
    for number in signal.SIGTERM, signal.SIGINT:
        signal.signal(number, lambda *_: stopping.set())
    signal.signal(signal.SIGHUP, signal.SIG_IGN)  # children inherit this, until they can obey it
    with child_workers(count, arguments, environment) as children:
        reloading.listen()
        while not stopping.is_set() and all(child.poll() is None for child in children):
            if reloading.reload_if_asked(normalizer):  # ours is for the status page
                for child in children:
                    child.send_signal(signal.SIGHUP)
            time.sleep(0.1)
        ended = [] if stopping.is_set() else [child for child in children if child.returncode is not None]
    if failed := ended or [child for child in children if child.returncode]:
        raise StreamError(f"{describe_end(failed[0])}; all {count} processes have stopped.")


def describe_end(child: subprocess.Popen[bytes]) -> str:
    code = child.returncode
    how = f"was killed by signal {-code}" if code < 0 else f"exited with status {code}"
    return f"Worker process {child.pid} {how}"
