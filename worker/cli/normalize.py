"""`tweetnorm normalize`: files or standard input, with no broker."""

import gc
import os
import signal
import sys
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from pathlib import Path

import click

from normalizer import Normalizer
from schemas import ReadOptions
from worker.cli.model_options import model_options, setting
from worker.cli.read_options import file_options, omit_option, read_options
from worker.files import FileError, FileOptions, open_sources
from worker.files.containers import STDIN
from worker.files.convert import Converter
from worker.files.destination import OUTPUT_FORMATS, Sink, Write, destination, format_named
from worker.files.records import Batch, Converted
from worker.files.report import Report
from worker.files.source import Source, tell

PARALLEL_FROM_BYTES = 4 * 2**20  # below this, starting processes costs more than it saves
MAX_DEFAULT_JOBS = 4


@click.command()
@click.argument("files", nargs=-1, metavar="[FILE]...")
@click.option("--to", type=click.Choice(OUTPUT_FORMATS), help="The output's format.")
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, readable=False, allow_dash=True, path_type=Path),
    help="Write to this file, which appears only when it is whole.",
)
@click.option(
    "--escape-formulas/--no-escape-formulas",
    default=True,
    help="In CSV, put an apostrophe before a cell that a spreadsheet would run.",
)
@click.option("-q", "--quiet", is_flag=True, help="No progress and no summary.")
@setting(
    "--jobs", type=click.IntRange(1, 256), help="Processes for a large file.  [default: the cores, up to 4]"
)
@read_options
@omit_option
@file_options
@model_options
def normalize(
    files: tuple[str, ...],
    to: str | None,
    output: Path | None,
    escape_formulas: bool,
    quiet: bool,
    jobs: int | None,
    read_options: ReadOptions,
    file_options: FileOptions,
    normalizer: Normalizer,
) -> None:
    """Normalize the posts in files, or on standard input.

    Reads text lines, JSON Lines, JSON, services' exports, CSV, TSV and Parquet: compressed or not, and in
    folders, zip or tar files. Unless the output's name says otherwise, text lines give text lines, and
    anything else gives JSON Lines records. A broken line is reported and passed over, and the exit status
    is then 1.

    \b
    Examples:
      echo "u r gr8" | tweetnorm normalize
      tweetnorm normalize tweets.jsonl.gz -o clean.jsonl
      tweetnorm normalize posts.csv --text-field body --to csv
    """
    output = None if output == Path("-") else output
    if not files and sys.stdin and sys.stdin.isatty() and not quiet:
        click.echo("Type a post on each line, and Ctrl-D to end.", err=True)
    to = format_named(output, to)
    sources = open_sources(files or [STDIN], read_options, file_options)
    if output and (folder := next((f for f in files if Path(f).resolve() in output.resolve().parents), None)):
        tell(f"{output} is inside {folder}, so the next run on that folder would read its posts too.")
    to = to or ("text" if all(source.format == "text" for source in sources) else "jsonl")
    if is_large(sources):  # once, and not in each process
        normalizer.preload()
    converter = Converter(normalizer, read_options, sources, to, escape_formulas)
    on_screen = output is None and bool(sys.stdout) and sys.stdout.isatty()
    report = Report(sources, show_progress=not quiet and not on_screen and sys.stderr.isatty())

    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))  # so that clean-up runs
    gc.freeze()  # the collector would walk the whole model again and again
    try:
        with (
            destination(output, sources, lambda: not report.is_cut) as write,
            closing(report),
            sink_for(to, sources, read_options, write) as sink,
            closing(convert_all(converter, sources, batches(sources, report, sink), jobs)) as blocks,
        ):
            write(converter.heading)
            for converted in blocks:
                sink.add(converted)
                report.add(converted)
            if output and report.counts.dead and not report.counts.posts:
                raise FileError(f"No post could be read, so {output} was not written.")
    except BrokenPipeError:  # the reader, such as head, has all that it wants
        pass
    else:
        if not quiet and (output or report.is_notable):
            click.echo(report.summary(), err=True)
    sys.exit(1 if report.counts.dead else 0)


def sink_for(to: str, sources: Sequence[Source], options: ReadOptions, write: Write) -> Sink:
    if to != "parquet":
        return Sink(write)
    from worker.files.parquet_sink import ParquetSink  # its library is an extra

    return ParquetSink(sources, options, write)


def is_large(sources: Sequence[Source]) -> bool:
    return sum(source.size for source in sources) >= PARALLEL_FROM_BYTES


def convert_all(
    converter: Converter, sources: Sequence[Source], work: Iterator[tuple[Batch, str]], jobs: int | None
) -> Generator[Converted]:
    # A live pipe must be answered at once, and only on Linux is it safe to fork with NumPy loaded.
    if sys.platform == "linux" and is_large(sources) and not any(source.live for source in sources):
        jobs = jobs or min(len(os.sched_getaffinity(0)), MAX_DEFAULT_JOBS)
        if jobs > 1:
            from worker.files.parallel import convert_in_parallel

            return convert_in_parallel(converter, work, jobs)
    return (block for job in work for block in converter(*job))


def batches(sources: Sequence[Source], report: Report, sink: Sink) -> Iterator[tuple[Batch, str]]:
    before = 0
    for source in sources:
        for batch in source.batches(sink.keeps_types):
            report.bytes_read = before + source.bytes_read()
            yield sink.hold(batch), source.format
        before += source.size
