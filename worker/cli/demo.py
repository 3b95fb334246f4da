"""`tweetnorm demo`"""

import os
import signal
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import BinaryIO

import click

from normalizer import Normalizer
from schemas import DeadLetter, ReadOptions, parse_output
from worker.cli.display import before_and_after, counters_table, letter_line
from worker.cli.model_options import model_options
from worker.cli.read_options import file_options, read_options
from worker.cli.stream_options import Complaints, flags_given, stream_command
from worker.cli.worker import web_host_option, web_port_option, worker
from worker.counts import Counts
from worker.files import Broken, FileOptions, FileRecord, read_records
from worker.stream.cluster import Cluster
from worker.stream.counters import group_totals
from worker.stream.demo import MAX_RECORD_BYTES, DemoRun
from worker.stream.embedded import embedded_broker
from worker.stream.errors import StreamError
from worker.stream.processes import FOLDER_VARIABLE, child_workers, require_posix, shared_folder
from worker.stream.pulse import Board
from worker.stream.settings import DEFAULT_NAMES, Connection
from worker.web.site import Web, open_site

SAMPLES = Path(__file__).parents[1] / "samples" / "tweets.jsonl"


@click.command()
@click.argument("file", default=str(SAMPLES), type=click.Path(exists=True, allow_dash=True), metavar="[FILE]")
@click.option("--show", default=30, type=click.IntRange(0), help="How many posts to print.")
@click.option("-o", "--output", type=click.File("xb"), help="Keep every output record in this new file.")
@click.option("--serve", is_flag=True, help="Keep running, with the status page, until Ctrl-C.")
@web_host_option
@web_port_option
@stream_command
@read_options
@file_options
@model_options
def demo(
    file: str,
    show: int,
    output: BinaryIO | None,
    serve: bool,
    web_host: str,
    web_port: int | None,
    read_options: ReadOptions,
    file_options: FileOptions,
    normalizer: Normalizer,
) -> None:
    """Run sample tweets, or your FILE, through a real worker on an embedded broker.

    Needs no Kafka, and touches none: settings for a broker or its topics are ignored.

    \b
    Example:
      tweetnorm demo --serve
      tweetnorm demo tweets.csv --output normalized.jsonl
    """
    require_posix()
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, signal.default_int_handler)
    names, complain = DEFAULT_NAMES, Complaints()
    with ExitStack() as stack:
        broker = stack.enter_context(embedded_broker(*names.topics))
        cluster = Cluster(Connection(broker))
        flags, environment = worker_settings(broker)
        if serve:
            folder = stack.enter_context(shared_folder())
            address, observer = open_site(Web(web_host, web_port, True), names, normalizer, Board(folder), 1)
            stack.enter_context(observer.watching(cluster))
            flags, environment = [*flags, "--show-posts"], environment | {FOLDER_VARIABLE: folder}
        (child,) = stack.enter_context(child_workers(1, flags, environment))
        click.echo(f"Embedded broker at {broker}; starting a worker with the model {normalizer.model_id}.\n")
        run = DemoRun(cluster, names, child)
        records = whole_records(read_records([file], read_options, file_options), complain)
        seen = show_results(run.results(records, complain), show, output)
        check_counters(group_totals(cluster, names)[0], seen, run.sent)
        if serve:
            # Only the samples are repeated, so that the page shows the true counts of a user's file.
            again = read_records([file] if file == str(SAMPLES) else [], read_options, file_options)
            with suppress(KeyboardInterrupt):
                click.echo(f"\nThe status page is at {address} until Ctrl-C.")
                run.keep_running([record.value for record in again if isinstance(record, FileRecord)])
    complain.settle("could not be fed to the worker")


def show_results(results: Iterator[tuple[str, bytes]], show: int, output: BinaryIO | None) -> Counts:
    """Print the first posts and dead letters, and count them all."""
    seen = Counts()
    for topic, value in results:
        if topic == DEFAULT_NAMES.dead_topic:
            letter = DeadLetter.from_bytes(value)
            seen.dead[letter.reason] += 1
            if seen.dead.total() <= show:
                click.echo(f"! {letter_line(letter)}\n")
            continue
        record = parse_output(value)
        seen.posts[record["status"]] += 1
        seen.rules.update(edit["rule"] for edit in record["edits"])
        if seen.posts.total() <= show:
            click.echo(before_and_after(record) + "\n")
        if output:
            output.write(value + b"\n")
    if output:
        output.flush()
    return seen


def check_counters(counts: Counts, seen: Counts, sent: int) -> None:
    click.echo(f"Counters, read back from the Faust table:\n\n{counters_table(counts)}\n")
    posts, edits = seen.posts.total(), seen.rules.total()
    if (counts.records, counts.posts, counts.dead, counts.rules) != (sent, seen.posts, seen.dead, seen.rules):
        raise StreamError(f"The counters do not match the {posts:,} posts and {edits:,} edits read back.")
    click.echo(f"{sent:,} records in, {posts:,} posts out. The counters equal the edits in the output.")


def whole_records(records: Iterator[FileRecord | Broken], complain: Complaints) -> Iterator[FileRecord]:
    for record in records:
        if isinstance(record, Broken):
            complain(str(record))
        else:
            yield record


def worker_settings(broker: str) -> tuple[list[str], dict[str, str]]:
    """The flags and environment of the demo's worker. Of the user's settings it gets only the demo's own."""
    # The file's reader has already applied the flags for fields.
    shared = {option.name or "" for option in demo.params} - {"text_field", "id_field", "extra"}
    withheld = {option.envvar for option in worker.params if option.name not in shared}
    own = [f"--broker={broker}", "--commit-interval=0.02", f"--max-message-bytes={MAX_RECORD_BYTES}"]
    flags = flags_given(shared & {option.name or "" for option in worker.params})
    environment = {name: value for name, value in os.environ.items() if name not in withheld}
    return [*flags, *own, "--log-level=error", "--log-format=console"], environment
