"""`make bench`. A missed bar is reported, and only a benchmark that could not run gives status 1."""

import json
import os
import signal
import sys
import time
from dataclasses import asdict
from pathlib import Path

import click

from benchmarks import accuracy, files, latency, library, operations, throughput
from benchmarks.bench import OTHER_CORE, ROOT, Bench, BenchError
from benchmarks.report import Row, hardware, table
from normalizer import DEFAULT_MODEL, NormalizerError
from normalizer.bundle import load_bundle

# Those on Kafka come last, so that no broker runs beside the others.
BENCHMARKS = {
    benchmark.__name__.replace("_", "-"): benchmark
    for benchmark in (
        *(library.library, library.single, library.unusual, library.preparing, accuracy.accuracy),
        *(files.files, files.start, files.records, files.ways_in, files.cores),
        *(throughput.worker, throughput.quix, throughput.faust),
        *(throughput.worker_records, throughput.scale),
        *(latency.latency, operations.commands, operations.idle, operations.memory),
    )
}
ON_REQUEST = ("accuracy", "memory")
PROFILES = {"library": library.profile, "single": library.profile_single, "files": files.profile}
LISTING = "\b\n" + "\n".join(f"{name:<16}{benchmark.__doc__}" for name, benchmark in BENCHMARKS.items())


@click.command(epilog=LISTING)
@click.argument("names", nargs=-1, type=click.Choice(list(BENCHMARKS)), metavar="[NAME]...")
@click.option(
    "--data",
    envvar="TWEETNORM_DATA",
    show_envvar=True,
    required=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The folder of public data.",
)
@click.option(
    "--file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Posts, one a line, in place of posts/bench.txt. Repeats are dropped.",
)
@click.option("--posts", type=click.IntRange(1), help="Use no more posts than this.")
@click.option("--runs", type=click.IntRange(1), default=5, show_default=True, help="Processes to a median.")
@click.option("--quick", is_flag=True, help="One run of 2,000 posts: a check, too short for figures.")
@click.option("--model", default=DEFAULT_MODEL, show_default=True, help="en, paper, or a trained bundle.")
@click.option("--profile", is_flag=True, help=f"Print profiles instead, for {', '.join(PROFILES)}.")
@click.option("--output", type=click.Path(dir_okay=False, path_type=Path), help="The JSON results.")
def main(
    names: tuple[str, ...],
    data: Path,
    file: Path | None,
    posts: int | None,
    runs: int,
    quick: bool,
    model: str,
    profile: bool,
    output: Path | None,
) -> None:
    """Time tweetnorm beside its peers, on Linux. With no NAME, run all but accuracy and memory.

    What is timed has one core to itself. The broker and the load are on another.

    \b
    Example:
      python -m benchmarks library files --runs 9
    """
    file = file or data / "posts/bench.txt"
    if quick:
        posts, runs = posts or 2000, 1
    bench = Bench(data, file, posts, runs, str(Path(model).resolve()) if "/" in model else model)
    try:
        model_id = load_bundle(model).id
        if not bench.posts:
            raise click.UsageError(f"{file} holds no posts.")
    except (NormalizerError, OSError, UnicodeDecodeError) as error:
        raise click.ClickException(str(error)) from None
    if profile and not PROFILES.keys() >= set(names):
        raise click.UsageError(f"--profile is for {', '.join(PROFILES)}.")

    os.sched_setaffinity(0, {OTHER_CORE})  # the broker inherits this
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    setting = f"{model_id} on {len(bench.posts):,} posts of {file.name}; medians and ranges of {runs}"
    facts = {"hardware": hardware(), "setting": setting, "load_before": round(os.getloadavg()[0], 2)}
    output = output or ROOT / "benchmarks/results" / time.strftime("%Y-%m-%d-%H%M%S.json")
    with bench.cleanup:
        if profile:
            for name in names or ["library"]:
                PROFILES[name](bench)
            return
        wanted = [name for name in BENCHMARKS if (name in names if names else name not in ON_REQUEST)]
        results: dict[str, list[Row]] = {}
        for name in wanted:
            if rows := measure(name, bench):
                results[name] = rows
                save(output, facts, results)
    click.echo(table([row for rows in results.values() for row in rows]))
    click.echo(
        f"\n{setting}. Times are CPU unless marked.\n{facts['hardware']}; load {facts['load_before']}."
    )
    if results:
        click.echo(f"Saved in {output}", err=True)
    sys.exit(len(results) < len(wanted))


def measure(name: str, bench: Bench) -> list[Row]:
    started = time.monotonic()
    try:
        rows = list(BENCHMARKS[name](bench))
    except (BenchError, NormalizerError, OSError) as error:
        click.echo(f"{name} did not finish: {error}", err=True)
        return []
    click.echo(f"{name} took {time.monotonic() - started:.0f} s", err=True)
    return rows


def save(path: Path, facts: dict[str, object], results: dict[str, list[Row]]) -> None:
    rows = {name: [asdict(row) | {"value": row.value} for row in rows] for name, rows in results.items()}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"schema": 1, **facts, "benchmarks": rows}, indent=1) + "\n")


main()
