"""Where `normalize` writes: standard output, or a file that appears only when it is whole."""

import os
import stat
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from typing import Self

from worker.files.compression import packing, suffixes
from worker.files.containers import workbook
from worker.files.records import Batch, Converted, FileError
from worker.files.source import SUFFIXES, Source
from worker.terminal import printable_lines

Write = Callable[[bytes], None]

OUTPUT_FORMATS = ("text", "jsonl", "csv", "tsv", "parquet")
BY_SUFFIX = SUFFIXES | {".json": "jsonl", ".txt": "text", ".parquet": "parquet"}
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".numbers")
NOT_WRITTEN = (
    *(".zip", ".tar", ".tgz", ".7z", ".rar", ".lz4", ".br", ".zstd", ".gzip", ".pq"),
    *(".arrow", ".feather", ".avro", ".orc", ".h5", ".pkl", ".pickle", ".db", ".sqlite", ".duckdb"),
    *(".xml", ".html", ".yaml", ".yml", ".rds", ".dta", ".sav"),
)


class Sink:
    """Takes what the batches give, in their order."""

    keeps_types = False

    def __init__(self, write: Write) -> None:
        self._write = write

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        pass

    def hold(self, batch: Batch) -> Batch:
        """Note a batch before it is worked on, and return what that work needs."""
        return batch

    def add(self, converted: Converted) -> None:
        self._write(converted.output)


def format_named(path: Path | None, to: str | None) -> str | None:
    """The format that was asked for, by the flag or else by the name."""
    suffix, compression = suffixes(path.name) if path else ("", "")
    if suffix in WORKBOOKS and not to:
        raise workbook(str(path))
    to = to or BY_SUFFIX.get(suffix)
    if (suffix in NOT_WRITTEN and not to) or (to == "parquet" and compression):
        raise FileError(
            f"Cannot write a {suffix}{compression} file. End the name in .parquet; or in .jsonl, .csv, "
            ".tsv or .txt, with .gz, .bz2, .xz or .zst after it if you like."
        )
    if to == "parquet" and not path and sys.stdout and sys.stdout.isatty():
        raise FileError("Parquet is not for a terminal. Name a file with -o.")
    return to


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
            compression = path and suffixes(path.name)[1]
            packer = stack.enter_context(packing(file, compression)) if compression else None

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
