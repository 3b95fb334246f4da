"""`make faults`"""

import signal
import sys

import click

from tests.stream.faults import costly, plan
from tests.stream.kafka import missing_tools

COLUMNS = "| {:<20} | {:<13} | {:>7} | {:>4} | {:>10} | {:>13} | {:>18} |"
PARTS = ("one-broker", "three-brokers", "memory", "costly-worker", "costly-files")


def findings(parts, scale, seed):
    if "one-broker" in parts:
        with plan.cluster(scale) as kafka:
            for guarantee in plan.GUARANTEES:
                yield from plan.one_broker_findings(kafka, scale, guarantee, seed)
    if "three-brokers" in parts:
        with plan.cluster(scale, nodes=3) as kafka:
            for guarantee in plan.GUARANTEES:
                yield plan.leader_loss_finding(kafka, scale, guarantee, seed)


def show_costs(title, found):
    """Return whether all were within the bounds."""
    click.echo(
        f"\n{title}:\n\n| kind | bytes | outputs | dead letters | seconds each | peak MB |\n{'|---' * 6}|"
    )
    passed = True
    for f in found:
        is_within = f.is_sound and f.seconds < costly.MOST_SECONDS
        row = f"| {f.kind} | {f.size:,} | {f.outputs:,} | {f.dead:,} | {f.seconds:.3f} | {f.megabytes:.0f} |"
        click.echo(row if is_within else f"{row} FAILED")
        passed &= is_within
    return passed


@click.command()
@click.option("--seed", default=1, help="Chooses the victims and the moments.")
@click.option("--short", is_flag=True, help="The size that the tests run.")
@click.option("--only", "parts", multiple=True, default=PARTS, type=click.Choice(PARTS))
def main(seed, short, parts):
    """Break things under three workers on Apache Kafka, and audit what came out."""
    if reason := missing_tools():
        raise click.ClickException(reason)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    scale, passed = plan.SHORT if short else plan.LONG, True
    click.echo(
        COLUMNS.format(
            "fault", "guarantee", "posts", "lost", "duplicates", "counter error", "seconds to recover"
        )
    )
    click.echo(COLUMNS.format(*["---"] * 7))
    for f in findings(parts, scale, seed):
        counts = (f"{count:,}" for count in (f.posts, f.lost, f.duplicates, f.counter_error))
        click.echo(COLUMNS.format(f.fault, f.guarantee, *counts, f"{f.seconds:.1f}"))
        if not f.passed:
            click.echo(f"FAILED: {f}")
            passed = False
    if "memory" in parts:
        with plan.cluster(scale) as kafka:
            peaks = plan.memory_behind_backlog(kafka, scale.backlog)
        quarters = ", ".join(f"{peak:.0f}" for peak in peaks)
        click.echo(f"\nPeak resident MiB in each quarter of a backlog of {scale.backlog:,} posts: {quarters}")
        passed = passed and plan.is_flat(peaks)
    each = 2 if short else 1000
    if "costly-worker" in parts:
        with plan.cluster(scale) as kafka:
            passed &= show_costs(f"{each:,} of each through a worker", costly.worker_findings(kafka, each))
    if "costly-files" in parts:
        passed &= show_costs(f"{each:,} of each through `normalize`", costly.file_findings(each))
        for times in 0.1, 10:  # to show how the costs grow; the bounds are for Kafka's size
            show_costs(f"At {times} times the size", costly.file_findings(4, times))
    click.echo("\nPassed." if passed else "\nFAILED.")
    sys.exit(not passed)


main()
