"""A worker's cost for a post, by the CPU of its whole process while it drains a backlog."""

from collections.abc import Iterator, Sequence
from functools import partial

from benchmarks import texts
from benchmarks.bench import Bench, columns
from benchmarks.report import Row
from benchmarks.workers import BARE, EXACTLY_ONCE, FAUST, OURS, QUIX, drain


def _micros(bench: Bench, kind: str, records: Sequence[bytes], posts: int) -> float:
    return 1e6 * drain(bench, kind, records, posts).cpu / posts


def _each_kind(bench: Bench, *kinds: str) -> list[partial[float]]:
    records = texts.flat_records(bench.posts)
    return [partial(_micros, bench, kind, records, len(records)) for kind in kinds]


def worker(bench: Bench) -> Iterator[Row]:
    """The worker against the library, and exactly-once against at-least-once."""
    library, ours, exact, bare = bench.rounds(
        lambda: bench.probe("tweetnorm", bench.posts).micros, *_each_kind(bench, OURS, EXACTLY_ONCE, BARE)
    )
    yield Row("worker on Apache Kafka", [1e6 / micros for micros in ours], "posts a CPU-second")
    yield Row(
        "worker above the library", ours, peer="the library", theirs=library, figure="more", bar=8, aim=5
    )
    yield Row(f"its floor: {BARE}, passing posts on unchanged", bare)
    yield Row("exactly-once", exact, peer=OURS, theirs=ours, figure="as fast", bar=0.8, aim=0.9)


def quix(bench: Bench) -> Iterator[Row]:
    """The worker against Quix Streams running ekphrasis."""
    ours, theirs = bench.rounds(*_each_kind(bench, OURS, QUIX))
    yield Row("worker", ours, peer=f"{QUIX} with ekphrasis", theirs=theirs, figure="as fast", bar=2, aim=3)


def faust(bench: Bench) -> Iterator[Row]:
    """The worker against a stock Faust agent running our normalizer."""
    ours, theirs = bench.rounds(*_each_kind(bench, OURS, FAUST))
    peer = f"{FAUST} with our normalizer"
    yield Row("worker", ours, peer=peer, theirs=theirs, figure="as fast", bar=8, aim=12)


def worker_records(bench: Bench) -> Iterator[Row]:
    """The worker on full-size X records and twarc pages."""
    posts = bench.posts[: texts.FULL_SIZE_POSTS]
    backlogs = [list(make(bench.data, posts)) for make in texts.FULL_SIZE.values()]
    library, *samples = bench.rounds(
        lambda: bench.probe("tweetnorm", posts).micros,
        *(partial(_micros, bench, OURS, records, len(posts)) for records in backlogs),
    )
    for name, ours in zip(texts.FULL_SIZE, samples, strict=True):
        title = f"worker on {name}, over {len(posts):,} posts"
        yield Row(title, ours, peer="the library", theirs=library, figure="more")


def scale(bench: Bench) -> Iterator[Row]:
    """Two workers against one. The second shares its core with the broker."""
    records = texts.flat_records(bench.many_posts)
    spent = [
        (*drain(bench, OURS, records, len(records), 2), *drain(bench, OURS, records, len(records), 1))
        for _ in range(bench.runs)
    ]
    two_cpu, two_wall, one_cpu, one_wall = (
        [1e6 * seconds / len(records) for seconds in samples] for samples in columns(spent)
    )
    name = f"two workers, one on the broker's core, over {len(records):,} posts"
    yield Row(f"{name}: wall time", two_wall, peer="one worker", theirs=one_wall, figure="as fast")
    yield Row(f"{name}: CPU", two_cpu, peer="one worker", theirs=one_cpu, figure="the time")
