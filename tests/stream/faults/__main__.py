"""`make faults`"""

import signal
import sys

import click

from tests.stream.faults import plan
from tests.stream.kafka import missing_tools

COLUMNS = "| {:<20} | {:<13} | {:>7} | {:>4} | {:>10} | {:>13} | {:>18} |"
PARTS = ("one-broker", "three-brokers", "memory")


def findings(parts, scale, seed):
    if "one-broker" in parts:
        with plan.cluster(scale) as kafka:
            for guarantee in plan.GUARANTEES:
                yield from plan.one_broker_findings(kafka, scale, guarantee, seed)
    if "three-brokers" in parts:
        with plan.cluster(scale, nodes=3) as kafka:
            for guarantee in plan.GUARANTEES:
                yield plan.leader_loss_finding(kafka, scale, guarantee, seed)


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
    click.echo("\nPassed." if passed else "\nFAILED.")
    sys.exit(not passed)


main()
