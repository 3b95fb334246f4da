"""Where `normalize` writes: standard output, or a file that appears only when it is whole."""

import gzip
import os
import stat
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path

from worker.files.records import FileError
from worker.files.source import Source
from worker.terminal import printable_lines

Write = Callable[[bytes], None]


@contextmanager
def destination(
    path: Path | None, sources: Sequence[Source], is_whole: Callable[[], bool] = lambda: True
) -> Iterator[Write]:
    """A function that writes at once. An exception from the block leaves any earlier file as it was."""
    try:
        with ExitStack() as stack:
            if path is None:
                descriptor = sys.stdout.fileno() if sys.stdout else -1
                refuse_own_input(os.fstat(descriptor), sources)
                file = stack.enter_context(open(descriptor, "wb", closefd=False))
            elif path.exists() and not path.is_file():  # a device or a pipe, which must not be replaced
                file = stack.enter_context(path.open("wb"))
            else:
                draft = stack.enter_context(replacing(path, sources, is_whole))
                file = stack.enter_context(draft.open("wb"))
            terminal = file.isatty()
            zipped = path is not None and path.suffix.lower() == ".gz"
            packer = stack.enter_context(gzip.GzipFile("", "wb", 4, file, mtime=0)) if zipped else None

            def write(data: bytes) -> None:
                (packer or file).write(printable_lines(data.decode()).encode() if terminal else data)
                file.flush()

            yield write
    except BrokenPipeError:
        raise
    except OSError as error:
        raise FileError(f"Cannot write {path or 'standard output'}: {error.strerror}.") from None


@contextmanager
def replacing(path: Path, sources: Sequence[Source], is_whole: Callable[[], bool]) -> Iterator[Path]:
    """A new file beside `path`, which takes its permissions at the end, and its place if it is whole."""
    target = Path(os.path.realpath(path))
    mode = 0o666
    if target.exists():
        refuse_own_input(target.stat(), sources)
        target.open("ab").close()  # a read-only file is not ours to replace
        mode = stat.S_IMODE(target.stat().st_mode)
    partial = target.with_name(f".{target.name[:50]}.{os.urandom(4).hex()}.partial")
    partial.touch(mode, exist_ok=False)
    try:
        yield partial
        with partial.open("ab") as written:
            os.fsync(written.fileno())
        if target.exists():
            partial.chmod(mode)
            if not is_whole():
                beside = partial.replace(unused_name(target))
                raise FileError(
                    f"An input is cut short, so {path} is left as it was. What could be read is in {beside}."
                )
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def unused_name(target: Path) -> Path:
    """For clean.jsonl, clean.partial.jsonl or else clean.partial2.jsonl."""
    stem, dot, suffixes = target.name.partition(".")
    names = (f"{stem}.partial{number if number > 1 else ''}{dot}{suffixes}" for number in count(1))
    return next(path for path in map(target.with_name, names) if not path.exists(follow_symlinks=False))


def refuse_own_input(output: os.stat_result, sources: Sequence[Source]) -> None:
    for source in sources:
        if not source.live and os.path.samestat(source.stat, output):
            raise FileError(f"The output would overwrite its own input, {source.name}. Choose another name.")
